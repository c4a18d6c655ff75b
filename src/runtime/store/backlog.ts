import { LRUCache } from 'lru-cache'
import type { KeyValueStore } from './store.ts'

export const WRITE_BACK_EVERY_MS = 1000
/** More than fit in memory as turns. */
const MAX_WAITING = 200_000

/** Moves the turns that an outage left in `local` to `remote` once it is back. Then they free memory, and outlast the node. */
export function createBacklog(local: KeyValueStore, remote: KeyValueStore) {
  let waiting: LRUCache<string, { expires: number }> | undefined
  const tryLater = () => setTimeout(writeBack, WRITE_BACK_EVERY_MS).unref()

  async function writeBack() {
    try {
      for (const [key, entry] of [...(waiting?.entries() ?? [])]) {
        const isCurrent = () => waiting?.peek(key) === entry
        const json = await local.get(key)
        if (json !== undefined && isCurrent()) await remote.set(key, json, (entry.expires - Date.now()) / 1000)
        if (!isCurrent()) continue
        waiting?.delete(key)
        await local.delete(key)
      }
    } catch {
      // The store is still down.
    }
    if (waiting?.size === 0) waiting = undefined
    else tryLater()
  }

  return {
    add(key: string, ttlSeconds: number): void {
      if (!waiting) tryLater()
      waiting ??= new LRUCache({ maxSize: MAX_WAITING, sizeCalculation: () => 1 })
      waiting.set(key, { expires: Date.now() + ttlSeconds * 1000 })
    },
    /** To be called before the key is written or deleted, which an older value must not undo. */
    drop(key: string): void {
      waiting?.delete(key)
    },
  }
}
