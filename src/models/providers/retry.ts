import { setTimeout as sleep } from 'node:timers/promises'
import { DoornoteError } from '../../core/error.ts'
import { isObject } from '../../core/json.ts'

/** A longer `Retry-After` is not waited for: the client gets it, and decides. */
export const MAX_RETRY_WAIT_SECONDS = 10
export const MAX_REST_MS = 300_000
/** A place that kept a request waiting in vain goes last for this long, so that not every request waits for it. */
export const SHUNNED_MS = 30_000
const FIRST_BACKOFF_MS = 200

/** Both are epoch milliseconds. */
export interface Restable {
  /** When its last `Retry-After` runs out. */
  notBefore: number
  shunnedUntil: number
}

export interface Attempts<Target, Result> {
  targets: readonly Target[]
  retries: number
  signal: AbortSignal
  /** Whether anything has gone to the client. From then on a failure is final. */
  hasBegun(): boolean
  attempt(target: Target): Promise<Result>
}

const mayPass = ({ code, status }: DoornoteError) =>
  code !== 'context_overflow' && (status === 408 || status === 429 || status >= 500)

const keptWaiting = ({ code, cause }: DoornoteError) =>
  code === 'timeout' || (isObject(cause) && cause.code === 'UND_ERR_CONNECT_TIMEOUT')

/**
 * Tries each target in order, then all of them again after a wait, as long as the failures are of a kind that may pass.
 * When none answers, the failure is that of the foremost target, which is the one that was asked for.
 */
export async function withRetries<Target extends Restable, Result>(
  attempts: Attempts<Target, Result>,
): Promise<Result> {
  const { retries, signal, hasBegun, attempt } = attempts
  const failures = new Map<Target, DoornoteError>()
  let left = attempts.targets
  for (let pass = 0; ; pass++) {
    for (const target of inOrderOfHope(left)) {
      try {
        return await attempt(target)
      } catch (error) {
        if (!(error instanceof DoornoteError) || hasBegun()) throw error
        // A stand-by that cannot express the request says nothing about the target that it stands by for.
        const unfit = error.code === 'invalid_request' && target !== attempts.targets[0]
        if (!unfit && !mayPass(error)) throw error
        failures.set(target, error)
        target.notBefore = Date.now() + Math.min((error.retryAfterSeconds ?? 0) * 1000, MAX_REST_MS)
        if (keptWaiting(error)) target.shunnedUntil = Date.now() + SHUNNED_MS
        if (unfit || keptWaiting(error) || error.code === 'invalid_config')
          left = left.filter((other) => other !== target)
      }
    }
    const wait = Math.min(...left.map(({ notBefore }) => notBefore)) - Date.now()
    if (pass >= retries || wait > MAX_RETRY_WAIT_SECONDS * 1000)
      throw attempts.targets.map((target) => failures.get(target)).find(Boolean)
    await sleep(Math.max(wait + 5, FIRST_BACKOFF_MS * 2 ** pass), undefined, { signal })
  }
}

/** Those that rest are left out, unless all do: one `Retry-After` must not shut a model off unasked. */
function inOrderOfHope<Target extends Restable>(targets: readonly Target[]): readonly Target[] {
  if (targets.length === 1) return targets
  const now = Date.now()
  const rested = targets.filter(({ notBefore }) => notBefore <= now)
  const isShunned = ({ shunnedUntil }: Target) => Number(shunnedUntil > now)
  return (rested.length > 0 ? rested : targets).toSorted((a, b) => isShunned(a) - isShunned(b))
}
