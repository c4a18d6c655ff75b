import { copyJson } from './json-value.ts'
import { untilAborted } from './until-aborted.ts'

export type Load<T> = (signal: AbortSignal) => Promise<T>

/** Loads in flight, by key. A waiter leaves on its own signal, and a load is aborted when its last waiter has left. */
export interface Flights {
  start<T>(key: string, signal: AbortSignal | undefined, load: Load<T>): Promise<T>
  /** A copy of what the key's load gives. Undefined where there is no such load. */
  join(key: string, signal: AbortSignal | undefined): Promise<unknown> | undefined
}

interface Flight<T> {
  result: Promise<T>
  controller: AbortController
  waiters: number
}

export function createFlights(): Flights {
  const flights = new Map<string, Flight<unknown>>()

  function end(key: string, flight: Flight<unknown>): void {
    if (flights.get(key) === flight) flights.delete(key)
  }

  function wait<T>(key: string, flight: Flight<T>, signal: AbortSignal | undefined, result: Promise<T>): Promise<T> {
    flight.waiters++
    return untilAborted(result, signal, () => {
      if (--flight.waiters > 0) return
      end(key, flight)
      flight.controller.abort(signal?.reason)
    })
  }

  return {
    start(key, signal, load) {
      const controller = new AbortController()
      const flight = { result: load(controller.signal), controller, waiters: 0 }
      flights.set(key, flight)
      // The starter hears a step later than the joiners, so they take their copies before it can change the value.
      const result = flight.result.finally(() => end(key, flight))
      return wait(key, flight, signal, result)
    },
    join(key, signal) {
      const flight = flights.get(key)
      return flight && wait(key, flight, signal, flight.result.then(copyJson))
    },
  }
}
