import { extname } from 'node:path'
import type { FileReader } from './file-reader.ts'

export interface FileType {
  /** Its name in messages. */
  label: string
  /** Matches the first bytes, decoded as Latin-1. */
  signature?: RegExp
  mediaType?: RegExp
  /** A file in a folder is indexed if it has one of these, or a signature. */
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
  hwp: {
    label: 'HWP',
    mediaType: /[/.-](haansoft)?hwp(-v5)?$/,
    extensions: ['.hwp', '.hwt'],
    syntax: 'binary',
    load: () => import('./hangul/read-hwp.ts'),
  },
  hwpx: {
    label: 'HWPX',
    mediaType: /hwpx$|hwp\+zip$/,
    extensions: ['.hwpx'],
    syntax: 'binary',
    load: () => import('./hangul/read-hwpx.ts'),
  },
  docx: {
    label: 'DOCX',
    mediaType: /wordprocessingml|ms-word/,
    extensions: ['.docx', '.docm', '.dotx'],
    syntax: 'binary',
    load: () => import('./office/read-docx.ts'),
  },
  doc: {
    label: 'DOC',
    mediaType: /msword$/,
    extensions: ['.doc'],
    syntax: 'binary',
    load: () => import('./office/read-doc.ts'),
  },
  rtf: {
    label: 'RTF',
    signature: /^\{\\rtf/,
    mediaType: /\/rtf$/,
    extensions: ['.rtf'],
    syntax: 'binary',
    load: () => import('./office/read-rtf.ts'),
  },
  pptx: {
    label: 'PPTX',
    mediaType: /presentationml/,
    extensions: ['.pptx', '.pptm', '.ppsx'],
    syntax: 'binary',
    load: () => import('./office/read-pptx.ts'),
  },
  ppt: {
    label: 'PPT',
    mediaType: /ms-powerpoint/,
    extensions: ['.ppt', '.pps'],
    syntax: 'binary',
    load: () => import('./office/read-ppt.ts'),
  },
  xlsx: {
    label: 'XLSX',
    mediaType: /spreadsheetml/,
    extensions: ['.xlsx', '.xlsm'],
    syntax: 'binary',
    load: () => import('./sheets/read-xlsx.ts'),
  },
  xls: {
    label: 'XLS',
    mediaType: /ms-?excel/,
    extensions: ['.xls'],
    syntax: 'binary',
    load: () => import('./sheets/read-xls.ts'),
  },
  csv: {
    label: 'CSV',
    mediaType: /\/(x-)?(csv|tsv|(comma|tab)-separated-values)$/,
    extensions: ['.csv', '.tsv'],
    syntax: 'markup',
    load: () => import('./sheets/read-csv.ts'),
  },
  odt: {
    label: 'ODT',
    mediaType: /opendocument\.text/,
    extensions: ['.odt'],
    syntax: 'binary',
    load: () => import('./odf/read-odt.ts'),
  },
  ods: {
    label: 'ODS',
    mediaType: /opendocument\.spreadsheet/,
    extensions: ['.ods'],
    syntax: 'binary',
    load: () => import('./odf/read-ods.ts'),
  },
  odp: {
    label: 'ODP',
    mediaType: /opendocument\.presentation/,
    extensions: ['.odp'],
    syntax: 'binary',
    load: () => import('./odf/read-odp.ts'),
  },
  epub: {
    label: 'EPUB',
    mediaType: /epub\+zip$/,
    extensions: ['.epub'],
    syntax: 'binary',
    load: () => import('./read-epub.ts'),
  },
  feed: {
    label: 'RSS/Atom',
    signature:
      /^(\xef\xbb\xbf)?\s*(<\?[^>]*>\s*|<!DOCTYPE[^>]*>\s*|<!--([^-]|-(?!->))*-->\s*)*<(rss\s|rss>|(\w+:)?feed\s[^>]*atom|feed>|rdf:RDF\s[^>]*\/rss\/)/i,
    extensions: ['.rss', '.atom'],
    syntax: 'markup',
    load: () => import('./read-feed.ts'),
  },
  image: {
    label: 'image',
    // PNG, JPEG, TIFF, WebP, GIF and BMP.
    signature: /^(\x89PNG|\xff\xd8\xff|II\*\p{Cc}|MM\p{Cc}\*|RIFF.{4}WEBP|GIF8[79]a|BM.{4}\p{Cc}{4})/su,
    extensions: [],
    syntax: 'binary',
    load: () => import('./ocr/read-image.ts'),
  },
  // Only what is inside these two shows their kind, so their readers hand the file on to one of those above.
  zip: {
    label: 'zip',
    signature: /^PK\p{Cc}{2}/u,
    extensions: [],
    syntax: 'binary',
    load: () => import('./containers/read-zip.ts'),
  },
  compound: {
    label: 'Office or Hangul',
    signature: /^\xd0\xcf\p{Cc}\xe0/u,
    extensions: [],
    syntax: 'binary',
    load: () => import('./containers/read-compound-file.ts'),
  },
  // Old Hangul formats, and the DRM of Fasoo, SoftCamp, MarkAny and NASCA.
  refused: {
    label: 'locked or outdated',
    signature: /^(HWP Document File V|.{0,200}<HWPML\s|.{0,4}(DRMONE|SCDSA\d|<DOCUMENT SAFER|<## NASCA DRM))/s,
    extensions: [],
    syntax: 'binary',
    load: () => import('./read-refused.ts'),
  },
} satisfies Record<string, FileType>

/** Every kind of file that can be fetched or indexed. */
export const FILE_TYPES: Record<FileKind, FileType> = TYPES
export const FILE_KINDS = Object.keys(TYPES) as FileKind[]

/** For messages. */
export const READABLE_KINDS = Object.values(FILE_TYPES)
  .flatMap(({ label, extensions }) => (extensions.length > 0 ? label : []))
  .join(', ')

export const SIGNATURE_BYTES = 8192
/** A download's first chunk may be shorter than this. */
const LONGEST_BINARY_SIGNATURE = 5
const TEXT_SNIFF_BYTES = 1024
const HTML_DOCUMENT = /^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]/i
const HTML_START =
  /^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|meta|title|style|script|table|div|p|h1|!--)[\s>]/i
/** Office also saves web archives and XML of its own under its usual extensions. */
const OTHER_MARKUP = /^(\xef\xbb\xbf)?\s*(<\?xml|MIME-Version:)/i
const UTF16_BOM = /^(\xff\xfe|\xfe\xff)/
/** What servers send when they do not know the type, or want the browser to save the file. */
const GENERIC_TYPE = /^$|^(application|binary)\/(x-)?(octet-stream|download|force-download|msdownload|unknown)$/

export const extensionOf = (path: string) => extname(path).toLowerCase()

const kindByExtension = (path: string) =>
  FILE_KINDS.find((kind) => FILE_TYPES[kind].extensions.includes(extensionOf(path)))

export function looksLikeText(bytes: Buffer): boolean {
  const start = bytes.toString('latin1', 0, TEXT_SNIFF_BYTES)
  return !start.includes('\0') || UTF16_BOM.test(start)
}

/** The kind of a file that is named as a binary document, and lacks its signature. */
function kindOfMisnamed(named: FileKind, bytes: Buffer, head: string): FileKind {
  // A site may answer a file's URL with a login page, and many export a table as HTML or CSV under the name of a workbook.
  if (HTML_START.test(head)) return 'html'
  if (named === 'pdf' && head.includes('%PDF-')) return named
  const mayBeCut = bytes.length > 0 && bytes.length < LONGEST_BINARY_SIGNATURE
  if (mayBeCut || !looksLikeText(bytes) || OTHER_MARKUP.test(head)) return 'refused'
  return named === 'xls' || named === 'xlsx' ? 'csv' : 'text'
}

/** What the media type says. The extension counts where that says little. */
function kindByLabel(bytes: Buffer, head: string, path: string, mediaType: string): FileKind | undefined {
  const declared = FILE_KINDS.find((kind) => kind !== 'text' && FILE_TYPES[kind].mediaType?.test(mediaType))
  if (declared) return declared
  const isGeneric = GENERIC_TYPE.test(mediaType)
  const byExtension = kindByExtension(path)
  // A README may start with a tag or a comment, but only a web page starts as a whole document.
  const isText = byExtension && FILE_TYPES[byExtension].syntax === 'text'
  if (isGeneric && (isText ? HTML_DOCUMENT : HTML_START).test(head)) return 'html'
  if (isGeneric && isBinary(byExtension)) return byExtension
  if (!(isGeneric ? looksLikeText(bytes) : TYPES.text.mediaType.test(mediaType))) return undefined
  if (isGeneric && byExtension) return byExtension
  return byExtension === 'markdown' || byExtension === 'csv' ? byExtension : 'text'
}

/** Detects a file's kind by its first bytes, then by its media type if it was fetched, then by its extension. */
export function detectKind(bytes: Buffer, path: string, mediaType?: string): FileKind | undefined {
  const head = bytes.toString('latin1', 0, SIGNATURE_BYTES)
  const bySignature = FILE_KINDS.find((kind) => FILE_TYPES[kind].signature?.test(head))
  if (bySignature) return bySignature
  if (mediaType === undefined && HTML_DOCUMENT.test(head)) return 'html'
  const named = mediaType === undefined ? kindByExtension(path) : kindByLabel(bytes, head, path, mediaType)
  return named && isBinary(named) ? kindOfMisnamed(named, bytes, head) : named
}

export const isBinary = (kind: FileKind | undefined) => kind !== undefined && FILE_TYPES[kind].syntax === 'binary'
