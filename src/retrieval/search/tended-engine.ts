import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { EngineOptions, SearchEngine, SearchResult } from './engine.ts'
import { EngineFailure, redact, unrecognised } from './engine-failure.ts'
import type { EngineSettings } from './engine-types.ts'
import type { EngineHealth } from './searcher.ts'

export const FIRST_REST_SECONDS = 30
export const LONGEST_REST_SECONDS = 300
export const KEYLESS_REST_SECONDS = 180
export const MAX_RETRY_AFTER_SECONDS = 86_400
/** A longer `Retry-After` is not waited for. */
export const MAX_WAIT_SECONDS = 5
/** Counted while the engine answers nobody; as long as others get through, a search keeps its place in line. */
export const MAX_RETRIES = 2
/** Requests sent exactly one interval apart can arrive closer than that. */
const PACE_MARGIN = 1.05

export interface Attempt {
  /** How long it may take, waits included. */
  milliseconds: number
  /** No other engine is ready, so a short `Retry-After` is worth waiting for. */
  patient: boolean
}

/** An engine with its pace, its deadline, its retries and its rests. */
export class TendedEngine {
  readonly #engine: SearchEngine
  readonly #settings: EngineSettings
  readonly #keyless: boolean
  readonly #now: () => Date
  #failure: EngineFailure | undefined
  #restingUntil = 0
  #rests = 0
  #answers = 0
  #nextSlot = 0

  constructor(engine: SearchEngine, settings: EngineSettings, keyless: boolean, now: () => Date) {
    this.#engine = engine
    this.#settings = settings
    this.#keyless = keyless
    this.#now = now
  }

  /** Why it rests, and for how much longer, if it does. */
  get rest(): EngineFailure | undefined {
    const seconds = this.#failure ? (this.#restingUntil - this.#now().getTime()) / 1000 : 0
    return this.#failure && seconds > 0
      ? new EngineFailure(this.#failure.message, this.#failure.kind, seconds)
      : undefined
  }

  /** Whether it asked to be left alone for longer than a search can wait. */
  get shut(): boolean {
    const { rest } = this
    return rest?.kind === 'limited' && !this.#waitsOut(rest)
  }

  health(): EngineHealth {
    const about = { name: this.#engine.name, type: this.#settings.type }
    if (!this.#failure) return { ...about, state: this.#answers > 0 ? 'ok' : 'untried' }
    const lastError = this.#failure.message
    if (!this.rest) return { ...about, state: 'failing', lastError }
    return { ...about, state: 'resting', lastError, restingUntil: new Date(this.#restingUntil).toISOString() }
  }

  /** Fails with an `EngineFailure`, or with the reason of `options.signal`. */
  async search(query: string, options: EngineOptions, { milliseconds, patient }: Attempt): Promise<SearchResult[]> {
    const deadline = performance.now() + Math.min(milliseconds, (this.#settings.timeout ?? Infinity) * 1000)
    for (let retries = 0, answers = this.#answers; ; retries++) {
      const wait = this.#takeSlot(deadline)
      if (wait > 0) await sleep(wait, undefined, { signal: options.signal })
      try {
        const results = await this.#callBefore(deadline, query, options)
        if (!Array.isArray(results)) throw unrecognised()
        this.#answers++
        this.#rests = 0
        // A call that left before the limit was met says nothing about the limit.
        if (this.rest?.kind !== 'limited' || this.shut) this.#failure = undefined
        return results
      } catch (error) {
        options.signal.throwIfAborted()
        const failure =
          error instanceof EngineFailure ? error : new EngineFailure(`failed: ${redact(messageOf(error), [query])}`)
        this.#note(failure)
        if (answers !== this.#answers) [retries, answers] = [0, this.#answers]
        if (!patient || retries >= MAX_RETRIES || !this.#waitsOut(failure)) throw failure
      }
    }
  }

  #waitsOut({ kind, retryAfterSeconds = Infinity }: EngineFailure): boolean {
    return kind === 'limited' && !this.#keyless && retryAfterSeconds <= MAX_WAIT_SECONDS
  }

  /** How many milliseconds to wait for this call's turn. */
  #takeSlot(deadline: number): number {
    const { rest } = this
    const now = performance.now()
    const limitedFor = rest && this.#waitsOut(rest) ? (rest.retryAfterSeconds ?? 0) * 1000 * PACE_MARGIN : 0
    const slot = Math.max(now + limitedFor, this.#nextSlot)
    if (slot >= deadline) {
      const cause = slot > now ? 'is rate limited, and its next turn is past the deadline' : 'was not reached in time'
      throw new EngineFailure(cause, 'query', (slot - now) / 1000)
    }
    const rate = this.#settings.requests_per_second
    if (rate) this.#nextSlot = slot + (1000 / rate) * PACE_MARGIN
    return slot - now
  }

  #callBefore(deadline: number, query: string, options: EngineOptions): Promise<SearchResult[]> {
    const ms = deadline - performance.now()
    const late = () => new EngineFailure(`timed out after ${Number((ms / 1000).toFixed(1))} s`)
    return withDeadline({ ms, signal: options.signal, late }, async (signal) =>
      this.#engine.search(query, { ...options, signal }),
    )
  }

  #note(failure: EngineFailure) {
    if (failure.kind === 'query') return
    // Calls that fail together are one failure.
    if (!this.rest && failure.retryAfterSeconds === undefined) this.#rests++
    const backOff = Math.min(FIRST_REST_SECONDS * 2 ** Math.max(0, this.#rests - 1), LONGEST_REST_SECONDS)
    const seconds = failure.retryAfterSeconds ?? (this.#keyless ? KEYLESS_REST_SECONDS : backOff)
    this.#failure = failure
    this.#restingUntil = this.#now().getTime() + Math.min(seconds, MAX_RETRY_AFTER_SECONDS) * 1000
  }
}
