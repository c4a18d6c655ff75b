import { DoornoteError } from '../core/error.ts'

interface Queue {
  running: number
  waiting: Set<() => void>
}

/** Lets only a few jobs run at once for each key, such as a host. The others wait in order, or are `overloaded`. */
export function createSemaphore({ maxRunning, maxWaiting }: { maxRunning: number; maxWaiting: number }) {
  const queues = new Map<string, Queue>()

  return async <T>(key: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> => {
    signal.throwIfAborted()
    const queue = queues.get(key) ?? { running: 0, waiting: new Set() }
    queues.set(key, queue)
    if (queue.running < maxRunning) queue.running++
    else if (queue.waiting.size < maxWaiting) await waitInQueue(queue, signal)
    else throw new DoornoteError('overloaded', `${maxWaiting} requests are waiting for ${key}. Try later.`)
    try {
      return await work()
    } finally {
      const [next] = queue.waiting
      if (next) next()
      else if (--queue.running === 0) queues.delete(key)
    }
  }
}

function waitInQueue({ waiting }: Queue, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const acquire = () => {
      waiting.delete(acquire)
      signal.removeEventListener('abort', onAbort)
      resolve()
    }
    const onAbort = () => {
      waiting.delete(acquire)
      reject(signal.reason)
    }
    waiting.add(acquire)
    signal.addEventListener('abort', onAbort)
  })
}
