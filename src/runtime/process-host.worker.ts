// The entry point of a process in a process pool. Its main thread runs the tasks, and a second thread is the watchdog.
import { pathToFileURL } from 'node:url'
import { isMainThread, Worker, workerData } from 'node:worker_threads'

export type ProcessReply = ({ result: unknown } | { error: unknown }) & { rss: number }

const MEMORY_CHECK_MS = 10

interface WatchdogData {
  maxBytes: number
  /** Holds 1 while a task runs. */
  busy: Int32Array
}

function runTasks(file: string, maxBytes: number): void {
  const busy = new Int32Array(new SharedArrayBuffer(4))
  new Worker(new URL(import.meta.url), { workerData: { maxBytes, busy } satisfies WatchdogData }).unref()
  // A terminal or a supervisor signals the whole group, and the parent may want this task finished first.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {})
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
  process.on('message', async ({ task }: { task: unknown }) => {
    Atomics.store(busy, 0, 1)
    Atomics.notify(busy, 0)
    const outcome = await import(pathToFileURL(file).href)
      .then(async (module) => ({
        result: await module.default(task, (progress: unknown) => process.send?.({ progress })),
      }))
      .catch((error: unknown) => ({ error }))
    const rss = process.memoryUsage.rss()
    if (rss > maxBytes) process.kill(process.pid, 'SIGKILL')
    process.send?.({ ...outcome, rss } satisfies ProcessReply)
    Atomics.store(busy, 0, 0)
  })
}

/** Kills the process when it is over its limit, or when its parent has gone and a task keeps it from noticing. */
function watch({ maxBytes, busy }: WatchdogData): void {
  const parent = process.ppid
  while (process.memoryUsage.rss() <= maxBytes && process.ppid === parent) {
    Atomics.wait(busy, 0, 0, 1000)
    Atomics.wait(busy, 0, 1, MEMORY_CHECK_MS)
  }
  process.kill(process.pid, 'SIGKILL')
}

if (isMainThread) runTasks(process.argv[2] ?? '', Number(process.argv[3]))
else watch(workerData)
