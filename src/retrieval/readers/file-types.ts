import { extname } from 'node:path'
import type { FileReader } from './file-reader.ts'

export interface FileType {
  /** Its name in messages. */
  label: string
  /** Matches the first bytes, decoded as Latin-1. */
  signature?: RegExp
  mediaType: RegExp
  /** Only files with one of these are indexed. */
  extensions: string[]
  /** Decides the size limits. A binary file is always read in a worker, and is refused rather than truncated. */
  syntax: 'text' | 'markup' | 'binary'
  load(): Promise<{ read: FileReader }>
}

export type FileKind = keyof typeof TYPES

const TYPES = {
  markdown: {
    label: 'Markdown',
    mediaType: /^text\/(x-)?markdown$/,
    extensions: ['.md', '.markdown', '.mdx'],
    syntax: 'text',
    load: () => import('./read-markdown.ts'),
  },
  text: {
    label: 'text',
    mediaType: /^text\/|^(?!image\/).*[/+](xml|yaml|x-yaml|toml|javascript|x-javascript|x-sh|sql|x-ndjson|jsonl)$/,
    extensions: ['.txt', '.text', '.rst'],
    syntax: 'text',
    load: () => import('./read-text.ts'),
  },
  json: { label: 'JSON', mediaType: /[/+]json$/, extensions: [], syntax: 'text', load: () => import('./read-text.ts') },
  html: {
    label: 'HTML',
    mediaType: /^(text\/html|application\/xhtml\+xml)$/,
    extensions: ['.html', '.htm', '.xhtml'],
    syntax: 'markup',
    load: () => import('./read-html.ts'),
  },
  pdf: {
    label: 'PDF',
    signature: /^(\xef\xbb\xbf)?\s*%PDF-/,
    mediaType: /\/(x-)?pdf$/,
    extensions: ['.pdf'],
    syntax: 'binary',
    load: () => import('./read-pdf.ts'),
  },
  docx: {
    label: 'DOCX',
    // A zip archive with an entry under word/. An entry's name starts 30 bytes into its header.
    signature: /^(?=PK\p{Cc}{2}).*PK\p{Cc}{2}.{26}word\//su,
    mediaType: /wordprocessingml\.document$/,
    extensions: ['.docx'],
    syntax: 'binary',
    load: () => import('./read-docx.ts'),
  },
} satisfies Record<string, FileType>

/** Every kind of file that can be fetched or indexed. */
export const FILE_TYPES: Record<FileKind, FileType> = TYPES
export const FILE_KINDS = Object.keys(TYPES) as FileKind[]

const SIGNATURE_BYTES = 8192
const TEXT_SNIFF_BYTES = 1024
const HTML_START = /^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|meta|title|div|p|h1|!--)[\s>]/i
const UTF16_BOM = /^(\xff\xfe|\xfe\xff)/
/** What servers send when they do not know the type, or want the browser to save the file. */
const GENERIC_TYPE = /^$|^(application|binary)\/(x-)?(octet-stream|download|force-download|msdownload|unknown)$/

export const extensionOf = (path: string) => extname(path).toLowerCase()

export const kindByExtension = (path: string) =>
  FILE_KINDS.find((kind) => FILE_TYPES[kind].extensions.includes(extensionOf(path)))

/** Detects a file's kind by its first bytes, then by its media type if it was fetched, then by its extension. */
export function detectKind(bytes: Buffer, path: string, mediaType?: string): FileKind | undefined {
  const head = bytes.toString('latin1', 0, SIGNATURE_BYTES)
  const bySignature = FILE_KINDS.find((kind) => FILE_TYPES[kind].signature?.test(head))
  const byExtension = kindByExtension(path)
  if (bySignature || mediaType === undefined) return bySignature ?? byExtension

  const start = head.slice(0, TEXT_SNIFF_BYTES)
  const isGeneric = GENERIC_TYPE.test(mediaType)
  const declared = FILE_KINDS.find((kind) => kind !== 'text' && FILE_TYPES[kind].mediaType.test(mediaType))
  // A site may answer a file's URL with a login or error page, and keep the file's media type.
  if ((isGeneric || isBinary(declared)) && HTML_START.test(start)) return 'html'
  if (declared) return declared
  const isText = isGeneric ? !start.includes('\0') || UTF16_BOM.test(start) : TYPES.text.mediaType.test(mediaType)
  if (isText) return /\.(md|markdown)$/i.test(path) ? 'markdown' : 'text'
  return isGeneric && isBinary(byExtension) ? byExtension : undefined
}

export const isBinary = (kind: FileKind | undefined) => kind !== undefined && FILE_TYPES[kind].syntax === 'binary'
