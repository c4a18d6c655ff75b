const FINISHED = new Error('the work has finished')

interface Deadline {
  ms: number
  signal: AbortSignal | undefined
  timeoutError: () => Error
  /** Asked with the work's signal whenever the time is up. True gives the work as long again. */
  isExtended?: (signal: AbortSignal) => boolean
}

/**
 * Gives `work` a signal that aborts with `signal`, or with `timeoutError()` after `ms`. The result does not wait for
 * work that ignores it. The signal also aborts at the end, which closes whatever the work left open.
 */
export function withDeadline<T>(
  { ms, signal, timeoutError, isExtended }: Deadline,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const controller = new AbortController()
    const end = (reason: unknown) => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', onAbort)
      reject(reason)
      controller.abort(reason)
    }
    const onAbort = () => end(signal?.reason)
    const timer = setTimeout(() => (isExtended?.(controller.signal) ? timer.refresh() : end(timeoutError())), ms)
    signal?.addEventListener('abort', onAbort)
    work(controller.signal).then((value) => {
      resolve(value)
      end(FINISHED)
    }, end)
  })
}
