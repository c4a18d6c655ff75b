import { DoornoteError } from '../../../../core/error.ts'
import { type JsonObject, objectsIn } from '../../../../core/json.ts'
import { SESSION_TTL_SECONDS, type SessionStore } from '../../../../runtime/store/session-store.ts'
import type { Item } from '../wire.ts'
import { inputItemId } from './ids.ts'
import type { StoredTurn } from './stored-turn.ts'

/** A response that later ones continue is rewritten this often, so that it does not expire before them. */
export const RENEW_AFTER_SECONDS = 7 * 24 * 3600

/** One response. It holds only its own input, so a chain takes as much room as its conversation. */
export interface ResponseRecord {
  id: string
  /** `deleted`: kept only as history for later responses. `unlisted`: created with `store: false`. */
  state: 'stored' | 'deleted' | 'unlisted'
  response: JsonObject
  input: Item[]
  /** Absent where the response passed through from an upstream. */
  turn?: StoredTurn | undefined
  previous?: string | undefined
  next?: string[]
  /** In epoch milliseconds. */
  keptAt?: number
}

export const outputOf = ({ response }: ResponseRecord) => objectsIn(response.output)

/** The input, each item under an id that a client can refer to it by. */
export const namedInputOf = ({ id, input }: ResponseRecord): Item[] =>
  input.map((item, index) => ({ ...item, id: item.id ?? inputItemId(id, index) }))

export class ResponseRecords {
  readonly #sessionStore: SessionStore

  constructor(sessionStore: SessionStore) {
    this.#sessionStore = sessionStore
  }

  find(ids: readonly string[], optional = false) {
    return this.#getMany<ResponseRecord>('response', ids, optional)
  }

  /** The response that each of these item ids or call ids was `index`ed under. */
  lookUp(ids: readonly string[], optional: boolean) {
    return this.#getMany<string>('item', ids, optional)
  }

  async index(ids: readonly string[], responseId: string): Promise<void> {
    await Promise.all(ids.map((id) => this.#sessionStore.set(`item:${id}`, responseId)))
  }

  async get(id: string): Promise<ResponseRecord> {
    const [record] = await this.find([id])
    if (record?.state === 'stored') return record
    throw new DoornoteError('not_found', `Response with id '${id.slice(0, 100)}' not found.`)
  }

  /** The response and its predecessors, oldest first. Undefined if any of them is missing. */
  async chain(id: string): Promise<ResponseRecord[] | undefined> {
    const chain = new Map<string, ResponseRecord>()
    for (let next: string | undefined = id; next && !chain.has(next); ) {
      const [record]: (ResponseRecord | undefined)[] = await this.find([next])
      if (!record || (next === id && record.state !== 'stored')) return undefined
      chain.set(next, record)
      next = record.previous
    }
    return [...chain.values()].reverse()
  }

  /** `chain` is the response's predecessors, as they were when the request arrived. */
  async save(record: ResponseRecord, chain: readonly ResponseRecord[]): Promise<void> {
    const due = Date.now() - RENEW_AFTER_SECONDS * 1000
    const touched = chain.filter(({ keptAt = 0 }, index) => index === chain.length - 1 || keptAt < due)
    const current = await this.find(touched.map(({ id }) => id))
    // A predecessor that was deleted during the request must stay deleted.
    const renewed = touched.map((earlier, index) => current[index] ?? asDeleted({ ...earlier, next: [] }))
    const parent = renewed.at(-1)
    if (parent) parent.next = [...(parent.next ?? []), record.id]
    await Promise.all([...renewed, { ...record, previous: parent?.id }].map((each) => this.#write(each)))
  }

  /** Removes the record at once, or, if later responses need it, when the last of them is deleted. */
  async delete(id: string): Promise<void> {
    let record: ResponseRecord | undefined = asDeleted(await this.get(id))
    while (record?.state === 'deleted' && !record.next?.length) {
      const { id: gone, previous }: ResponseRecord = record
      await this.#sessionStore.delete(`response:${gone}`)
      ;[record] = await this.find(previous ? [previous] : [])
      if (record) record.next = record.next?.filter((each) => each !== gone)
    }
    if (record) await this.#write(record)
  }

  async #getMany<T>(prefix: string, ids: readonly string[], optional: boolean): Promise<(T | undefined)[]> {
    if (ids.length === 0) return []
    const keys = ids.map((id) => `${prefix}:${id}`)
    return (await this.#sessionStore.getMany(keys, { optional })) as (T | undefined)[]
  }

  async existing(ids: Iterable<string | undefined>, optional: boolean): Promise<ResponseRecord[]> {
    const unique = [...new Set(ids)].filter((id) => id !== undefined)
    return (await this.find(unique, optional)).filter((record) => record !== undefined)
  }

  #write(record: ResponseRecord): Promise<void> {
    const stored = { ...record, keptAt: Date.now() }
    return this.#sessionStore.set(`response:${record.id}`, stored, SESSION_TTL_SECONDS + RENEW_AFTER_SECONDS)
  }
}

function asDeleted(record: ResponseRecord): ResponseRecord {
  return { ...record, state: 'deleted', response: { output: outputOf(record) } }
}
