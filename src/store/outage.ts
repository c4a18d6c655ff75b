import { DoornoteError } from '../conversation/error.ts'
import type { Shelf } from './store.ts'

export function storeUnavailable(name: string, reason: string, cause?: unknown): DoornoteError {
  return new DoornoteError(
    'store_unavailable',
    `The ${name} store is unavailable (${reason}). Keys with limits and stored turns need it. Try again shortly.`,
    { retryAfterSeconds: 1, cause },
  )
}

const nothing = () => undefined

/** A shelf that never fails, as a cache must not: work goes on without it. */
export function withMissesForFailures(shelf: Shelf): Shelf {
  return {
    get: (key) => shelf.get(key).catch(nothing),
    getMany: (keys) => shelf.getMany(keys).catch(() => keys.map(nothing)),
    set: (key, value, ttlSeconds) => shelf.set(key, value, ttlSeconds).catch(nothing),
    delete: (key) => shelf.delete(key).catch(nothing),
  }
}
