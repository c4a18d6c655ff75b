/** Waits for `result`, but fails as soon as `signal` aborts. The work behind `result` goes on. */
export function untilAborted<T>(result: Promise<T>, signal: AbortSignal | undefined, onLeave?: () => void): Promise<T> {
  if (!signal) return result
  return new Promise((resolve, reject) => {
    const leave = () => {
      reject(signal.reason)
      onLeave?.()
    }
    result.finally(() => signal.removeEventListener('abort', leave)).then(resolve, reject)
    if (signal.aborted) leave()
    else signal.addEventListener('abort', leave)
  })
}
