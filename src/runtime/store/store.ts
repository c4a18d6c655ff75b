export interface KeyValueStore {
  get(key: string): Promise<string | undefined>
  /** In the order of `keys`. */
  getMany(keys: readonly string[]): Promise<(string | undefined)[]>
  set(key: string, value: string, ttlSeconds: number): Promise<void>
  delete(key: string): Promise<void>
}

/** How much the turns of one API key may take. */
export interface Quota {
  owner: string
  maxBytes: number
}

export interface WriteConditions {
  quota?: Quota
  /** Compare-and-swap: the value that the key must have now, or null if it must have none. */
  expected?: string | null
}

/** Nothing was changed unless it is `done`. */
export type WriteOutcome = 'done' | 'over_quota' | 'conflict'

/** Strings by key. Each stays until it expires or is deleted. */
export interface TurnStore extends Pick<KeyValueStore, 'get' | 'getMany'> {
  set(key: string, value: string, ttlSeconds: number, conditions?: WriteConditions): Promise<WriteOutcome>
  delete(key: string, conditions?: WriteConditions): Promise<WriteOutcome>
}

export interface CheckOptions {
  /** The size of the test write. */
  bytes?: number
  /** Reads the whole file, however large, to look for damage. */
  thorough?: boolean
}

export interface CounterChange {
  key: string
  /** A whole number. It may be negative. */
  amount: number
  cap?: number
  /** The cap may be passed by what a failover loses, which saves waiting for replicas. */
  bestEffort?: true
  /** Counted from the counter's first change. */
  ttlSeconds: number
}

export interface Counters {
  /** Makes all the changes or none. Resolves to the change whose cap would be passed, if there is one. */
  add(changes: readonly CounterChange[]): Promise<CounterChange | undefined>
  list(prefix: string): Promise<Map<string, number>>
}

/** When the store is down, `turns` and `counters` fail with `store_unavailable`, and `cache` only misses. */
export interface Store {
  readonly kind: 'memory' | 'sqlite' | 'redis'
  /** Bounded in size: an entry may be evicted before it expires. */
  readonly cache: KeyValueStore
  readonly turns: TurnStore
  readonly counters: Counters
  /** Fails with `store_unavailable` when the store does not answer, cannot be written or is damaged. */
  check(options?: CheckOptions): Promise<void>
  close(): Promise<void>
}
