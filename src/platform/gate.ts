import { DoornoteError } from '../conversation/error.ts'

interface Line {
  running: number
  waiting: Set<() => void>
}

/** Lets only a few jobs run at once for each key, such as a host. The others wait in order, or are `overloaded`. */
export function createGate({ maxRunning, maxWaiting }: { maxRunning: number; maxWaiting: number }) {
  const lines = new Map<string, Line>()

  return async <T>(key: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> => {
    signal.throwIfAborted()
    const line = lines.get(key) ?? { running: 0, waiting: new Set() }
    lines.set(key, line)
    if (line.running < maxRunning) line.running++
    else if (line.waiting.size < maxWaiting) await turnIn(line, signal)
    else throw new DoornoteError('overloaded', `${maxWaiting} requests are waiting for ${key}. Try later.`)
    try {
      return await work()
    } finally {
      const [next] = line.waiting
      if (next) next()
      else if (--line.running === 0) lines.delete(key)
    }
  }
}

function turnIn({ waiting }: Line, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const enter = () => {
      waiting.delete(enter)
      signal.removeEventListener('abort', leave)
      resolve()
    }
    const leave = () => {
      waiting.delete(enter)
      reject(signal.reason)
    }
    waiting.add(enter)
    signal.addEventListener('abort', leave)
  })
}
