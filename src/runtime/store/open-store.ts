import { DoornoteError } from '../../core/error.ts'
import { createMemoryStore } from './memory-store.ts'
import type { Store } from './store.ts'

/** `location` is `memory`, a `redis://` or `rediss://` URL, or the path of an SQLite file. */
export async function openStore(location: string): Promise<Store> {
  const place = location.trim()
  if (place === 'memory' || place === ':memory:') return createMemoryStore()
  if (/^(redis|valkey)s?:\/\//i.test(place)) return (await import('./redis-store.ts')).openRedisStore(place)
  // Taken for a file name, a mistyped address would give each node a store of its own, and every cap with it.
  if (place === '' || /:\/\/|^["']|^(redis|valkey)s?:|^[^/\\]+:\d+(\/\d+)?$/i.test(place)) {
    throw new DoornoteError(
      'invalid_config',
      'store must be "memory", a URL such as redis://localhost:6379, or the path of an SQLite file, with no quotes in it.',
    )
  }
  return (await import('./sqlite-store.ts')).openSqliteStore(place)
}
