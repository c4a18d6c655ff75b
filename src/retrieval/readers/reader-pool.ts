import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { createProcessPool, OutOfMemoryError } from '../../runtime/process-pool.ts'
import type { FileContent, ReadOptions } from './file-reader.ts'
import { FILE_TYPES } from './file-types.ts'
import { OCR_PAGE_SECONDS, type OcrProgress, type OnOcr } from './ocr/ocr-options.ts'
import readFile, { type ReadResult, type ReadTask } from './read-file.worker.ts'

/** Most of a web page's bytes are scripts and styles, which cost little. `bytes` and `tags` bound only its parsing. */
type InlineHtml = ReadOptions['htmlLimits'] & { bytes: number; tags: number }

export interface ReaderLimits {
  /** All the memory of the process that reads one file. */
  memoryMb: number
  seconds: number
  /** A file above any of these is read in a process of its own. */
  inline: { text: number; markup: number; html?: InlineHtml }
}

export type ReaderPool = ReturnType<typeof createReaderPool>

const TAG_START = 0x3c
const SAMPLE_PAGE: ReadTask = { kind: 'html', url: 'https://example.com/', bytes: Buffer.from('<p>A page.</p>') }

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

  async function readInline(task: ReadTask): Promise<ReadResult | undefined> {
    if (!fitsInline(task, inline)) return undefined
    const result = await readFile({ htmlLimits: inline.html, ...task })
    return 'isOverLimits' in result ? undefined : result
  }

  return {
    async read(task: ReadTask, signal: AbortSignal | undefined, onOcr?: OnOcr): Promise<FileContent> {
      const result = (await readInline(task)) ?? (await readInWorker(task, signal, onOcr))
      if ('code' in result) throw new DoornoteError(result.code, result.message)
      if (result.forward || result.obstacle || result.sections.some(({ text }) => /\S/.test(text))) return result
      throw new DoornoteError('page_unreadable', task.url ? `${task.url} has no readable text.` : 'It holds no text.')
    },
    /** Loads the HTML reader and its weights. If that fails, the first page reports it. */
    preload: () => void readFile(SAMPLE_PAGE).catch(() => {}),
    close: workers.close,
  }
}

function fitsInline({ kind, bytes }: ReadTask, limits: ReaderLimits['inline']): boolean {
  const { syntax } = FILE_TYPES[kind]
  const { html } = limits
  if (kind !== 'html' || !html) return syntax !== 'binary' && bytes.length <= limits[syntax]
  if (bytes.length > html.bytes) return false
  let tags = 0
  for (let at = bytes.indexOf(TAG_START); at >= 0; at = bytes.indexOf(TAG_START, at + 1)) {
    if (++tags > html.tags) return false
  }
  return true
}
