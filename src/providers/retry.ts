import { setTimeout as sleep } from 'node:timers/promises'
import { DoornoteError } from '../conversation/error.ts'

/** A longer `Retry-After` is not waited for: the client gets it, and decides. */
export const MAX_RETRY_WAIT_SECONDS = 10
const FIRST_BACKOFF_MS = 200
const MAX_REST_MS = 300_000

export interface Restable {
  /** When its last `Retry-After` runs out, in epoch milliseconds. */
  notBefore: number
}

export interface Attempts<Target, Result> {
  targets: readonly Target[]
  retries: number
  signal: AbortSignal
  /** Whether anything has gone to the client. From then on a failure is final. */
  hasBegun(): boolean
  attempt(target: Target): Promise<Result>
}

function mayPass(error: unknown): error is DoornoteError {
  if (!(error instanceof DoornoteError) || error.code === 'context_overflow' || error.code === 'invalid_config')
    return false
  return error.status === 408 || error.status === 429 || error.status >= 500
}

/** Tries each target in order, then all of them again after a wait, as long as the failures are of a kind that may pass. */
export async function withRetries<Target extends Restable, Result>(
  attempts: Attempts<Target, Result>,
): Promise<Result> {
  const { retries, signal, hasBegun, attempt } = attempts
  let targets = attempts.targets
  for (let pass = 0; ; pass++) {
    const now = Date.now()
    const rested = targets.filter(({ notBefore }) => notBefore <= now)
    let failure: DoornoteError | undefined
    for (const target of rested.length > 0 ? rested : targets) {
      try {
        return await attempt(target)
      } catch (error) {
        if (!mayPass(error) || hasBegun()) throw error
        failure = error
        target.notBefore = Date.now() + Math.min((error.retryAfterSeconds ?? 0) * 1000, MAX_REST_MS)
        // It has had its whole timeout once, and is not given it again.
        if (error.code === 'timeout') targets = targets.filter((other) => other !== target)
      }
    }
    const wait = Math.min(...targets.map(({ notBefore }) => notBefore)) - Date.now()
    if (pass >= retries || wait > MAX_RETRY_WAIT_SECONDS * 1000) throw failure
    await sleep(Math.max(wait + 5, FIRST_BACKOFF_MS * 2 ** pass), undefined, { signal })
  }
}
