import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { decodeBuffer } from 'encoding-sniffer'

/** A line of a pack's `truth.jsonl`. */
export interface Truth {
  id: string
  set: string
  type: string
  url: string
  charset: string
  scripts: boolean
  text?: string
  with?: string[]
  without?: string[]
}

export const FOLDS = 5

export const readTruth = (pack: string): Truth[] =>
  readFileSync(join(pack, 'truth.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

export const readHtml = (pack: string, { id, charset }: Truth): string =>
  decodeBuffer(gunzipSync(readFileSync(join(pack, 'pages', `${id}.html.gz`))), { transportLayerEncodingLabel: charset })

/** The name that a site registered, so that its subdomains and its country domains count as one site. */
export function siteOf({ url }: Truth): string {
  const labels = new URL(url.includes('://') ? url : `https://${url}`).hostname.split('.').slice(0, -1)
  return labels.findLast((label) => !/^(?:co|com|org|net|ac|gov|edu|or|go|ne)$/.test(label)) ?? labels.join('.')
}

export const sha1 = (text: string): string => createHash('sha1').update(text).digest('hex')

/** All pages of a site fall into one fold. */
export const foldOf = (truth: Truth): number => Number.parseInt(sha1(siteOf(truth)).slice(0, 8), 16) % FOLDS

/** The model that was trained on every fold but this one. */
export const foldModelName = (fold: number): string => `without-${fold}.bin.gz`
