import { type ChildProcess, fork } from 'node:child_process'
import { on, once } from 'node:events'
import { packageFile } from './package-files.ts'
import type { ProcessReply } from './process-host.worker.ts'
import { createSemaphore } from './semaphore.ts'
import { MAX_WAITING_TASKS, MAX_WORKERS } from './worker-pool.ts'

const IDLE_MS = 30_000
const MEGABYTE = 1024 * 1024
/** The system kills a process that is out of memory, as our watchdog does, and V8 aborts one whose heap is full. */
const OUT_OF_MEMORY_SIGNALS = new Set(['SIGKILL', 'SIGABRT', 'SIGTRAP'])

export class OutOfMemoryError extends Error {}

/**
 * Runs the default export of a built file in child processes, each within `memoryMb`. A thread cannot be held to such a
 * limit: buffers and native or WebAssembly memory are outside its heap, and it cannot be stopped while it copies them.
 */
export function createProcessPool<Task, Result, Progress = never>(file: string, memoryMb: number) {
  const semaphore = createSemaphore({ maxRunning: MAX_WORKERS, maxWaiting: MAX_WAITING_TASKS })
  const idle = new Map<ChildProcess, NodeJS.Timeout>()
  const closing = new AbortController()
  // Memory goes on growing between two looks at it, so a process is stopped a little before the limit.
  const maxBytes = memoryMb * MEGABYTE * (7 / 8)

  function stop(child: ChildProcess): void {
    clearTimeout(idle.get(child))
    idle.delete(child)
    child.kill('SIGKILL')
  }

  function start(): ChildProcess {
    const child = fork(packageFile('dist/runtime/process-host.worker.js'), [packageFile(file), String(maxBytes)], {
      // The program's own flags (a loader, --input-type, --inspect) would slow or break the child.
      execArgv: [`--max-old-space-size=${memoryMb}`],
      env: { ...process.env, NODE_OPTIONS: '' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
    return child.on('error', () => {}).on('exit', () => stop(child))
  }

  function acquire(): ChildProcess {
    const [child = start()] = idle.keys()
    clearTimeout(idle.get(child))
    idle.delete(child)
    child.ref()
    child.channel?.ref()
    return child
  }

  function release(child: ChildProcess): void {
    child.unref()
    child.channel?.unref()
    idle.set(child, setTimeout(() => stop(child), IDLE_MS).unref())
  }

  type OnProgress = ((progress: Progress) => void) | undefined

  async function lastMessage(child: ChildProcess, signal: AbortSignal, onProgress: OnProgress) {
    for await (const [message] of on(child, 'message', { signal })) {
      if (!('progress' in message)) return message
      onProgress?.(message.progress)
    }
  }

  function replyOf(child: ChildProcess, signal: AbortSignal, onProgress: OnProgress): Promise<ProcessReply> {
    return Promise.race([
      lastMessage(child, signal, onProgress),
      once(child, 'exit', { signal }).then(([code, killedBy]) => {
        if (OUT_OF_MEMORY_SIGNALS.has(killedBy)) throw new OutOfMemoryError()
        throw new Error(`The process that runs ${file} ended with ${killedBy ?? `code ${code}`}.`)
      }),
    ])
  }

  async function runInChild(task: Task, signal: AbortSignal, onProgress: OnProgress): Promise<Result> {
    closing.signal.throwIfAborted()
    const child = acquire()
    const finished = new AbortController()
    const abort = () => finished.abort()
    for (const each of [signal, closing.signal]) each.addEventListener('abort', abort, { signal: finished.signal })
    let reply: ProcessReply | undefined
    try {
      // If the task cannot be sent, the process has ended, and its exit says why.
      if (child.connected) child.send({ task }, () => {})
      reply = await replyOf(child, finished.signal, onProgress)
    } catch (error) {
      signal.throwIfAborted()
      closing.signal.throwIfAborted()
      throw error
    } finally {
      abort()
      // WebAssembly memory never shrinks, and what one task leaves behind would count against the next.
      if (reply && reply.rss < maxBytes / 2) release(child)
      else stop(child)
    }
    if ('error' in reply) throw reply.error
    return reply.result as Result
  }

  return {
    /** An abort kills the task's process. Fails with `OutOfMemoryError` past the limit. A task reports progress through its second argument. */
    run: (task: Task, signal: AbortSignal, onProgress?: OnProgress) =>
      semaphore('a worker', signal, () => runInChild(task, signal, onProgress)),
    async close(): Promise<void> {
      closing.abort(new Error('The process pool is closed.'))
      for (const child of [...idle.keys()]) stop(child)
    },
  }
}
