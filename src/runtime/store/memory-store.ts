import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { decodeUtf8 } from '../../core/utf8.ts'
import { CACHE_BYTES_IN_MEMORY, ENTRY_OVERHEAD_BYTES, SWEEP_EVERY_MS, TURN_BYTES_IN_MEMORY } from './limits.ts'
import { createMemoryTurnStore } from './memory-turns.ts'
import { failOpen } from './outage.ts'
import type { Counters, KeyValueStore, Store } from './store.ts'

/** A store that lasts as long as this process. A full cache evicts entries, and turns that do not fit are refused. */
export function createMemoryStore({
  cacheBytes = CACHE_BYTES_IN_MEMORY,
  turnBytes = TURN_BYTES_IN_MEMORY,
} = {}): Store {
  return {
    kind: 'memory',
    cache: failOpen(createMemoryKeyValueStore(cacheBytes)),
    turns: createMemoryTurnStore(turnBytes),
    counters: createMemoryCounters(),
    async check() {},
    async close() {},
  }
}

/**
 * Evicts the least recently used entries, and refuses a value that is larger than the whole store. Values are kept as
 * UTF-8 outside V8's heap, where they would take up to twice the bytes, and the heap would grow in proportion to them.
 */
export function createMemoryKeyValueStore(maxBytes: number): KeyValueStore {
  const entries = new LRUCache<string, { bytes: Buffer; expires: number }>({ maxSize: maxBytes })

  function read(key: string): string | undefined {
    const entry = entries.get(key)
    if (entry && entry.expires > Date.now()) return decodeUtf8(entry.bytes)
    entries.delete(key)
    return undefined
  }

  return {
    get: async (key) => read(key),
    getMany: async (keys) => keys.map(read),
    async set(key, value, ttlSeconds) {
      const length = Buffer.byteLength(value)
      const size = key.length + length + ENTRY_OVERHEAD_BYTES
      if (size > maxBytes) {
        throw new DoornoteError(
          'request_too_large',
          `This turn takes ${size} bytes, and memory holds ${maxBytes} bytes of turns. Send a shorter conversation.`,
        )
      }
      // A small buffer from Node's pool would keep its whole slab alive.
      const bytes = Buffer.allocUnsafeSlow(length)
      bytes.write(value)
      entries.set(key, { bytes, expires: Date.now() + ttlSeconds * 1000 }, { size })
    },
    async delete(key) {
      entries.delete(key)
    },
  }
}

function createMemoryCounters(): Counters {
  const counters = new Map<string, { value: number; expires: number }>()
  let nextSweep = 0

  return {
    async add(changes) {
      const now = Date.now()
      if (now >= nextSweep) {
        nextSweep = now + SWEEP_EVERY_MS
        for (const [key, { expires }] of counters) if (expires <= now) counters.delete(key)
      }
      const changed: typeof counters = new Map()
      for (const change of changes) {
        let old = changed.get(change.key) ?? counters.get(change.key)
        if (!old || old.expires <= now) old = { value: 0, expires: now + change.ttlSeconds * 1000 }
        const value = old.value + change.amount
        if (change.cap !== undefined && value > change.cap) return change
        changed.set(change.key, { value, expires: old.expires })
      }
      for (const [key, counter] of changed) counters.set(key, counter)
      return undefined
    },
    async list(prefix) {
      const now = Date.now()
      const found = new Map<string, number>()
      for (const [key, { value, expires }] of counters) {
        if (expires > now && key.startsWith(prefix)) found.set(key, value)
      }
      return found
    },
  }
}
