import { DoornoteError } from '../../core/error.ts'
import { htmlToMarkdown } from '../readers/html/html-to-markdown.ts'
import { dropInvisible } from '../readers/html/markdown/escape.ts'
import type { Kind } from './content-kind.ts'
import type { Page } from './page.ts'
import { plainUtf8 } from './plain-utf8.ts'
import { readMarkdown } from './read-markdown.ts'
import { readPdf } from './read-pdf.ts'

export interface Download {
  url: string
  kind: Kind
  charset: string | undefined
  bytes: Uint8Array<ArrayBuffer>
}

export interface Content extends Pick<Page, 'title' | 'content' | 'kind' | 'author' | 'date' | 'language' | 'cutBy'> {
  /** The page is only a refresh or a frame, and this is where it leads. */
  forward?: string | undefined
}

export const MAX_PDF_PAGES = 500
export const MAX_PDF_CHARACTERS = 5_000_000

/** The tables of other encodings take as long to load as several pages take to read. */
const otherEncodings = () => import('./decode-text.ts')

const OBSTACLES = {
  challenge: ['page_blocked', 'shows a challenge page that checks for a human visitor, which is not bypassed'],
  login: ['page_blocked', 'shows a login wall or paywall, which is not bypassed'],
  script_shell: ['page_unreadable', 'is an empty shell that needs JavaScript to show its text'],
} as const

export function obstacleAt(url: string, obstacle: keyof typeof OBSTACLES): DoornoteError {
  const [code, reason] = OBSTACLES[obstacle]
  return new DoornoteError(code, `${url} ${reason}. Use another source.`)
}

/** Turns a download into text, on whichever thread calls it. */
export async function readContent(download: Download): Promise<Content> {
  const content = await (download.kind === 'pdf' ? fromPdf(download) : fromText(download))
  if (content.forward || /\S/.test(content.content)) return content
  throw new DoornoteError('page_unreadable', `${download.url} has no readable text.`)
}

async function fromText(download: Download): Promise<Content> {
  const { url, kind, charset, bytes } = download
  if (kind === 'html') return fromHtml(download)
  const isXml = Buffer.from(bytes.subarray(0, 5)).toString() === '<?xml'
  const decoded = plainUtf8(bytes) ?? (await otherEncodings()).decodeText(bytes, { charset, markup: isXml })
  const text = dropInvisible(decoded)
  return kind === 'markdown' ? { kind, ...readMarkdown(text, url) } : { kind, title: '', content: text }
}

async function fromHtml({ url, charset, bytes }: Download): Promise<Content> {
  const utf8 = plainUtf8(bytes)
  const text = utf8 ?? (await otherEncodings()).decodeAsDeclared(bytes, { charset, markup: true })
  const { title, markdown, author, date, language, forward, obstacle } = htmlToMarkdown(text, { url })
  // A page that refreshes itself leads nowhere.
  if (forward && forward.split('#', 1)[0] !== url) return { kind: 'html', title: '', content: '', forward }
  if (obstacle) throw obstacleAt(url, obstacle)
  // Stray bytes in a comment or a script harm no one.
  if (utf8 === undefined) (await otherEncodings()).refuseGarbled(title + markdown)
  return { kind: 'html', title, content: markdown, author, date, language }
}

async function fromPdf({ bytes }: Download): Promise<Content> {
  const limits = { maxPages: MAX_PDF_PAGES, maxCharacters: MAX_PDF_CHARACTERS }
  const { pages, totalPages, title, author } = await readPdf(bytes, limits)
  const content: Content = { kind: 'pdf', title, author, content: pages.filter(Boolean).join('\n\n') }
  if (pages.length < totalPages) content.cutBy = `the limit on PDFs: ${pages.length} of ${totalPages} pages were read`
  return content
}
