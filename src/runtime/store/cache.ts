import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { parseObject } from '../../core/json.ts'
import { createSingleFlight, type Load } from '../single-flight.ts'
import { untilAborted } from '../until-aborted.ts'
import { copyJson, sizeOfJson } from './json-value.ts'
import { CACHE_BYTES_IN_MEMORY, MAX_SHARED_VALUE_BYTES, UNSHARED_CACHE_BYTES } from './limits.ts'
import { createMemoryKeyValueStore } from './memory-store.ts'
import type { Store } from './store.ts'

export interface CacheRequest<T> {
  /** It may hold queries and URLs: only its hash reaches the store. */
  key: string
  /** 0 turns caching off, and single-flight too. */
  ttlSeconds: number
  /** An older entry counts as a miss. */
  maxAgeSeconds?: number
  /** With `false`, the entry is kept in this process's memory only. */
  store?: boolean
  signal?: AbortSignal
  keep?: (value: T) => boolean
  /** The load gives a whole value even after its signal has aborted, so that value is cached too. */
  outlastsAbort?: boolean
}

export type Cache = ReturnType<typeof createCache>

export interface CacheStats {
  hits: number
  misses: number
}

interface Entry {
  at: number
  value: unknown
}

/** A failure caused by the API key that started the load. Callers who joined it should try their own load. */
function isCallerSpecific(error: unknown): boolean {
  return error instanceof DoornoteError && (error.code === 'budget_exceeded' || error.code === 'store_unavailable')
}

export function createCache(store: Store, stats: CacheStats = { hits: 0, misses: 0 }) {
  const large = new LRUCache<string, Entry>({ maxSize: CACHE_BYTES_IN_MEMORY })
  const unshared = createMemoryKeyValueStore(UNSHARED_CACHE_BYTES)
  const singleFlight = createSingleFlight()

  async function read(key: string, maxAgeSeconds: number): Promise<Entry | undefined> {
    const oldest = Date.now() - maxAgeSeconds * 1000
    const whole = large.get(key)
    if (whole && whole.at > oldest) return copyJson(whole)
    for (const place of [unshared, store.cache]) {
      const text = await place.get(key)
      const entry = text === undefined ? undefined : parseObject(text)
      if (typeof entry?.at === 'number' && entry.at > oldest) return { at: entry.at, value: entry.value }
    }
    return undefined
  }

  function write(key: string, value: unknown, ttlSeconds: number, shared: boolean): void {
    const entry = { at: Date.now(), value }
    const size = sizeOfJson(entry)
    large.delete(key)
    void unshared.delete(key)
    if (size > MAX_SHARED_VALUE_BYTES) large.set(key, copyJson(entry), { size, ttl: Math.ceil(ttlSeconds * 1000) })
    else void (shared ? store.cache : unshared).set(key, JSON.stringify(entry), ttlSeconds)
  }

  function hit<T>(value: unknown): { value: T; cached: true } {
    stats.hits++
    return { value: value as T, cached: true }
  }

  return {
    /** The cached value, else the one that a load in flight gives, else what `load` gives. Each caller gets its own copy. */
    async through<T>(request: CacheRequest<T>, load: Load<T>): Promise<{ value: T; cached: boolean }> {
      const { ttlSeconds, maxAgeSeconds = ttlSeconds, signal, keep } = request
      signal?.throwIfAborted()
      if (ttlSeconds <= 0) return { value: await load(signal ?? new AbortController().signal), cached: false }

      const key = hash('sha256', request.key, 'base64url')
      const entry = await untilAborted(read(key, Math.min(maxAgeSeconds, ttlSeconds)), signal)
      signal?.throwIfAborted()
      if (entry) return hit<T>(entry.value)

      try {
        const joined = singleFlight.join(key, signal)
        if (joined) return hit<T>(await joined)
      } catch (error) {
        if (!isCallerSpecific(error)) throw error
        signal?.throwIfAborted()
      }

      stats.misses++
      const value = await singleFlight.start(key, signal, async (loadSignal) => {
        const loaded = await load(loadSignal)
        // An aborted load may return a partial value.
        const isWhole = request.outlastsAbort || !loadSignal.aborted
        if (isWhole && (keep?.(loaded) ?? true)) write(key, loaded, ttlSeconds, request.store ?? true)
        return loaded
      })
      return { value, cached: false }
    },
    stats: () => ({ ...stats }),
  }
}
