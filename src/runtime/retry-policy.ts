export interface Backoff {
  firstSeconds: number
  maxSeconds: number
}

/** When a model's deployment or a search engine is called again after a failure. */
export interface RetryPolicy {
  maxRetries: number
  /** A longer `Retry-After` is not waited for. */
  maxWaitSeconds: number
  /** A longer `Retry-After` is shortened to this. */
  maxCooldownSeconds: number
  /** The cooldown after a failure without a `Retry-After`. */
  cooldown: Backoff
}

export const backoffSeconds = ({ firstSeconds, maxSeconds }: Backoff, earlierFailures: number) =>
  Math.min(firstSeconds * 2 ** earlierFailures, maxSeconds)

export const shouldRetry = (policy: RetryPolicy, retries: number, waitSeconds = Infinity) =>
  retries < policy.maxRetries && waitSeconds <= policy.maxWaitSeconds

/** `down`: it failed, so others are tried before it. `limited`: it asked not to be called for a time. */
export type CooldownKind = 'down' | 'limited'

export class Cooldown {
  /** In epoch milliseconds. */
  until = 0
  #kind: CooldownKind = 'down'
  #failures = 0
  readonly #policy: RetryPolicy
  readonly #now: () => number

  constructor(policy: RetryPolicy, now = () => Date.now()) {
    this.#policy = policy
    this.#now = now
  }

  get secondsLeft(): number {
    return Math.max(0, this.until - this.#now()) / 1000
  }

  get state(): CooldownKind | 'ready' {
    return this.secondsLeft > 0 ? this.#kind : 'ready'
  }

  /** How long its rate limit still lasts. */
  get waitSeconds(): number {
    return this.#kind === 'limited' ? this.secondsLeft : 0
  }

  get isBlocked(): boolean {
    return this.waitSeconds > this.#policy.maxWaitSeconds
  }

  start(kind: CooldownKind, retryAfterSeconds?: number): void {
    // Concurrent calls that fail together count as one failure.
    if (this.state === 'ready' && retryAfterSeconds === undefined) this.#failures++
    const seconds = retryAfterSeconds ?? backoffSeconds(this.#policy.cooldown, Math.max(0, this.#failures - 1))
    this.#kind = kind
    this.until = this.#now() + Math.min(seconds, this.#policy.maxCooldownSeconds) * 1000
  }

  /** Ends the cooldown after a success. A short rate limit stays: the call may have been sent before it began. */
  reset(): void {
    this.#failures = 0
    if (this.state !== 'limited' || this.isBlocked) this.until = 0
  }
}

/** The candidates by cooldown state, each group in the given order. A lone candidate is always ready. */
export function groupByHealth<Candidate extends { cooldown: Cooldown }>(candidates: readonly Candidate[]) {
  const groups: Record<Cooldown['state'], Candidate[]> = { ready: [], down: [], limited: [] }
  for (const candidate of candidates) groups[candidates.length > 1 ? candidate.cooldown.state : 'ready'].push(candidate)
  return groups
}
