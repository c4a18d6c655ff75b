import { DoornoteError, type ErrorCode } from '../../core/error.ts'
import { type Content, type Download, readContent } from './read-content.ts'

/** An error loses its class and code between threads, so a refusal travels as data. */
export type ReadOutcome = { content: Content } | { code: ErrorCode; message: string }

export default async function readInWorker(download: Download): Promise<ReadOutcome> {
  try {
    return { content: await readContent(download) }
  } catch (error) {
    if (error instanceof DoornoteError) return { code: error.code, message: error.message }
    throw error
  }
}
