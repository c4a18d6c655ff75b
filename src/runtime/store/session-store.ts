import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { DoornoteError } from '../../core/error.ts'
import { createSemaphore } from '../semaphore.ts'
import { MEGABYTE, TURN_BYTES_IN_MEMORY, UNSTORED_TURN_BYTES } from './limits.ts'
import { createMemoryKeyValueStore } from './memory-store.ts'
import { createSealer } from './seal.ts'
import type { Quota, Store } from './store.ts'
import { createWriteBackQueue } from './write-back-queue.ts'

export { isSeal, SEAL_PREFIX } from './seal.ts'

export const SESSION_TTL_SECONDS = 30 * 24 * 3600
const MAX_UPDATE_TRIES = 100

/** One owner's state between requests: sealed (encrypted) for the client to send back, or stored by id. Values are JSON. */
export interface SessionStore {
  seal(value: unknown): string
  /** Fails with `invalid_request` for a seal that was altered or is another owner's. */
  open(seal: string): unknown
  /** Whether the store is known to be down. */
  readonly isDown: boolean
  /**
   * A value that the store does not take stays in memory, so a finished answer is not lost, and after an outage it is
   * written. Resolves to the reason in that case: `store_unavailable`, or `budget_exceeded` at the owner's cap.
   */
  save(id: string, value: unknown, ttlSeconds?: number): Promise<DoornoteError | undefined>
  /** `save`, for a caller that has no use for the reason. */
  set(id: string, value: unknown, ttlSeconds?: number): Promise<void>
  /**
   * Replaces a value atomically, across nodes too. `change` may run several times, and returns undefined to delete the
   * value. Resolves to the reason if the result is not in the store, and fails if an outage left it unchanged.
   */
  update<T>(
    id: string,
    change: (value: T | undefined) => T | undefined,
    ttlSeconds: number,
  ): Promise<DoornoteError | undefined>
  /**
   * In the order of `ids`, with undefined for what is absent. With `optional`, a store outage counts as a miss
   * instead of an error.
   */
  getMany(ids: readonly string[], options?: { optional?: boolean }): Promise<unknown[]>
  delete(id: string): Promise<void>
}

export interface SessionOptions {
  /** With false, values stay in this process's memory. */
  store?: boolean
  /** Told how many characters were read, before they are parsed. It may throw to refuse them. */
  onRead?: ((length: number) => void) | undefined
}

export type SessionStores = (owner: string, options?: SessionOptions) => SessionStore

export interface SessionStoreSettings {
  /** The first encrypts. All of them are tried for decryption, which allows key rotation. */
  secrets: readonly string[]
  store: Store & { readonly fault?: DoornoteError | undefined }
  /** How much an owner may store. */
  megabytesOf?: (owner: string) => number
  onOverQuota?: (owner: string) => void
}

/** Gives back an outage, and throws any other error. */
export function outageIn(error: unknown): DoornoteError {
  if (error instanceof DoornoteError && error.code === 'store_unavailable') return error
  throw error
}

const parse = (json: string | undefined) => (json === undefined ? undefined : JSON.parse(json))

export function createSessionStores({ secrets, store, megabytesOf, onOverQuota }: SessionStoreSettings): SessionStores {
  const sealer = createSealer(secrets)
  const local = createMemoryKeyValueStore(UNSTORED_TURN_BYTES)
  const writeBackQueue = createWriteBackQueue(local, store.turns)
  // Updates of one value take turns in this process, so only other nodes can cause a conflict.
  const mutex = createSemaphore({ maxRunning: 1, maxWaiting: Number.POSITIVE_INFINITY })
  const neverAborted = new AbortController().signal

  function overQuota({ owner, maxBytes }: Quota): DoornoteError {
    onOverQuota?.(owner)
    const shared = store.kind === 'memory' ? `, and ${TURN_BYTES_IN_MEMORY / MEGABYTE} MB for all keys in memory` : ''
    return new DoornoteError(
      'budget_exceeded',
      `The key "${owner}" is at its cap on stored turns (stored_mb: ${maxBytes / MEGABYTE}${shared}). Delete stored ` +
        'responses, send store: false, or ask the operator to raise the cap.',
    )
  }

  async function save(key: string, json: string, ttlSeconds: number, quota: Quota) {
    writeBackQueue.drop(key)
    const outcome = await store.turns.set(key, json, ttlSeconds, { quota }).catch(outageIn)
    await local.delete(key)
    if (outcome === 'done') return undefined
    // A value that is too large for memory is dropped, which the caller learns from the reason.
    await local.set(key, json, ttlSeconds).catch(() => {})
    if (typeof outcome === 'string') return overQuota(quota)
    writeBackQueue.add(key, ttlSeconds, quota)
    return outcome
  }

  async function remove(key: string, quota: Quota): Promise<undefined> {
    writeBackQueue.drop(key)
    await local.delete(key)
    await store.turns.delete(key, { quota })
  }

  /** Replaces the stored `old` with `json`, unless another node has changed it. */
  async function swap(key: string, old: string | undefined, json: string | undefined, ttl: number, quota: Quota) {
    if (json === old) return 'done'
    const expected = old ?? null
    if (json === undefined) return store.turns.delete(key, { quota, expected })
    // A value may always shrink, or a key that is over its cap could delete nothing.
    const maxBytes = json.length > (old?.length ?? 0) ? quota.maxBytes : Number.POSITIVE_INFINITY
    return store.turns.set(key, json, ttl, { quota: { ...quota, maxBytes }, expected })
  }

  async function update(key: string, change: (json?: string) => string | undefined, ttlSeconds: number, quota: Quota) {
    const inMemory = await local.get(key)
    if (inMemory !== undefined) {
      const json = change(inMemory)
      return json === undefined ? remove(key, quota) : save(key, json, ttlSeconds, quota)
    }
    for (let tries = 1; tries <= MAX_UPDATE_TRIES; tries++) {
      const old = await store.turns.get(key)
      const outcome = await swap(key, old, change(old), ttlSeconds, quota)
      if (outcome !== 'conflict') return outcome === 'done' ? undefined : overQuota(quota)
      await sleep(Math.random() * tries)
    }
    throw new DoornoteError('store_unavailable', 'Too many requests are changing one stored response. Try again.')
  }

  return (owner, options) => {
    const keyOf = (id: string) => hash('sha256', JSON.stringify([owner, id]), 'base64url')
    const quota = { owner, maxBytes: (megabytesOf?.(owner) ?? Number.POSITIVE_INFINITY) * MEGABYTE }
    const saveValue: SessionStore['save'] = async (id, value, ttlSeconds = SESSION_TTL_SECONDS) => {
      const [key, json] = [keyOf(id), JSON.stringify(value ?? null)]
      if (options?.store !== false) return save(key, json, ttlSeconds, quota)
      writeBackQueue.drop(key)
      await local.set(key, json, ttlSeconds)
      return undefined
    }
    return {
      seal: (value) => sealer.seal(owner, value),
      open: (seal) => sealer.open(owner, seal),
      isDown: store.fault !== undefined,
      save: saveValue,
      set: async (...args) => void (await saveValue(...args)),
      update(id, change, ttlSeconds) {
        const key = keyOf(id)
        const changeJson = (json?: string): string | undefined => JSON.stringify(change(parse(json)))
        return mutex(key, neverAborted, () => update(key, changeJson, ttlSeconds, quota))
      },
      async getMany(ids, { optional } = {}) {
        const keys = ids.map(keyOf)
        const inMemory = await local.getMany(keys)
        const missing = keys.filter((_, index) => inMemory[index] === undefined)
        const lookup = missing.length > 0 ? store.turns.getMany(missing) : undefined
        const stored = (await (optional ? lookup?.catch((error) => void outageIn(error)) : lookup)) ?? []
        let next = 0
        const texts = inMemory.map((text) => text ?? stored[next++])
        options?.onRead?.(texts.reduce((sum, text) => sum + (text?.length ?? 0), 0))
        return texts.map(parse)
      },
      delete: (id) => remove(keyOf(id), quota),
    }
  }
}
