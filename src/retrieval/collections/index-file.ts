import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { DoornoteError } from '../../core/error.ts'
import type { DocumentReader } from './document-reader.ts'
import { causeOf } from './file-failure.ts'
import type { IndexedFile, IndexWriter } from './index-writer.ts'
import { isDocument, unreadKind } from './read-document.ts'
import type { Section } from './sections.ts'

export const MAX_FILE_BYTES = 200 * 1024 * 1024

export type Outcome = 'added' | 'updated' | 'unchanged' | { reason: string; kept: boolean }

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
  { writer, reader, signal }: { writer: IndexWriter; reader: DocumentReader; signal: AbortSignal | undefined },
  { path, name }: Pick<IndexedFile, 'path' | 'name'>,
  before: IndexedFile | undefined,
): Promise<Outcome> {
  const same = before?.name === name ? before : undefined
  let file: IndexedFile
  let sections: Section[] | undefined
  try {
    if (!isDocument(path)) throw unreadKind()
    const stamp = stampOf(path)
    if (same?.stamp === stamp) return 'unchanged'
    const bytes = readFileSync(path)
    file = { path, name, stamp, hash: createHash('sha256').update(bytes).digest('base64') }
    if (same?.hash !== file.hash) sections = await reader.read(path, bytes)
  } catch (error) {
    signal?.throwIfAborted()
    const kept = before !== undefined && !(error instanceof DoornoteError)
    if (before && !kept) writer.dropFile(path)
    return { reason: causeOf(error), kept }
  }
  if (!sections) {
    writer.restamp(path, file.stamp)
    return 'unchanged'
  }
  if (before) writer.dropFile(path)
  await writer.addFile(file, sections)
  return before ? 'updated' : 'added'
}
