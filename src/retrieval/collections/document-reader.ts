import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { createWorkerPool, ranOutOfMemory } from '../../runtime/worker-pool.ts'
import { readDocument, weightOf } from './read-document.ts'
import type { ReadOutcome, ReadTask } from './read-document.worker.ts'
import type { Section } from './sections.ts'

const LIMITS = { heapMb: 2048, seconds: 300 }
/** A worker costs two more copies of the text, so plain text stays on this thread for as long as that is safe. */
const MAX_INLINE_BYTES = { text: 64 * 1024 * 1024, markup: 4 * 1024 * 1024, packed: -1 }

export type DocumentReader = ReturnType<typeof createDocumentReader>

/** A PDF, a Word file or a very large file is read in a worker: if it takes all memory or never ends, only it is lost. */
export function createDocumentReader(signal: AbortSignal | undefined, { heapMb, seconds } = LIMITS) {
  const workers = createWorkerPool<ReadTask, ReadOutcome>('dist/retrieval/collections/read-document.worker.js', {
    maxOldGenerationSizeMb: heapMb,
  })
  const tooMuch = (what: string) => new DoornoteError('page_too_large', `It needs over ${what} to read. Split it.`)

  async function readApart(task: ReadTask): Promise<Section[]> {
    const deadline = { ms: seconds * 1000, signal, late: () => tooMuch(`${seconds} seconds`) }
    const outcome = await withDeadline(deadline, (signal) => workers.run(task, { signal })).catch((error: unknown) => {
      throw ranOutOfMemory(error) ? tooMuch(`${heapMb} MB of memory`) : error
    })
    if ('code' in outcome) throw new DoornoteError(outcome.code, outcome.message)
    return outcome
  }

  return {
    async read(path: string, bytes: Buffer): Promise<Section[]> {
      const apart = bytes.length > MAX_INLINE_BYTES[weightOf(path)]
      const sections = await (apart ? readApart({ path, bytes }) : readDocument(path, bytes))
      if (sections.some(({ text }) => /\S/.test(text))) return sections
      throw new DoornoteError('page_unreadable', 'It holds no text.')
    },
    close: workers.close,
  }
}
