export interface KeyValueStore {
  get(key: string): Promise<string | undefined>
  /** In the order of `keys`. */
  getMany(keys: readonly string[]): Promise<(string | undefined)[]>
  set(key: string, value: string, ttlSeconds: number): Promise<void>
  delete(key: string): Promise<void>
}

export interface CounterChange {
  key: string
  /** A whole number. It may be negative. */
  amount: number
  cap?: number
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
  readonly turns: KeyValueStore
  readonly counters: Counters
  /** Fails with `store_unavailable` when the store does not answer. */
  check(): Promise<void>
  close(): Promise<void>
}
