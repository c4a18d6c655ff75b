import { availableParallelism } from 'node:os'
import type { ResourceLimits } from 'node:worker_threads'
import type { Piscina } from 'piscina'
import { DoornoteError } from '../conversation/error.ts'
import { packageFile } from './package-files.ts'

export interface WorkerPool<Task, Result> {
  /** An abort ends the task's worker, even in an endless loop. What is in `transfer` moves to the worker uncopied. */
  run(task: Task, options: { signal: AbortSignal; transfer?: ArrayBuffer[] }): Promise<Result>
  close(): Promise<void>
}

/** At least two, so that one slow task does not hold up the rest. */
export const MAX_WORKERS = Math.max(2, Math.min(4, availableParallelism() - 1))
export const MAX_WAITING_TASKS = 64
const IDLE_MS = 30_000

/** Runs the default export of a built worker file. Workers start on first need, and exit when idle. */
export function createWorkerPool<Task, Result>(file: string, resourceLimits: ResourceLimits): WorkerPool<Task, Result> {
  let started: Promise<Piscina<Task, Result>> | undefined
  let tasks = 0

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
    async run(task, { signal, transfer = [] }) {
      if (tasks >= MAX_WORKERS + MAX_WAITING_TASKS) {
        throw new DoornoteError('overloaded', `${MAX_WAITING_TASKS} tasks are waiting for a worker. Try again shortly.`)
      }
      tasks++
      try {
        started ??= start()
        return await (await started).run(task, { signal, transferList: transfer })
      } catch (error) {
        signal.throwIfAborted()
        throw error
      } finally {
        tasks--
      }
    },
    async close() {
      const pool = started
      started = undefined
      await (await pool)?.destroy()
    },
  }
}

export function ranOutOfMemory(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'ERR_WORKER_OUT_OF_MEMORY'
}
