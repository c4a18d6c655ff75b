/**
 * Waits for `result`, but fails as soon as `signal` aborts. The work behind `result` goes on. It takes the same number
 * of microtasks with or without a signal, so callers resolve in call order.
 */
export function untilAborted<T>(result: Promise<T>, signal: AbortSignal | undefined, onAbort?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => {
      reject(signal?.reason)
      onAbort?.()
    }
    result.finally(() => signal?.removeEventListener('abort', abort)).then(resolve, reject)
    if (signal?.aborted) abort()
    else signal?.addEventListener('abort', abort)
  })
}
