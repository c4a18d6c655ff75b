import { hash } from 'node:crypto'
import { TURN_BYTES_IN_MEMORY } from './limits.ts'
import { createMemoryShelf } from './memory-store.ts'
import { createSealer } from './seal.ts'
import type { Store } from './store.ts'

export { isSeal, SEAL_PREFIX } from './seal.ts'

export const KEEP_SECONDS = 30 * 24 * 3600

/** One owner's state between requests: sealed for the client to carry, or kept under an id. Values are JSON. */
export interface Keeper {
  seal(value: unknown): string
  /** Fails with `invalid_request` for a seal that was altered or is another owner's. */
  open(seal: string): unknown
  keep(id: string, value: unknown, ttlSeconds?: number): Promise<void>
  /** In the order of `ids`, with undefined for what is absent. */
  recall(ids: readonly string[]): Promise<unknown[]>
  forget(id: string): Promise<void>
}

/** With `store: false`, what is kept stays in this process's memory. */
export type Keepers = (owner: string, options?: { store?: boolean }) => Keeper

/** The first of `secrets` seals, and all of them open. */
export function createKeepers({ secrets, store }: { secrets: readonly string[]; store: Store }): Keepers {
  const sealer = createSealer(secrets)
  const local = createMemoryShelf(TURN_BYTES_IN_MEMORY)

  return (owner, options) => {
    const keyOf = (id: string) => hash('sha256', JSON.stringify([owner, id]), 'base64url')
    return {
      seal: (value) => sealer.seal(owner, value),
      open: (seal) => sealer.open(owner, seal),
      async keep(id, value, ttlSeconds = KEEP_SECONDS) {
        const key = keyOf(id)
        const json = JSON.stringify(value ?? null)
        if (options?.store === false) return local.set(key, json, ttlSeconds)
        await store.turns.set(key, json, ttlSeconds)
        await local.delete(key)
      },
      async recall(ids) {
        const keys = ids.map(keyOf)
        const near = await local.getMany(keys)
        const missing = keys.filter((_, index) => near[index] === undefined)
        const far = missing.length > 0 ? await store.turns.getMany(missing) : []
        let next = 0
        return near.map((text) => {
          const json = text ?? far[next++]
          return json === undefined ? undefined : JSON.parse(json)
        })
      },
      async forget(id) {
        const key = keyOf(id)
        await local.delete(key)
        await store.turns.delete(key)
      },
    }
  }
}
