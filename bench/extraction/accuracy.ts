import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { packageFile } from '../../src/platform/package-files.ts'
import { FOLDS, foldModelFile, foldOf, readHtml, type Truth } from '../../training/extract/pack.ts'
import type { Ours } from './ours.ts'
import { CACHE, type Peer } from './peers.ts'

type Outputs = Map<string, string>

/** The peers need ten minutes for the whole pack. By default they read this many pages of each set. */
const SAMPLE: Record<string, number> = { wcxb: 70, trafilatura: 25, fundus: 15 }
const BATCH = 100

export async function printAccuracy(
  pack: string,
  truths: Truth[],
  ours: Ours,
  peers: Record<string, Peer>,
  full: boolean,
) {
  const { score } = await import(pathToFileURL(join(pack, '../score-extraction.mjs')).href)
  const models = Array.from({ length: FOLDS }, (_, fold) => ours.readModel(packageFile(foldModelFile(fold))))
  const crossValidated: Outputs = new Map(
    truths.map((truth) => [
      truth.id,
      ours.extractPage(readHtml(pack, truth), truth.url, models[foldOf(truth)]).markdown,
    ]),
  )
  const sample = Object.entries(SAMPLE).flatMap(([set, count]) =>
    truths.filter((truth) => truth.set === set).slice(0, count),
  )
  const columns: Record<string, Outputs> = { Doornote: crossValidated }
  for (const [name, peer] of Object.entries(peers))
    columns[name] = await outputsOf(name, peer, pack, full ? truths : sample)

  const common = truths.filter(({ id }) => Object.values(columns).every((outputs) => outputs.has(id)))
  const scores = Object.entries(columns).map(([name, outputs]) => [name, score(common, outputs).sets])
  const whole = common.length === truths.length ? scores[0][1] : score(truths, crossValidated).sets
  const compared = common.length === truths.length ? scores.slice(1) : scores

  console.log("F1. Doornote's is cross-validated: each page is read by a model that was trained without its site.")
  if (compared === scores)
    console.log('The peers read a sample, shown with Doornote on the same pages; --full has them read all.')
  console.log(
    `\n| Set | Pages | Doornote (precision, recall) | Pages compared | ${compared.map(([name]) => name).join(' | ')} |`,
  )
  console.log(`| --- |${' ---: |'.repeat(compared.length + 3)}`)
  const printRow = (name: string, pick: (sets: typeof whole) => typeof whole) => {
    const { pages, f1, precision, recall } = pick(whole)
    const others = compared.map(([, sets]) => pick(sets)?.f1.toFixed(3) ?? '')
    const own = `${f1.toFixed(3)} (${precision.toFixed(3)}, ${recall.toFixed(3)})`
    console.log(`| ${name} | ${pages} | ${own} | ${pick(scores[0][1])?.pages ?? 0} | ${others.join(' | ')} |`)
  }
  for (const set of Object.keys(SAMPLE)) printRow(set, (sets) => sets[set])
  for (const type of Object.keys(whole.wcxb.types)) printRow(`wcxb: ${type}`, (sets) => sets.wcxb.types[type])
}

/** A peer's Markdown for at least these pages. It never changes, so it is kept between runs. */
async function outputsOf(name: string, peer: Peer, pack: string, truths: Truth[]): Promise<Outputs> {
  const file = join(CACHE, `${name}.json`)
  const outputs: Outputs = new Map(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [])
  const missing = truths.filter(({ id }) => !outputs.has(id))
  for (let start = 0; start < missing.length; start += BATCH) {
    const batch = missing.slice(start, start + BATCH)
    const read = await peer(batch.map((truth) => ({ url: truth.url, html: readHtml(pack, truth) })))
    for (const [at, { id }] of batch.entries()) outputs.set(id, read.outputs[at])
    writeFileSync(file, JSON.stringify([...outputs]))
  }
  return outputs
}
