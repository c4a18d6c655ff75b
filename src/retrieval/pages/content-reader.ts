import { DoornoteError } from '../../core/error.ts'
import { createWorkerPool, ranOutOfMemory } from '../../runtime/worker-pool.ts'
import { type Content, type Download, readContent } from './read-content.ts'
import type { ReadOutcome } from './read-content.worker.ts'

// Within both of these a page takes a few milliseconds, and starting a worker takes a hundred.
export const MAX_INLINE_BYTES = 256 * 1024
const MAX_INLINE_TAGS = 4000
const TAG_START = 0x3c
const MAX_MEMORY_MB = 1024
const MEMORY_CHECK_MS = 50

/** Reads small pages at once, and large pages and PDFs off the event loop. */
export function createContentReader({ maxMemoryMb = MAX_MEMORY_MB } = {}) {
  const workers = createWorkerPool<Download, ReadOutcome>('dist/retrieval/pages/read-content.worker.js', {
    maxOldGenerationSizeMb: maxMemoryMb,
  })

  async function readInWorker(download: Download, signal: AbortSignal): Promise<Content> {
    const tooLarge = () =>
      new DoornoteError('page_too_large', `${download.url} needs over ${maxMemoryMb} MB of memory.`)
    const run = (until: AbortSignal) => workers.run(download, { signal: until, transfer: [download.bytes.buffer] })
    const running = download.kind === 'pdf' ? withMemoryCap(maxMemoryMb, tooLarge, signal, run) : run(signal)
    const outcome = await running.catch((error: unknown) => {
      throw ranOutOfMemory(error) ? tooLarge() : error
    })
    if ('code' in outcome) throw new DoornoteError(outcome.code, outcome.message)
    return outcome.content
  }

  return {
    read: (download: Download, signal: AbortSignal) =>
      isSmall(download) ? readContent(download) : readInWorker(download, signal),
    close: workers.close,
  }
}

/** A PDF's streams inflate into buffers, which a worker's heap limit does not count, so the process is watched. */
function withMemoryCap<T>(
  megabytes: number,
  tooLarge: () => Error,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  const ceiling = process.memoryUsage.rss() + megabytes * 1024 * 1024
  const watch = setInterval(() => {
    if (process.memoryUsage.rss() > ceiling) controller.abort(tooLarge())
  }, MEMORY_CHECK_MS)
  return work(AbortSignal.any([signal, controller.signal])).finally(() => clearInterval(watch))
}

function isSmall({ kind, bytes }: Download): boolean {
  if (kind === 'pdf' || bytes.length > MAX_INLINE_BYTES) return false
  if (kind !== 'html') return true
  let tags = 0
  for (let at = bytes.indexOf(TAG_START); at >= 0; at = bytes.indexOf(TAG_START, at + 1)) {
    if (++tags > MAX_INLINE_TAGS) return false
  }
  return true
}
