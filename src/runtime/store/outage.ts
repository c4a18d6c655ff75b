import { DoornoteError } from '../../core/error.ts'
import type { KeyValueStore } from './store.ts'

export function storeUnavailable(name: string, reason: string, cause?: unknown): DoornoteError {
  return new DoornoteError(
    'store_unavailable',
    `The ${name} store is unavailable (${reason}). Keys with limits and stored turns need it. Try again shortly.`,
    { retryAfterSeconds: 1, cause },
  )
}

const nothing = () => undefined

/** Turns store errors into cache misses, so that requests go on without the cache. */
export function failOpen(values: KeyValueStore): KeyValueStore {
  return {
    get: (key) => values.get(key).catch(nothing),
    getMany: (keys) => values.getMany(keys).catch(() => keys.map(nothing)),
    set: (key, value, ttlSeconds) => values.set(key, value, ttlSeconds).catch(nothing),
    delete: (key) => values.delete(key).catch(nothing),
  }
}
