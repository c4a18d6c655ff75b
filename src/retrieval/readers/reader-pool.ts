import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { createWorkerPool, ranOutOfMemory } from '../../runtime/worker-pool.ts'
import type { FileContent } from './file-reader.ts'
import { FILE_TYPES, isBinary } from './file-types.ts'
import readFile, { type ReadResult, type ReadTask } from './read-file.worker.ts'

export interface ReaderLimits {
  /** For one file in a worker. */
  memoryMb: number
  seconds: number
  /** A file above any of these is read in a worker. */
  inline: { text: number; markup: number; tags?: number }
  /** Applies `memoryMb` to the whole process too. A PDF inflates into buffers, which a heap limit does not count. */
  countBuffers?: boolean
}

export type ReaderPool = ReturnType<typeof createReaderPool>

const TAG_START = 0x3c
const MEMORY_CHECK_MS = 50

/** Reads small files on this thread and others in a worker, so that a file that exceeds a limit fails alone. */
export function createReaderPool({ memoryMb, seconds, inline, countBuffers }: ReaderLimits) {
  const workers = createWorkerPool<ReadTask, ReadResult>('dist/retrieval/readers/read-file.worker.js', {
    maxOldGenerationSizeMb: memoryMb,
  })

  async function readInWorker(task: ReadTask, signal: AbortSignal | undefined): Promise<ReadResult> {
    const exceeds = (limit: string) =>
      new DoornoteError(
        'page_too_large',
        task.url ? `${task.url} needs over ${limit}.` : `It needs over ${limit} to read. Split it.`,
      )
    const outOfMemory = () => exceeds(`${memoryMb} MB of memory`)
    const memory = new AbortController()
    const ceiling = process.memoryUsage.rss() + memoryMb * 1024 * 1024
    const checkMemory = () => process.memoryUsage.rss() > ceiling && memory.abort(outOfMemory())
    const timer = countBuffers && isBinary(task.kind) ? setInterval(checkMemory, MEMORY_CHECK_MS) : undefined
    // A small Buffer shares its memory with others, so it is copied instead of transferred.
    const { buffer } = task.bytes
    const transfer = buffer instanceof ArrayBuffer && buffer.byteLength > Buffer.poolSize ? [buffer] : []
    try {
      return await withDeadline(
        { ms: seconds * 1000, signal, timeoutError: () => exceeds(`${seconds} seconds`) },
        (deadline) => workers.run(task, { signal: AbortSignal.any([deadline, memory.signal]), transfer }),
      )
    } catch (error) {
      throw ranOutOfMemory(error) ? outOfMemory() : error
    } finally {
      clearInterval(timer)
    }
  }

  return {
    /** May take ownership of `task.bytes`. */
    async read(task: ReadTask, signal: AbortSignal | undefined): Promise<FileContent> {
      const result = await (fitsInline(task, inline) ? readFile(task) : readInWorker(task, signal))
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
