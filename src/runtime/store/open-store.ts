import { DoornoteError } from '../../core/error.ts'
import { createMemoryStore } from './memory-store.ts'
import { type MonitoredStore, monitorStore } from './monitor-store.ts'
import { REPLICATED_SCHEME } from './redis-location.ts'
import type { Store } from './store.ts'

/** `location` is `memory`, a Redis URL, or the path of an SQLite file. */
export async function openStore(location: string): Promise<MonitoredStore> {
  return monitorStore(await openAt(location))
}

async function openAt(location: string): Promise<Store> {
  const trimmed = location.trim()
  if (trimmed === 'memory' || trimmed === ':memory:') return createMemoryStore()
  if (/^(redis|valkey)s?:\/\//i.test(trimmed) || REPLICATED_SCHEME.test(trimmed))
    return (await import('./redis-store.ts')).openRedisStore(trimmed)
  // A mistyped URL must not be read as a file name: each node would get its own store, and count caps separately.
  if (trimmed === '' || /:\/\/|^["']|^(redis|valkey)s?(\+\w+)?:|^[^/\\]+:\d+(\/\d+)?$/i.test(trimmed)) {
    throw new DoornoteError(
      'invalid_config',
      'store must be "memory", a URL such as redis://localhost:6379, or the path of an SQLite file, with no quotes in it.',
    )
  }
  return (await import('./sqlite-store.ts')).openSqliteStore(trimmed)
}
