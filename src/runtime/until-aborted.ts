/**
 * Waits for `result`, but fails as soon as `signal` aborts. The work behind `result` goes on. It takes as many steps
 * with no signal as with one, so callers come out in the order that they went in.
 */
export function untilAborted<T>(result: Promise<T>, signal: AbortSignal | undefined, onLeave?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = () => {
      reject(signal?.reason)
      onLeave?.()
    }
    result.finally(() => signal?.removeEventListener('abort', leave)).then(resolve, reject)
    if (signal?.aborted) leave()
    else signal?.addEventListener('abort', leave)
  })
}
