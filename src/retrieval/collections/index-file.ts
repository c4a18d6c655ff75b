import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { DoornoteError } from '../../core/error.ts'
import type { FileSection } from '../readers/file-reader.ts'
import { detectKind, FILE_TYPES, kindByExtension } from '../readers/file-types.ts'
import type { ReaderLimits, ReaderPool } from '../readers/reader-pool.ts'
import { fileErrorMessage } from './file-failure.ts'
import type { IndexedFile, IndexWriter } from './index-writer.ts'

export const MAX_FILE_BYTES = 200 * 1024 * 1024

export const INDEX_READER_LIMITS: ReaderLimits = {
  memoryMb: 2048,
  seconds: 300,
  // A worker costs two more copies of the text, so it is used only for files that could exhaust this thread's memory.
  inline: { text: 64 * 1024 * 1024, markup: 4 * 1024 * 1024 },
}

const EXTENSIONS = Object.values(FILE_TYPES)
  .flatMap(({ extensions }) => extensions)
  .join(', ')

type FileOutcome = 'added' | 'updated' | 'unchanged' | { reason: string; kept: boolean }

function stampOf(path: string): string {
  // The change time shows an edit even where a copy or an archive has put the old modification time back.
  const { size, mtimeNs, ctimeNs } = statSync(path, { bigint: true })
  if (size <= MAX_FILE_BYTES) return `${size}:${mtimeNs}:${ctimeNs}`
  throw new DoornoteError('page_too_large', `It is over ${MAX_FILE_BYTES / 1024 / 1024} MB. Split it.`)
}

/**
 * Brings one file up to date in the index. A file that cannot be opened keeps its earlier text. One that has changed
 * into something unreadable loses it, since a citation would quote what the file no longer says.
 */
export async function indexFile(
  { writer, readers, signal }: { writer: IndexWriter; readers: ReaderPool; signal: AbortSignal | undefined },
  { path, name }: Pick<IndexedFile, 'path' | 'name'>,
  before: IndexedFile | undefined,
): Promise<FileOutcome> {
  const same = before?.name === name ? before : undefined
  let file: IndexedFile
  let sections: FileSection[] | undefined
  try {
    const kind = kindByExtension(path)
    if (!kind) throw new DoornoteError('unsupported_content_type', `Only ${EXTENSIONS} files are read.`)
    const stamp = stampOf(path)
    if (same?.stamp === stamp) return 'unchanged'
    const bytes = readFileSync(path)
    file = { path, name, stamp, hash: createHash('sha256').update(bytes).digest('base64') }
    if (same?.hash !== file.hash)
      ({ sections } = await readers.read({ kind: detectKind(bytes, path) ?? kind, bytes }, signal))
  } catch (error) {
    signal?.throwIfAborted()
    const kept = before !== undefined && !(error instanceof DoornoteError)
    if (before && !kept) writer.dropFile(path)
    return { reason: fileErrorMessage(error), kept }
  }
  if (!sections) {
    writer.updateStamp(path, file.stamp)
    return 'unchanged'
  }
  if (before) writer.dropFile(path)
  await writer.addFile(file, sections)
  return before ? 'updated' : 'added'
}
