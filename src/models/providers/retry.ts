import { setTimeout as sleep } from 'node:timers/promises'
import { DoornoteError } from '../../core/error.ts'
import { isObject } from '../../core/json.ts'
import { type Backoff, backoffSeconds, groupByHealth, shouldRetry } from '../../runtime/retry-policy.ts'
import { MODEL_RETRY_POLICY, type Target } from './target.ts'

const BETWEEN_RETRIES: Backoff = { firstSeconds: 0.2, maxSeconds: Infinity }

export interface RetryOptions<Result> {
  targets: readonly Target[]
  retries: number
  signal: AbortSignal
  /** Whether anything has gone to the client. From then on a failure is final. */
  hasBegun(): boolean
  attempt(target: Target): Promise<Result>
}

const isTransient = ({ code, status }: DoornoteError) =>
  code !== 'context_overflow' && (status === 408 || status === 429 || status >= 500)

const isTimeout = ({ code, cause }: DoornoteError) =>
  code === 'timeout' || (isObject(cause) && cause.code === 'UND_ERR_CONNECT_TIMEOUT')

/**
 * Tries each target in order, then all of them again after a wait, as long as the failures are transient. When none
 * answers, it fails with the error of the first target, which is the one that the client asked for.
 */
export async function withRetries<Result>(options: RetryOptions<Result>): Promise<Result> {
  const { targets, signal, hasBegun, attempt } = options
  const failures = new Map<Target, DoornoteError>()
  const left = new Set(targets)

  function recordFailure(target: Target, error: unknown) {
    if (!(error instanceof DoornoteError) || hasBegun()) throw error
    // A fallback that cannot express the request is skipped: the request may still be valid for the other targets.
    const isUnsuitable = error.code === 'invalid_request' && target !== targets[0]
    if (!isUnsuitable && !isTransient(error)) throw error
    failures.set(target, error)
    if (isTimeout(error)) target.cooldown.start('down')
    // A failure without a `Retry-After` starts no cooldown, and shows that an earlier rate limit is over.
    else if (error.retryAfterSeconds || target.cooldown.state === 'limited') {
      target.cooldown.start('limited', error.retryAfterSeconds ?? 0)
    }
    if (isUnsuitable || isTimeout(error) || error.code === 'invalid_config') left.delete(target)
  }

  for (let retries = 0; ; retries++) {
    const { ready, down, limited } = groupByHealth([...left])
    // When all are rate limited they are tried anyway, so that one `Retry-After` cannot turn a model off.
    for (const target of limited.length < left.size ? [...ready, ...down] : limited) {
      try {
        return await attempt(target)
      } catch (error) {
        recordFailure(target, error)
      }
    }
    const wait = Math.min(...[...left].map(({ cooldown }) => cooldown.waitSeconds))
    if (!shouldRetry({ ...MODEL_RETRY_POLICY, maxRetries: options.retries }, retries, wait)) {
      throw targets.map((target) => failures.get(target)).find(Boolean)
    }
    await sleep(Math.max(wait * 1000 + 5, backoffSeconds(BETWEEN_RETRIES, retries) * 1000), undefined, { signal })
  }
}
