import { DoornoteError } from '../conversation/error.ts'

export const MAX_REQUESTS_PER_HOST = 6
export const MAX_WAITING_PER_HOST = 256

interface Line {
  running: number
  waiting: Set<() => void>
}

/** Lets only a few requests run at once for each host; the others wait in order. */
export function createHostGate() {
  const lines = new Map<string, Line>()

  return async <T>(host: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> => {
    signal.throwIfAborted()
    const line = lines.get(host) ?? { running: 0, waiting: new Set() }
    lines.set(host, line)
    if (line.running < MAX_REQUESTS_PER_HOST) line.running++
    else if (line.waiting.size < MAX_WAITING_PER_HOST) await turnIn(line, signal)
    else throw new DoornoteError('overloaded', `${MAX_WAITING_PER_HOST} requests are waiting for ${host}. Try later.`)
    try {
      return await work()
    } finally {
      const [next] = line.waiting
      if (next) next()
      else if (--line.running === 0) lines.delete(host)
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
