import { DoornoteError } from '../../core/error.ts'
import type { Page } from './page.ts'

export type Kind = Page['kind']

const SNIFFED_BYTES = 1024
const HTML_START = /^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|meta|title|div|p|h1|!--)[\s>]/i
const UTF16_BOM = /^(\xff\xfe|\xfe\xff)/
const TEXT_TYPE = /^text\/|[/+](xml|yaml|x-yaml|toml|javascript|x-javascript|x-sh|sql|x-ndjson|jsonl)$/
/** What servers say when they do not know, or only want the browser to save the file. */
const VAGUE_TYPE = /^$|^(application|binary)\/(x-)?(octet-stream|download|force-download|msdownload|unknown)$/

export function charsetOf(contentType: string): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s;,"']+)/i.exec(contentType)?.[1]
}

/** What a body is, by its `Content-Type` and its first bytes. Fails for what cannot be read. */
export function kindOf(contentType: string, first: Buffer, url: URL): Kind {
  const type = contentType.split(/[;,]/, 1)[0]?.trim().toLowerCase() ?? ''
  const start = first.toString('latin1', 0, SNIFFED_BYTES)
  if (/^(\xef\xbb\xbf)?\s*%PDF-/.test(start)) return 'pdf'
  // Sites answer a PDF's address with a login or error page, and keep the type.
  if (/\/(x-)?pdf$/.test(type)) return HTML_START.test(start) ? 'html' : 'pdf'
  if (type === 'text/html' || type === 'application/xhtml+xml') return 'html'
  if (type === 'text/markdown' || type === 'text/x-markdown') return 'markdown'
  if (/[/+]json$/.test(type)) return 'json'
  const plain = /\.(md|markdown)$/i.test(url.pathname) ? 'markdown' : 'text'
  if (TEXT_TYPE.test(type) && !type.startsWith('image/')) return plain
  if (VAGUE_TYPE.test(type)) {
    if (HTML_START.test(start)) return 'html'
    if (!start.includes('\0') || UTF16_BOM.test(start)) return plain
  }
  throw new DoornoteError(
    'unsupported_content_type',
    `${url.href} is ${type || 'binary data'}. Only HTML, Markdown, plain text, JSON and PDF are read.`,
  )
}
