import { copyJson } from './store/json-value.ts'
import { untilAborted } from './until-aborted.ts'

export type Load<T> = (signal: AbortSignal) => Promise<T>

interface Call<T> {
  result: Promise<T>
  controller: AbortController
  waiters: number
}

/** Loads in flight, by key. A waiter leaves on its own signal, and a load is aborted when its last waiter has left. */
export function createSingleFlight() {
  const calls = new Map<string, Call<unknown>>()

  function end(key: string, call: Call<unknown>): void {
    if (calls.get(key) === call) calls.delete(key)
  }

  function wait<T>(key: string, call: Call<T>, signal: AbortSignal | undefined, result: Promise<T>): Promise<T> {
    call.waiters++
    return untilAborted(result, signal, () => {
      if (--call.waiters > 0) return
      end(key, call)
      call.controller.abort(signal?.reason)
    })
  }

  return {
    start<T>(key: string, signal: AbortSignal | undefined, load: Load<T>): Promise<T> {
      const controller = new AbortController()
      const call = { result: load(controller.signal), controller, waiters: 0 }
      calls.set(key, call)
      // The first caller resolves one microtask after those who joined, so they copy the value before it can mutate it.
      const result = call.result.finally(() => end(key, call))
      return wait(key, call, signal, result)
    },
    /** A copy of what the key's load gives. Undefined where there is no such load. */
    join(key: string, signal: AbortSignal | undefined): Promise<unknown> | undefined {
      const call = calls.get(key)
      return call && wait(key, call, signal, call.result.then(copyJson))
    },
  }
}
