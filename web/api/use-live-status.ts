import { useEffect, useState } from 'preact/hooks'
import type { Api } from './client.ts'
import type { Status } from './types.ts'

const REFRESH_MS = 10_000

/** The status, kept fresh so that a new collection appears. Where a refresh fails, the last one stays. */
export function useLiveStatus(api: Api, first: Status) {
  const [status, setStatus] = useState(first)
  function refresh() {
    if (!document.hidden) api.get<Status>('/status', AbortSignal.timeout(REFRESH_MS)).then(setStatus, () => {})
  }
  useEffect(() => {
    addEventListener('focus', refresh)
    // Polling would use up the requests of a key that has a rate limit.
    const timer = first.key.limits.requests_per_minute === undefined ? setInterval(refresh, REFRESH_MS) : undefined
    return () => {
      removeEventListener('focus', refresh)
      clearInterval(timer)
    }
  }, [api])
  return [status, refresh] as const
}
