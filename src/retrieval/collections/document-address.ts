import { sep } from 'node:path'
import { unescape as decodeEscapes } from 'node:querystring'
import { withoutFragment } from '../../core/without-fragment.ts'

/** The settings of a collection that is indexed here. */
export interface IndexedSettings {
  paths?: string[] | undefined
  link?: string | undefined
  embeddings?: string | undefined
}

/** A file of a collection, by the path that citations give it. */
export interface DocumentAddress {
  collection: string
  file: string
  /** Whether `file` lacks the name of the indexed folder. */
  isSubpath: boolean
  isLink: boolean
}

const PLACEHOLDER = /\{(sub)?path\}/
const DOCUMENT_URL = /^doc:\/\/([^/?#]*)\/?([^#]*)/i

/** The template's own text as a browser writes it, so that a link is known again after any client has parsed it. */
function partsOf(template: string) {
  const [before = '', after = ''] = new URL(template.replace(PLACEHOLDER, '~path~')).href
    .replace(/[()]/g, percentEncoded)
    .split('~path~')
  return { before, after, isSubpath: template.includes('{subpath}') }
}

const percentEncoded = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`
const encoded = (part: string) => encodeURIComponent(part.toWellFormed()).replace(/[!'()*]/g, percentEncoded)
const decoded = (text: string) => decodeEscapes(text).normalize('NFC')

/** Names are cited in NFC. A file server wants the disk's own spelling, and a Mac saves Korean names decomposed. */
function partsOnDisk({ file, path }: { file: string; path: string }): string[] {
  const onDisk = path.split(sep)
  return file.split('/').map((part, at, parts) => {
    const spelled = onDisk.at(at - parts.length)
    return spelled?.normalize('NFC') === part ? spelled : part
  })
}

export type DocumentLinks = ReturnType<typeof documentLinks>

/** Converts between files and their addresses: `doc://`, or the collection's `link`. */
export function documentLinks(settings: Readonly<Record<string, IndexedSettings>>) {
  const templates = new Map(
    Object.entries(settings).flatMap(([name, { link }]) => (link ? [[name, partsOf(link)] as const] : [])),
  )
  return {
    /** Every address of a document starts with one of these. */
    prefixes: ['doc://', ...[...templates.values()].map(({ before }) => before)],

    /** `url` is a `doc://` address in `collection`. Its fragment is kept. */
    linkFor(collection: string, document: { file: string; path: string }, url: string): string {
      const template = templates.get(collection)
      if (!template) return url
      const parts = partsOnDisk(document)
      const path = (template.isSubpath && parts.length > 1 ? parts.slice(1) : parts).map(encoded).join('/')
      return template.before + path + template.after + url.slice(withoutFragment(url).length)
    },

    /** The files that a URL may name. Several collections may share a template. */
    addressesOf(given: string): DocumentAddress[] {
      const url = withoutFragment(given.trim())
      const [, name, path = ''] = DOCUMENT_URL.exec(url) ?? []
      if (name !== undefined)
        return [{ collection: decoded(name), file: decoded(path), isSubpath: false, isLink: false }]
      return [...templates].flatMap(([collection, { before, after, isSubpath }]) => {
        const [text, start, end] = [decoded(url), decoded(before), decoded(after)]
        if (!text.startsWith(start) || !text.endsWith(end)) return []
        return { collection, file: text.slice(start.length, text.length - end.length), isSubpath, isLink: true }
      })
    },
  }
}
