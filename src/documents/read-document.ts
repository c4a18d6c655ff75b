import { extname } from 'node:path'
import { DoornoteError } from '../conversation/error.ts'
import { decodeText } from '../fetch/decode-text.ts'
import { markdownSections, type Section } from './sections.ts'

type Reader = (bytes: Buffer) => Promise<Section[]>

/** The same text whichever system saved it, and nothing that a terminal would act on. */
const tidy = (text: string) =>
  text
    .replace(/\r\n?|[\v\f\x85]/g, '\n')
    .replace(/[^\P{Cc}\t\n]|\ufeff/gu, '')
    .normalize('NFC')

async function fromHtml(html: string): Promise<Section[]> {
  const { htmlToMarkdown } = await import('../extract/html-to-markdown.ts')
  const { title, markdown } = htmlToMarkdown(html)
  const sections = markdownSections(tidy(markdown))
  return sections.map((section) =>
    section.headings.length || !title ? section : { ...section, headings: [tidy(title)] },
  )
}

const readMarkdown: Reader = async (bytes) => markdownSections(tidy(decodeText(bytes)))
const readText: Reader = async (bytes) => [{ headings: [], text: tidy(decodeText(bytes)) }]
const readHtml: Reader = async (bytes) => fromHtml(decodeText(bytes, { markup: true }))
const readDocx: Reader = async (bytes) => fromHtml(await (await import('./read-docx.ts')).docxToHtml(bytes))
const readPages: Reader = async (bytes) => {
  const { pages } = await (await import('../fetch/read-pdf.ts')).readPdf(new Uint8Array(bytes))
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

export function readerOf(path: string): Reader {
  const reader = READERS.get(extensionOf(path))
  if (reader) return reader
  throw new DoornoteError('unsupported_content_type', `Only ${[...READERS.keys()].join(', ')} files are read.`)
}
