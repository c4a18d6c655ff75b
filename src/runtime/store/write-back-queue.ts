import { LRUCache } from 'lru-cache'
import type { KeyValueStore, Quota, TurnStore } from './store.ts'

export const WRITE_BACK_EVERY_MS = 1000
/** More than the number of turns that fit in memory. */
const MAX_PENDING = 200_000

/** After an outage, moves the turns buffered in `local` to `remote`, which frees memory and lets them survive a restart. */
export function createWriteBackQueue(local: KeyValueStore, remote: TurnStore) {
  let pending: LRUCache<string, { expires: number; quota: Quota }> | undefined
  const tryLater = () => setTimeout(writeBack, WRITE_BACK_EVERY_MS).unref()

  async function writeBack() {
    try {
      for (const [key, entry] of [...(pending?.entries() ?? [])]) {
        const isCurrent = () => pending?.peek(key) === entry
        const json = await local.get(key)
        const ttlSeconds = (entry.expires - Date.now()) / 1000
        const outcome =
          json !== undefined && isCurrent() && (await remote.set(key, json, ttlSeconds, { quota: entry.quota }))
        if (!isCurrent()) continue
        pending?.delete(key)
        if (outcome !== 'over_quota') await local.delete(key)
      }
    } catch {
      // The store is still down.
    }
    if (pending?.size === 0) pending = undefined
    else tryLater()
  }

  return {
    add(key: string, ttlSeconds: number, quota: Quota): void {
      if (!pending) tryLater()
      pending ??= new LRUCache({ maxSize: MAX_PENDING, sizeCalculation: () => 1 })
      pending.set(key, { expires: Date.now() + ttlSeconds * 1000, quota })
    },
    /** Call before writing or deleting the key, so that a queued older value cannot overwrite the change. */
    drop(key: string): void {
      pending?.delete(key)
    },
  }
}
