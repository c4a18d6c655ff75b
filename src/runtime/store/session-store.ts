import { hash } from 'node:crypto'
import { DoornoteError } from '../../core/error.ts'
import { createBacklog } from './backlog.ts'
import { TURN_BYTES_IN_MEMORY } from './limits.ts'
import { createMemoryKeyValueStore } from './memory-store.ts'
import { createSealer } from './seal.ts'
import type { Store } from './store.ts'

export { isSeal, SEAL_PREFIX } from './seal.ts'

export const KEEP_SECONDS = 30 * 24 * 3600

/** One owner's state between requests: sealed for the client to carry, or kept under an id. Values are JSON. */
export interface SessionStore {
  seal(value: unknown): string
  /** Fails with `invalid_request` for a seal that was altered or is another owner's. */
  open(seal: string): unknown
  /** While the store is down it keeps in this process's memory until it is back, so that a finished answer is not lost. */
  set(id: string, value: unknown, ttlSeconds?: number): Promise<void>
  /**
   * In the order of `ids`, with undefined for what is absent. `optional` says that the turn can go on without them, so
   * that a store that is down only misses.
   */
  getMany(ids: readonly string[], options?: { optional?: boolean }): Promise<unknown[]>
  delete(id: string): Promise<void>
}

/** With `store: false`, what is kept stays in this process's memory. */
export type SessionStores = (owner: string, options?: { store?: boolean }) => SessionStore

function despiteOutage(error: unknown): undefined {
  if (!(error instanceof DoornoteError) || error.code !== 'store_unavailable') throw error
}

/** The first of `secrets` seals, and all of them open. */
export function createSessionStores({ secrets, store }: { secrets: readonly string[]; store: Store }): SessionStores {
  const sealer = createSealer(secrets)
  const local = createMemoryKeyValueStore(TURN_BYTES_IN_MEMORY)
  const backlog = createBacklog(local, store.turns)

  return (owner, options) => {
    const keyOf = (id: string) => hash('sha256', JSON.stringify([owner, id]), 'base64url')
    return {
      seal: (value) => sealer.seal(owner, value),
      open: (seal) => sealer.open(owner, seal),
      async set(id, value, ttlSeconds = KEEP_SECONDS) {
        const key = keyOf(id)
        const json = JSON.stringify(value ?? null)
        backlog.drop(key)
        const stored =
          options?.store !== false && (await store.turns.set(key, json, ttlSeconds).then(() => true, despiteOutage))
        await (stored ? local.delete(key) : local.set(key, json, ttlSeconds))
        if (!stored && options?.store !== false) backlog.add(key, ttlSeconds)
      },
      async getMany(ids, { optional } = {}) {
        const keys = ids.map(keyOf)
        const near = await local.getMany(keys)
        const missing = keys.filter((_, index) => near[index] === undefined)
        const asking = missing.length > 0 ? store.turns.getMany(missing) : undefined
        const far = (await (optional ? asking?.catch(despiteOutage) : asking)) ?? []
        let next = 0
        return near.map((text) => {
          const json = text ?? far[next++]
          return json === undefined ? undefined : JSON.parse(json)
        })
      },
      async delete(id) {
        const key = keyOf(id)
        backlog.drop(key)
        await local.delete(key)
        await store.turns.delete(key)
      },
    }
  }
}
