import { DoornoteError } from '../../../../core/error.ts'
import { type JsonObject, objectIn, objectsIn } from '../../../../core/json.ts'
import { outageIn, SESSION_TTL_SECONDS, type SessionStore } from '../../../../runtime/store/session-store.ts'
import type { Item } from '../wire.ts'
import { inputItemId } from './ids.ts'
import type { StoredTurn } from './stored-turn.ts'

/** A response that later ones continue is rewritten this often, so that it does not expire before them. */
export const RENEW_AFTER_SECONDS = 7 * 24 * 3600
const TTL_SECONDS = SESSION_TTL_SECONDS + RENEW_AFTER_SECONDS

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
  /** The store did not take it at first, so it may be in one node's memory only, and its parent may not list it. */
  unconfirmed?: true
}

export const outputOf = ({ response }: ResponseRecord) => objectsIn(response.output)

/** The input, each item under an id that a client can refer to it by. */
export const namedInputOf = ({ id, input }: ResponseRecord): Item[] =>
  input.map((item, index) => ({ ...item, id: item.id ?? inputItemId(id, index) }))

/** The fields of a response that the store did not take. */
export const notStoredFields = ({ code, message }: DoornoteError, notes?: unknown) => ({
  store: false,
  doornote: { ...objectIn(notes), not_stored: { code, message } },
})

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
    throw notFound(id)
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

  /**
   * `chain` is the response's predecessors, as they were when the request arrived. Resolves to the reason if the
   * response, or a predecessor that it needs, is not in the store.
   */
  async save(given: ResponseRecord, chain: readonly ResponseRecord[]): Promise<DoornoteError | undefined> {
    const record = Object.assign({}, given, { previous: chain.at(-1)?.id, keptAt: Date.now() })
    const key = `response:${record.id}`
    const failure =
      (await this.#link(record.id, chain).catch(outageIn)) ?? (await this.#sessionStore.save(key, record, TTL_SECONDS))
    if (!failure) return undefined
    const response = { ...record.response, ...notStoredFields(failure, record.response.doornote) }
    await this.#sessionStore.save(key, { ...record, response, unconfirmed: true }, TTL_SECONDS)
    // A response that stays in memory must not keep a deleted parent in the store.
    if (failure.code === 'budget_exceeded') await this.#unlink(record).catch(outageIn)
    return failure
  }

  /** Removes the record at once, or, if later responses need it, when the last of them is deleted. */
  async delete(id: string): Promise<void> {
    const removed = await this.#release(id, (record) => {
      if (record?.state !== 'stored') throw notFound(id)
      return asDeleted(record)
    })
    if (removed) await this.#unlink(removed)
  }

  /** Lists a new response in its parent, restores predecessors that were removed meanwhile, and renews old ones. */
  async #link(id: string, chain: readonly ResponseRecord[]): Promise<DoornoteError | undefined> {
    const due = Date.now() - RENEW_AFTER_SECONDS * 1000
    let failure: DoornoteError | undefined
    let child = { id, isNew: true, unconfirmed: false }
    for (const earlier of chain.toReversed()) {
      const { isNew, id: childId } = child
      let restored = false
      const change = (current: ResponseRecord | undefined): ResponseRecord => {
        restored = !current
        // A predecessor that was deleted during the request must stay deleted.
        const record = current ?? asDeleted({ ...earlier, next: [] })
        const { next = [], keptAt = 0 } = record
        // A restored child is listed again even if it is there, as its removal is about to take that entry out.
        if (isNew || !next.includes(childId)) return { ...record, next: [...next, childId], keptAt: Date.now() }
        return keptAt < due ? { ...record, keptAt: Date.now() } : record
      }
      if (isNew || child.unconfirmed || earlier.unconfirmed || (earlier.keptAt ?? 0) < due) {
        const refusal = await this.#sessionStore.update(`response:${earlier.id}`, change, TTL_SECONDS)
        failure ??= refusal
      }
      child = { id: earlier.id, isNew: restored, unconfirmed: earlier.unconfirmed ?? false }
    }
    return failure
  }

  /** Takes a response off its parent's list, and removes each deleted predecessor that nothing needs any more. */
  async #unlink(first: ResponseRecord): Promise<void> {
    for (let child: ResponseRecord | undefined = first; child?.previous; ) {
      const { id } = child
      child = await this.#release(child.previous, (parent) => {
        const at = parent?.next?.indexOf(id) ?? -1
        return parent && at >= 0 ? { ...parent, next: parent.next?.toSpliced(at, 1) } : parent
      })
    }
  }

  /** Changes a record, and removes it if it is then deleted and not continued. Resolves to it if it was removed. */
  async #release(id: string, change: (record: ResponseRecord | undefined) => ResponseRecord | undefined) {
    let removed: ResponseRecord | undefined
    const changeOrRemove = (current: ResponseRecord | undefined) => {
      const record = change(current)
      removed = record?.state === 'deleted' && !record.next?.length ? record : undefined
      return removed ? undefined : record
    }
    await this.#sessionStore.update(`response:${id}`, changeOrRemove, TTL_SECONDS)
    return removed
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
}

const notFound = (id: string) => new DoornoteError('not_found', `Response with id '${id.slice(0, 100)}' not found.`)

function asDeleted(record: ResponseRecord): ResponseRecord {
  return { ...record, state: 'deleted', response: { output: outputOf(record) } }
}
