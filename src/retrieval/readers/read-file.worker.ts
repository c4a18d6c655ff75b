import { DoornoteError, type ErrorCode } from '../../core/error.ts'
import type { FileContent, ReadOptions } from './file-reader.ts'
import type { FileKind } from './file-types.ts'
import type { OnOcr } from './ocr/ocr-options.ts'
import { readAs } from './read-as.ts'
import { sectionsForIndex } from './sections.ts'

export interface ReadTask extends ReadOptions {
  kind: FileKind
  bytes: Uint8Array
}

/** An error loses its class and code between threads, so it is returned as data. */
export type ReadResult = FileContent | { code: ErrorCode; message: string }

/** Runs in a worker or, for a small file, on the main thread. */
export default async function readFile({ kind, bytes, ...options }: ReadTask, onProgress?: OnOcr): Promise<ReadResult> {
  if (options.ocr) options.ocr = { ...options.ocr, onProgress }
  try {
    const content = await readAs(kind, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), options)
    return options.url ? content : { ...content, sections: sectionsForIndex(content) }
  } catch (error) {
    if (error instanceof DoornoteError) return { code: error.code, message: error.message }
    throw error
  }
}
