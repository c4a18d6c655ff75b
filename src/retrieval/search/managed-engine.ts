import { createHash } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { Cooldown, type RetryPolicy, shouldRetry } from '../../runtime/retry-policy.ts'
import type { EngineOptions, SearchResult } from './engine.ts'
import { EngineFailure, redact, unrecognised } from './engine-failure.ts'
import { type EngineAdapter, type EngineSettings, engineType } from './engine-types.ts'
import type { EngineHealth } from './searcher.ts'

export const ENGINE_RETRY_POLICY: RetryPolicy = {
  maxRetries: 2,
  maxWaitSeconds: 5,
  maxCooldownSeconds: 86_400,
  cooldown: { firstSeconds: 30, maxSeconds: 300 },
}
/** Keyless services count requests by the hour or the day, so waiting does not help. */
export const KEYLESS_RETRY_POLICY: RetryPolicy = {
  ...ENGINE_RETRY_POLICY,
  maxRetries: 0,
  maxWaitSeconds: 0,
  cooldown: { firstSeconds: 180, maxSeconds: 180 },
}
/** Requests sent exactly one interval apart can arrive closer than that. */
const THROTTLE_MARGIN = 1.05

export interface Attempt {
  /** How long it may take, waits included. */
  milliseconds: number
  /** No other engine is ready, so a short `Retry-After` is worth waiting for. */
  mayRetry: boolean
}

export class ManagedEngine {
  readonly name: string
  /** The config entry that it came from. The services of a keyless chain share one. */
  readonly entry: Pick<EngineSettings, 'type' | 'name' | 'on_request_only'>
  readonly price: number
  readonly keyless: boolean
  readonly perCaller: boolean
  readonly maxSites: number | undefined
  /** Changes with whatever could change its results, as a cache outlives a config. */
  readonly cacheKey: string
  readonly cooldown: Cooldown
  readonly #adapter: EngineAdapter
  readonly #settings: EngineSettings
  readonly #policy: RetryPolicy
  readonly #now: () => Date
  readonly #closing = new AbortController()
  #failure: EngineFailure | undefined
  /** Why the last query failed, where that says nothing sure about the engine. */
  #queryError: string | undefined
  #lastAnsweredAt: Date | undefined
  #successes = 0
  #nextSlot = 0

  constructor(adapter: EngineAdapter, settings: EngineSettings, now: () => Date, entry = settings) {
    const { price = 0, keyless = false, perCaller = false, maxSites } = engineType(settings.type) ?? {}
    this.name = settings.name ?? settings.type
    this.entry = entry
    this.price = settings.price ?? price
    this.keyless = keyless
    this.perCaller = perCaller
    this.maxSites = maxSites
    this.cacheKey = createHash('sha256').update(JSON.stringify(settings)).digest('base64url').slice(0, 16)
    setMaxListeners(0, this.#closing.signal)
    this.#adapter = adapter
    this.#settings = settings
    this.#now = now
    this.#policy = keyless ? KEYLESS_RETRY_POLICY : ENGINE_RETRY_POLICY
    this.cooldown = new Cooldown(this.#policy, () => now().getTime())
  }

  get cooldownCause(): EngineFailure | undefined {
    const { state, secondsLeft } = this.cooldown
    return this.#failure && state !== 'ready' ? new EngineFailure(this.#failure.message, state, secondsLeft) : undefined
  }

  health(): EngineHealth {
    const about = {
      name: this.name,
      type: this.#settings.type,
      ...(this.#lastAnsweredAt && { lastAnsweredAt: this.#lastAnsweredAt.toISOString() }),
      ...(this.#queryError && { lastError: this.#queryError }),
    }
    if (!this.#failure) return { ...about, state: this.#successes > 0 ? 'ok' : 'untried' }
    const lastError = this.#failure.message
    if (this.cooldown.state === 'ready') return { ...about, state: 'failing', lastError }
    return { ...about, state: 'resting', lastError, restingUntil: new Date(this.cooldown.until).toISOString() }
  }

  /**
   * Fails with an `EngineFailure`. `options.signal` stops only a call that has not been sent. One that has runs to its
   * end, which alone shows whether to charge for it and whether the engine is healthy.
   */
  async search(query: string, options: EngineOptions, { milliseconds, mayRetry }: Attempt): Promise<SearchResult[]> {
    const deadline = performance.now() + Math.min(milliseconds, (this.#settings.timeout ?? Infinity) * 1000)
    for (let retries = 0, successes = this.#successes; ; retries++) {
      const wait = this.#reserveSlot(deadline)
      if (wait > 0) await sleep(wait, undefined, { signal: options.signal }).catch(() => {})
      if (options.signal.aborted) throw new EngineFailure('was not asked, as the client had left', 'query')
      try {
        return await this.#callBefore(deadline, query, options)
      } catch (error) {
        const failure = this.#recordFailure(error, query)
        // While other searches succeed, this one is only queueing behind them, so its retries start over.
        if (successes !== this.#successes) [retries, successes] = [0, this.#successes]
        const isLimited = failure.kind === 'limited'
        if (!mayRetry || !isLimited || !shouldRetry(this.#policy, retries, failure.retryAfterSeconds)) throw failure
      }
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new EngineFailure('was cut off, as Doornote is closing', 'query'))
    await this.#adapter.close?.()
  }

  #reserveSlot(deadline: number): number {
    const now = performance.now()
    const limitedFor = this.cooldown.isBlocked ? 0 : this.cooldown.waitSeconds * 1000 * THROTTLE_MARGIN
    const slot = Math.max(now + limitedFor, this.#nextSlot)
    if (slot >= deadline) {
      const cause = slot > now ? 'is rate limited, and its next turn is past the deadline' : 'was not reached in time'
      throw new EngineFailure(cause, 'query', (slot - now) / 1000)
    }
    const rate = this.#settings.requests_per_second
    if (rate) this.#nextSlot = slot + (1000 / rate) * THROTTLE_MARGIN
    return slot - now
  }

  async #callBefore(deadline: number, query: string, options: EngineOptions): Promise<SearchResult[]> {
    const ms = deadline - performance.now()
    const timeoutError = () => new EngineFailure(`timed out after ${Number((ms / 1000).toFixed(1))} s`)
    const results = await withDeadline({ ms, signal: this.#closing.signal, timeoutError }, async (signal) =>
      this.#adapter.search(query, { ...options, signal }),
    )
    if (!Array.isArray(results)) throw unrecognised()
    this.#successes++
    this.#lastAnsweredAt = this.#now()
    this.#queryError = undefined
    this.cooldown.reset()
    if (this.cooldown.state === 'ready') this.#failure = undefined
    return results
  }

  #recordFailure(error: unknown, query: string): EngineFailure {
    const failure =
      error instanceof EngineFailure ? error : new EngineFailure(`failed: ${redact(messageOf(error), [query])}`)
    if (failure.kind === 'query') {
      this.#queryError = failure.message
      return failure
    }
    this.#failure = failure
    this.cooldown.start(failure.kind, failure.retryAfterSeconds)
    return failure
  }
}
