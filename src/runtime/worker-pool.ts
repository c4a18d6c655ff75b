import { availableParallelism } from 'node:os'
import type { ResourceLimits } from 'node:worker_threads'
import type { Piscina } from 'piscina'
import { packageFile } from './package-files.ts'
import { createSemaphore } from './semaphore.ts'

/** At least two, so that one slow task does not hold up the rest. */
export const MAX_WORKERS = Math.max(2, Math.min(4, availableParallelism() - 1))
export const MAX_WAITING_TASKS = 64
const IDLE_MS = 30_000

/** Runs the default export of a built worker file. Workers start on first need, and exit when idle. */
export function createWorkerPool<Task, Result>(file: string, resourceLimits: ResourceLimits) {
  let started: Promise<Piscina<Task, Result>> | undefined
  let closed = false
  // Piscina's own queue stalls when an abort ends its last worker, so tasks wait here instead.
  const semaphore = createSemaphore({ maxRunning: MAX_WORKERS, maxWaiting: MAX_WAITING_TASKS })

  async function start() {
    const { Piscina } = await import('piscina')
    const pool = new Piscina<Task, Result>({
      filename: packageFile(file),
      minThreads: 0,
      maxThreads: MAX_WORKERS,
      idleTimeout: IDLE_MS,
      recordTiming: false,
      // The program's own flags (a loader, --input-type, --inspect) would slow or break a worker.
      execArgv: [],
      resourceLimits,
    })
    // A worker that fails between tasks loses nothing, and the next task starts another.
    return pool.on('error', () => {})
  }

  return {
    /** An abort ends the task's worker, even in an endless loop. */
    run(task: Task, { signal }: { signal: AbortSignal }): Promise<Result> {
      return semaphore('a worker', signal, async () => {
        try {
          started ??= start()
          const pool = await started
          if (closed) throw new Error('The worker pool is closed.')
          return await pool.run(task, { signal })
        } catch (error) {
          signal.throwIfAborted()
          throw error
        }
      })
    },
    async close() {
      closed = true
      await (await started)?.destroy()
    },
  }
}
