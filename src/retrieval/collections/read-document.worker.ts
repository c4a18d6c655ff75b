import { DoornoteError, type ErrorCode } from '../../core/error.ts'
import { readDocument } from './read-document.ts'
import type { Section } from './sections.ts'

export type ReadTask = { path: string; bytes: Uint8Array }
export type ReadOutcome = Section[] | { code: ErrorCode; message: string }

export default function readInWorker({ path, bytes }: ReadTask): Promise<ReadOutcome> {
  return readDocument(path, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)).catch((error: unknown) => {
    if (error instanceof DoornoteError) return { code: error.code, message: error.message }
    throw error
  })
}
