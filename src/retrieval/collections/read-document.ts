import { extname } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { DoornoteError } from '../../core/error.ts'
import { decodeText } from '../pages/decode-text.ts'
import { markdownSections, type Section } from './sections.ts'

type Reader = (bytes: Buffer) => Promise<Section[]>

const withNewlines = (text: string) => text.replace(/\r\n?|[\v\f\x85]/g, '\n')

/** The same text however it was saved, with nothing that a terminal would act on, and no inlined picture. */
const tidy = (text: string) =>
  (text.includes('\x1b') ? stripVTControlCharacters(text) : text)
    .replace(/[^\P{Cc}\t\n]|\ufeff|(?<![ \t])[ \t]+$|data:image\/[\w+.-]+;base64,[\w+/=]+/gmu, '')
    // Normalising a long text at once would take five times its size in memory.
    .replace(/.[\p{M}\u1160-\u11ff]+/gu, (letter) => letter.normalize('NFC'))

async function fromHtml(html: string): Promise<Section[]> {
  const { title, markdown } = (await import('./whole-html.ts')).wholeHtml(html)
  return markdownSections(withNewlines(markdown)).map((section) =>
    section.headings.length > 0 || !title ? section : { ...section, headings: [title] },
  )
}

const readMarkdown: Reader = async (bytes) => markdownSections(withNewlines(decodeText(bytes)))
const readText: Reader = async (bytes) => [{ headings: [], text: withNewlines(decodeText(bytes)) }]
const readHtml: Reader = async (bytes) => fromHtml(decodeText(bytes, { markup: true }))
const readDocx: Reader = async (bytes) => fromHtml(await (await import('./read-docx.ts')).docxToHtml(bytes))
const readPages: Reader = async (bytes) => {
  const { pages } = await (await import('../pages/read-pdf.ts')).readPdf(bytes)
  return pages.map((text, at) => ({ headings: [], page: at + 1, text: withNewlines(text) }))
}

const READERS = new Map([
  ['.md', readMarkdown],
  ['.markdown', readMarkdown],
  ['.mdx', readMarkdown],
  ['.txt', readText],
  ['.text', readText],
  ['.rst', readText],
  ['.html', readHtml],
  ['.htm', readHtml],
  ['.xhtml', readHtml],
  ['.pdf', readPages],
  ['.docx', readDocx],
])

export const extensionOf = (path: string) => extname(path).toLowerCase()

export const isDocument = (path: string) => READERS.has(extensionOf(path))

/** How much work a byte of the file can be. */
export function weightOf(path: string): 'text' | 'markup' | 'packed' {
  const read = READERS.get(extensionOf(path))
  if (read === readHtml) return 'markup'
  return read === readMarkdown || read === readText ? 'text' : 'packed'
}

export const unreadKind = () =>
  new DoornoteError('unsupported_content_type', `Only ${[...READERS.keys()].join(', ')} files are read.`)

/** The sections of a file, read on the calling thread as its extension says. */
export async function readDocument(path: string, bytes: Buffer): Promise<Section[]> {
  const read = READERS.get(extensionOf(path))
  if (!read) throw unreadKind()
  const sections = await read(bytes)
  for (const section of sections) {
    section.text = tidy(section.text)
    section.headings = section.headings.map(tidy)
  }
  return sections
}
