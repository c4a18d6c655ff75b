import { ENTRY_OVERHEAD_BYTES, SWEEP_EVERY_MS } from './limits.ts'
import type { TurnStore } from './store.ts'

/** Never evicts: a response that was acknowledged stays. All owners together get `maxBytes`. */
export function createMemoryTurnStore(maxBytes: number): TurnStore {
  const entries = new Map<string, { value: string; expires: number; owner: string; bytes: number }>()
  const bytesByOwner = new Map<string, number>()
  let total = 0
  let nextSweep = 0

  function count(owner: string, bytes: number): void {
    total += bytes
    bytesByOwner.set(owner, (bytesByOwner.get(owner) ?? 0) + bytes)
  }

  function remove(key: string): void {
    const entry = entries.get(key)
    if (entry) count(entry.owner, -entry.bytes)
    entries.delete(key)
  }

  function read(key: string): string | undefined {
    const entry = entries.get(key)
    if (entry && entry.expires > Date.now()) return entry.value
    remove(key)
    return undefined
  }

  const conflicts = (key: string, expected: string | null | undefined) =>
    expected !== undefined && (read(key) ?? null) !== expected

  return {
    get: async (key) => read(key),
    getMany: async (keys) => keys.map(read),
    async set(key, value, ttlSeconds, { quota, expected } = {}) {
      if (Date.now() >= nextSweep) {
        nextSweep = Date.now() + SWEEP_EVERY_MS
        for (const each of entries.keys()) read(each)
      }
      if (conflicts(key, expected)) return 'conflict'
      const { owner = '', maxBytes: allowed = maxBytes } = quota ?? {}
      const bytes = 2 * (key.length + value.length) + ENTRY_OVERHEAD_BYTES
      const growth = bytes - (entries.get(key)?.bytes ?? 0)
      if (total + growth > maxBytes || (bytesByOwner.get(owner) ?? 0) + growth > allowed) return 'over_quota'
      remove(key)
      entries.set(key, { value, expires: Date.now() + ttlSeconds * 1000, owner, bytes })
      count(owner, bytes)
      return 'done'
    },
    async delete(key, { expected } = {}) {
      if (conflicts(key, expected)) return 'conflict'
      remove(key)
      return 'done'
    },
  }
}
