import { createHash } from 'node:crypto'
import { closeSync, openSync, readFileSync, readSync } from 'node:fs'
import { DoornoteError } from '../../core/error.ts'
import type { FileContent } from '../readers/file-reader.ts'
import { detectKind, looksLikeText, SIGNATURE_BYTES } from '../readers/file-types.ts'
import { awaitsOcr, INDEX_OCR, imageNeedsOcr, type OnOcr } from '../readers/ocr/ocr-options.ts'
import { tooLarge } from '../readers/read-errors.ts'
import type { ReaderLimits, ReaderPool } from '../readers/reader-pool.ts'
import { fileErrorMessage } from './file-failure.ts'
import { stampOf } from './file-stamp.ts'
import type { IndexedFile, IndexWriter } from './index-writer.ts'

export const MAX_FILE_BYTES = 200 * 1024 * 1024

export const INDEX_READER_LIMITS: ReaderLimits = {
  memoryMb: 2048,
  seconds: 300,
  // Reading on this thread has no limit on memory, and a file of bare headings or tags can take 250 times its size.
  inline: { text: 4 * 1024 * 1024, markup: 4 * 1024 * 1024 },
}

interface IndexContext {
  writer: IndexWriter
  readers: ReaderPool
  signal: AbortSignal | undefined
  ocr: boolean | undefined
  onOcr: OnOcr
  /** Whether to leave a file as the index has it. It is asked again after the read, as a writer may have begun meanwhile. */
  defers?: ((path: string) => boolean) | undefined
}

export type FileOutcome =
  | { change: 'added' | 'updated' | 'unchanged'; unread: string[] }
  | { reason: string; kept: boolean; isOtherKind: boolean; isRefused: boolean }

/** Reads only the first bytes, so that a folder of videos costs nothing. */
function kindOf(path: string) {
  const buffer = Buffer.alloc(SIGNATURE_BYTES)
  const descriptor = openSync(path, 'r')
  try {
    const head = buffer.subarray(0, readSync(descriptor, buffer))
    const kind = detectKind(head, path)
    if (kind) return kind
    // Keys, logs and source code are text too, and are not to be published unasked.
    const reason =
      head.length > 0 && looksLikeText(head)
        ? 'It is text of a kind that is not indexed. To index it, end its name in .txt.'
        : 'It is of a kind that cannot be read.'
    throw new DoornoteError('unsupported_content_type', reason)
  } finally {
    closeSync(descriptor)
  }
}

function failureOf(error: unknown, wasIndexed: boolean) {
  const code = error instanceof DoornoteError ? error.code : undefined
  return {
    reason: fileErrorMessage(error),
    kept: wasIndexed && !code,
    isRefused: code !== undefined,
    isOtherKind: code === 'unsupported_content_type',
  }
}

/**
 * Brings one file up to date in the index. A file that cannot be opened keeps its earlier text. One that has changed
 * into something unreadable loses it, since a citation would quote what the file no longer says.
 */
export async function indexFile(
  { writer, readers, signal, ocr, onOcr, defers }: IndexContext,
  { path, name }: Pick<IndexedFile, 'path' | 'name'>,
  before: IndexedFile | undefined,
): Promise<FileOutcome | 'deferred'> {
  if (defers?.(path)) return 'deferred'
  const lacksOcr = ocr && before?.unread.some(awaitsOcr)
  const same = before?.name === name && !lacksOcr ? before : undefined
  const unchanged = { change: 'unchanged', unread: before?.unread ?? [] } as const
  const startedAt = Date.now()
  let version: { stamp: string; hash: string }
  let content: FileContent | undefined
  try {
    const { size, stamp } = stampOf(path)
    if (same?.stamp === stamp) return unchanged
    const kind = kindOf(path)
    if (kind === 'image' && !ocr) throw imageNeedsOcr()
    if (size > MAX_FILE_BYTES) throw tooLarge(`It is over ${MAX_FILE_BYTES / 1024 / 1024} MB.`)
    const bytes = readFileSync(path)
    if (defers?.(path)) return 'deferred'
    version = { stamp, hash: createHash('sha256').update(bytes).digest('base64') }
    if (same?.hash !== version.hash)
      content = await readers.read({ kind, bytes, ocr: ocr ? INDEX_OCR : undefined }, signal, onOcr)
  } catch (error) {
    signal?.throwIfAborted()
    if (defers?.(path)) return 'deferred'
    const failure = failureOf(error, before !== undefined)
    if (before && !failure.kept) writer.dropFile(path)
    return failure
  }
  if (!content) {
    writer.updateStamp(path, version.stamp)
    return unchanged
  }
  const unread = [...(content.cutBy ? [`the rest, past ${content.cutBy}`] : []), ...(content.unread ?? [])]
  const times = { readAt: new Date(startedAt).toISOString(), readMs: Date.now() - startedAt }
  if (before) writer.dropFile(path)
  await writer.addFile({ path, name, ...version, ...times, unread }, content.sections)
  return { change: before ? 'updated' : 'added', unread }
}
