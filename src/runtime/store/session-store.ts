import { hash } from 'node:crypto'
import { DoornoteError } from '../../core/error.ts'
import { TURN_BYTES_IN_MEMORY } from './limits.ts'
import { createMemoryKeyValueStore } from './memory-store.ts'
import { createSealer } from './seal.ts'
import type { Store } from './store.ts'
import { createWriteBackQueue } from './write-back-queue.ts'

export { isSeal, SEAL_PREFIX } from './seal.ts'

export const SESSION_TTL_SECONDS = 30 * 24 * 3600

/** One owner's state between requests: sealed (encrypted) for the client to send back, or stored by id. Values are JSON. */
export interface SessionStore {
  seal(value: unknown): string
  /** Fails with `invalid_request` for a seal that was altered or is another owner's. */
  open(seal: string): unknown
  /** During a store outage the value is buffered in memory and written later, so a finished answer is not lost. */
  set(id: string, value: unknown, ttlSeconds?: number): Promise<void>
  /**
   * In the order of `ids`, with undefined for what is absent. With `optional`, a store outage counts as a miss
   * instead of an error.
   */
  getMany(ids: readonly string[], options?: { optional?: boolean }): Promise<unknown[]>
  delete(id: string): Promise<void>
}

/** With `store: false`, values stay in this process's memory. */
export type SessionStores = (owner: string, options?: { store?: boolean }) => SessionStore

function ignoreOutage(error: unknown): undefined {
  if (!(error instanceof DoornoteError) || error.code !== 'store_unavailable') throw error
}

/** The first of `secrets` encrypts. All of them are tried for decryption, which allows key rotation. */
export function createSessionStores({ secrets, store }: { secrets: readonly string[]; store: Store }): SessionStores {
  const sealer = createSealer(secrets)
  const local = createMemoryKeyValueStore(TURN_BYTES_IN_MEMORY)
  const writeBackQueue = createWriteBackQueue(local, store.turns)

  return (owner, options) => {
    const keyOf = (id: string) => hash('sha256', JSON.stringify([owner, id]), 'base64url')
    return {
      seal: (value) => sealer.seal(owner, value),
      open: (seal) => sealer.open(owner, seal),
      async set(id, value, ttlSeconds = SESSION_TTL_SECONDS) {
        const key = keyOf(id)
        const json = JSON.stringify(value ?? null)
        writeBackQueue.drop(key)
        const stored =
          options?.store !== false && (await store.turns.set(key, json, ttlSeconds).then(() => true, ignoreOutage))
        await (stored ? local.delete(key) : local.set(key, json, ttlSeconds))
        if (!stored && options?.store !== false) writeBackQueue.add(key, ttlSeconds)
      },
      async getMany(ids, { optional } = {}) {
        const keys = ids.map(keyOf)
        const inMemory = await local.getMany(keys)
        const missing = keys.filter((_, index) => inMemory[index] === undefined)
        const lookup = missing.length > 0 ? store.turns.getMany(missing) : undefined
        const stored = (await (optional ? lookup?.catch(ignoreOutage) : lookup)) ?? []
        let next = 0
        return inMemory.map((text) => {
          const json = text ?? stored[next++]
          return json === undefined ? undefined : JSON.parse(json)
        })
      },
      async delete(id) {
        const key = keyOf(id)
        writeBackQueue.drop(key)
        await local.delete(key)
        await store.turns.delete(key)
      },
    }
  }
}
