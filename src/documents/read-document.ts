import { extname } from 'node:path'
import { DoornoteError } from '../conversation/error.ts'
import { decodeText } from '../fetch/decode-text.ts'
import { MAX_HEADING_LENGTH, markdownSections, type Section } from './sections.ts'

type Reader = (bytes: Buffer) => Promise<Section[]>

/** The same text whichever system saved it, with nothing that a terminal would act on, and no inlined picture. */
const tidy = (text: string) =>
  text
    .replace(/\r\n?|[\v\f\x85]/g, '\n')
    .replace(/[^\P{Cc}\t\n]|\ufeff/gu, '')
    .replace(/data:image\/[\w+.-]+;base64,[\w+/=]+/g, '')
    .normalize('NFC')

async function fromHtml(html: string): Promise<Section[]> {
  const { wholeHtml } = await import('./whole-html.ts')
  const { title, markdown } = wholeHtml(html)
  const sections = markdownSections(tidy(markdown))
  const heading = tidy(title.slice(0, MAX_HEADING_LENGTH))
  return sections.map((section) =>
    section.headings.length || !heading ? section : { ...section, headings: [heading] },
  )
}

const readMarkdown: Reader = async (bytes) => markdownSections(tidy(decodeText(bytes)))
const readText: Reader = async (bytes) => [{ headings: [], text: tidy(decodeText(bytes)) }]
const readHtml: Reader = async (bytes) => fromHtml(decodeText(bytes, { markup: true }))
const readDocx: Reader = async (bytes) => fromHtml(await (await import('./read-docx.ts')).docxToHtml(bytes))
const readPages: Reader = async (bytes) => {
  const { pages } = await (await import('../fetch/read-pdf.ts')).readPdf(bytes)
  return pages.map((text, at) => ({ headings: [], page: at + 1, text: tidy(text) }))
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

export const unreadKind = () =>
  new DoornoteError('unsupported_content_type', `Only ${[...READERS.keys()].join(', ')} files are read.`)

/** The sections of a file, read on the calling thread as its extension says. */
export async function readDocument(path: string, bytes: Buffer): Promise<Section[]> {
  const read = READERS.get(extensionOf(path))
  if (!read) throw unreadKind()
  return read(bytes)
}
