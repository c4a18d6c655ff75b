import { LRUCache } from 'lru-cache'
import type { KeyValueStore } from './store.ts'

export const WRITE_BACK_EVERY_MS = 1000
/** More than the number of turns that fit in memory. */
const MAX_PENDING = 200_000

/** After an outage, moves the turns buffered in `local` to `remote`, which frees memory and lets them survive a restart. */
export function createWriteBackQueue(local: KeyValueStore, remote: KeyValueStore) {
  let pending: LRUCache<string, { expires: number }> | undefined
  const tryLater = () => setTimeout(writeBack, WRITE_BACK_EVERY_MS).unref()

  async function writeBack() {
    try {
      for (const [key, entry] of [...(pending?.entries() ?? [])]) {
        const isCurrent = () => pending?.peek(key) === entry
        const json = await local.get(key)
        if (json !== undefined && isCurrent()) await remote.set(key, json, (entry.expires - Date.now()) / 1000)
        if (!isCurrent()) continue
        pending?.delete(key)
        await local.delete(key)
      }
    } catch {
      // The store is still down.
    }
    if (pending?.size === 0) pending = undefined
    else tryLater()
  }

  return {
    add(key: string, ttlSeconds: number): void {
      if (!pending) tryLater()
      pending ??= new LRUCache({ maxSize: MAX_PENDING, sizeCalculation: () => 1 })
      pending.set(key, { expires: Date.now() + ttlSeconds * 1000 })
    },
    /** Call before writing or deleting the key, so that a queued older value cannot overwrite the change. */
    drop(key: string): void {
      pending?.delete(key)
    },
  }
}
