import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { createProcessPool, OutOfMemoryError } from '../../runtime/process-pool.ts'
import type { FileContent } from './file-reader.ts'
import { FILE_TYPES } from './file-types.ts'
import { OCR_PAGE_SECONDS, type OcrProgress, type OnOcr } from './ocr/ocr-options.ts'
import readFile, { type ReadResult, type ReadTask } from './read-file.worker.ts'

export interface ReaderLimits {
  /** All the memory of the process that reads one file. */
  memoryMb: number
  seconds: number
  /** A file above any of these is read in a process of its own. */
  inline: { text: number; markup: number; tags?: number }
}

export type ReaderPool = ReturnType<typeof createReaderPool>

const TAG_START = 0x3c

/** Reads small files on this thread and others in a child process, so that a file that exceeds a limit fails alone. */
export function createReaderPool({ memoryMb, seconds, inline }: ReaderLimits) {
  const workers = createProcessPool<ReadTask, ReadResult, OcrProgress>(
    'dist/retrieval/readers/read-file.worker.js',
    memoryMb,
  )

  async function readInWorker(task: ReadTask, signal: AbortSignal | undefined, onOcr?: OnOcr): Promise<ReadResult> {
    const exceeds = (limit: string) =>
      new DoornoteError(
        'page_too_large',
        task.url ? `${task.url} needs over ${limit}.` : `It needs over ${limit} to read. Split it.`,
      )
    let pageStartedAt: number | undefined
    const onProgress = (progress: OcrProgress) => {
      pageStartedAt = performance.now()
      onOcr?.(progress)
    }
    const isExtended = () => pageStartedAt !== undefined && performance.now() - pageStartedAt < OCR_PAGE_SECONDS * 1000
    const timeoutError = () =>
      exceeds(pageStartedAt ? `${OCR_PAGE_SECONDS} seconds for one page of OCR` : `${seconds} seconds`)
    try {
      return await withDeadline({ ms: seconds * 1000, signal, timeoutError, isExtended }, (deadline) =>
        workers.run(task, deadline, onProgress),
      )
    } catch (error) {
      throw error instanceof OutOfMemoryError ? exceeds(`${memoryMb} MB of memory`) : error
    }
  }

  return {
    async read(task: ReadTask, signal: AbortSignal | undefined, onOcr?: OnOcr): Promise<FileContent> {
      const result = await (fitsInline(task, inline) ? readFile(task) : readInWorker(task, signal, onOcr))
      if ('code' in result) throw new DoornoteError(result.code, result.message)
      if (result.forward || result.obstacle || result.sections.some(({ text }) => /\S/.test(text))) return result
      throw new DoornoteError('page_unreadable', task.url ? `${task.url} has no readable text.` : 'It holds no text.')
    },
    close: workers.close,
  }
}

function fitsInline({ kind, bytes }: ReadTask, limits: ReaderLimits['inline']): boolean {
  const { syntax } = FILE_TYPES[kind]
  if (syntax === 'binary' || bytes.length > limits[syntax]) return false
  if (syntax === 'text' || !limits.tags) return true
  let tags = 0
  for (let at = bytes.indexOf(TAG_START); at >= 0; at = bytes.indexOf(TAG_START, at + 1)) {
    if (++tags > limits.tags) return false
  }
  return true
}
