import { useEffect, useRef, useState } from 'preact/hooks'
import { asFailure, type Failure } from './client.ts'

export interface RequestState<Reply> {
  busy?: boolean
  reply?: Reply
  milliseconds?: number
  failure?: Failure
}

/** The latest of a view's requests. A new one cancels the last, whose reply stays in view until it is replaced. */
export function useRequest<Reply>() {
  const [state, setState] = useState<RequestState<Reply>>({})
  const running = useRef<AbortController | undefined>(undefined)
  useEffect(() => () => running.current?.abort(), [])

  async function start(request: (signal: AbortSignal) => Promise<Reply>) {
    running.current?.abort()
    running.current = new AbortController()
    const { signal } = running.current
    const startedAt = performance.now()
    setState((last) => ({ ...last, failure: undefined, busy: true }))
    const outcome = await request(signal).then(
      (reply) => ({ reply, milliseconds: performance.now() - startedAt }),
      (error) => ({ failure: asFailure(error) }),
    )
    if (!signal.aborted) setState(outcome)
  }
  return [state, start] as const
}
