import { DoornoteError } from '../conversation/error.ts'
import { createWorkerPool, ranOutOfMemory } from '../platform/worker-pool.ts'
import { type Content, type Download, readContent } from './read-content.ts'
import type { ReadOutcome } from './read-content.worker.ts'

/** Up to here a page takes a few milliseconds, and starting a worker takes a hundred. */
export const MAX_INLINE_BYTES = 256 * 1024
const WORKER_HEAP_MB = 1024

/** Reads small pages at once, and large pages and PDFs off the event loop. */
export function createContentReader() {
  const workers = createWorkerPool<Download, ReadOutcome>('dist/fetch/read-content.worker.js', {
    maxOldGenerationSizeMb: WORKER_HEAP_MB,
  })
  return {
    async read(download: Download, signal: AbortSignal): Promise<Content> {
      if (download.kind !== 'pdf' && download.bytes.length <= MAX_INLINE_BYTES) return readContent(download)
      const outcome = await workers.run(download, { signal, transfer: [download.bytes.buffer] }).catch((error) => {
        if (!ranOutOfMemory(error)) throw error
        throw new DoornoteError('page_too_large', `${download.url} needs over ${WORKER_HEAP_MB} MB of memory to read.`)
      })
      if ('code' in outcome) throw new DoornoteError(outcome.code, outcome.message)
      return outcome.content
    },
    close: workers.close,
  }
}
