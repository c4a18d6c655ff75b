import { DoornoteError } from '../../../../core/error.ts'
import { type JsonObject, objectsIn } from '../../../../core/json.ts'
import { KEEP_SECONDS, type SessionStore } from '../../../../runtime/store/session-store.ts'
import type { Item } from '../wire.ts'
import { inputItemId } from './ids.ts'
import type { KeptTurn } from './kept-turn.ts'

/** A response that others go on from is written again this often, so that it outlives the last of them. */
export const RENEW_AFTER_SECONDS = 7 * 24 * 3600

/** One response. It holds only its own input, so a chain takes as much room as its conversation. */
export interface ResponseRecord {
  id: string
  /** `deleted`: it lives on only as the history of later responses. `unlisted`: it was made with `store: false`. */
  state: 'stored' | 'deleted' | 'unlisted'
  response: JsonObject
  input: Item[]
  /** Absent where the response passed through from an upstream. */
  turn?: KeptTurn | undefined
  previous?: string | undefined
  /** The responses that go on from this one. */
  next?: string[]
  /** In epoch milliseconds. */
  keptAt?: number
}

export const outputOf = ({ response }: ResponseRecord) => objectsIn(response.output)

/** The input, each item under an id that a client can refer to it by. */
export const namedInputOf = ({ id, input }: ResponseRecord): Item[] =>
  input.map((item, index) => ({ ...item, id: item.id ?? inputItemId(id, index) }))

/** The responses of one key. */
export class ResponseRecords {
  readonly #sessionStore: SessionStore

  constructor(sessionStore: SessionStore) {
    this.#sessionStore = sessionStore
  }

  async recall(ids: readonly string[], optional = false): Promise<(ResponseRecord | undefined)[]> {
    if (ids.length === 0) return []
    return (await this.#sessionStore.getMany(
      ids.map((id) => `response:${id}`),
      { optional },
    )) as (ResponseRecord | undefined)[]
  }

  /** The response that each of these item ids or call ids was `index`ed under. */
  async lookUp(ids: readonly string[], optional: boolean): Promise<(string | undefined)[]> {
    if (ids.length === 0) return []
    return (await this.#sessionStore.getMany(
      ids.map((id) => `item:${id}`),
      { optional },
    )) as (string | undefined)[]
  }

  async index(ids: readonly string[], responseId: string): Promise<void> {
    await Promise.all(ids.map((id) => this.#sessionStore.set(`item:${id}`, responseId)))
  }

  async get(id: string): Promise<ResponseRecord> {
    const [record] = await this.recall([id])
    if (record?.state === 'stored') return record
    throw new DoornoteError('not_found', `Response with id '${id.slice(0, 100)}' not found.`)
  }

  /** The response and all that it goes on from, oldest first. Undefined where any of them is gone. */
  async chain(id: string): Promise<ResponseRecord[] | undefined> {
    const chain = new Map<string, ResponseRecord>()
    for (let next: string | undefined = id; next && !chain.has(next); ) {
      const [record]: (ResponseRecord | undefined)[] = await this.recall([next])
      if (!record || (next === id && record.state !== 'stored')) return undefined
      chain.set(next, record)
      next = record.previous
    }
    return [...chain.values()].reverse()
  }

  /** `chain` is what the response goes on from, as it was read when the request came. */
  async save(record: ResponseRecord, chain: readonly ResponseRecord[]): Promise<void> {
    const due = Date.now() - RENEW_AFTER_SECONDS * 1000
    const touched = chain.filter(({ keptAt = 0 }, index) => index === chain.length - 1 || keptAt < due)
    const current = await this.recall(touched.map(({ id }) => id))
    // One that was deleted while the model wrote is history now, and must not come back as a response.
    const renewed = touched.map((earlier, index) => current[index] ?? asDeleted({ ...earlier, next: [] }))
    const parent = renewed.at(-1)
    if (parent) parent.next = [...(parent.next ?? []), record.id]
    await Promise.all([...renewed, { ...record, previous: parent?.id }].map((each) => this.#write(each)))
  }

  /** Its text goes at once, unless a later response needs it; then it goes with the last of those. */
  async delete(id: string): Promise<void> {
    let record: ResponseRecord | undefined = asDeleted(await this.get(id))
    while (record?.state === 'deleted' && !record.next?.length) {
      const { id: gone, previous }: ResponseRecord = record
      await this.#sessionStore.delete(`response:${gone}`)
      ;[record] = await this.recall(previous ? [previous] : [])
      if (record) record.next = record.next?.filter((each) => each !== gone)
    }
    if (record) await this.#write(record)
  }

  #write(record: ResponseRecord): Promise<void> {
    const kept = { ...record, keptAt: Date.now() }
    return this.#sessionStore.set(`response:${record.id}`, kept, KEEP_SECONDS + RENEW_AFTER_SECONDS)
  }
}

function asDeleted(record: ResponseRecord): ResponseRecord {
  return { ...record, state: 'deleted', response: { output: outputOf(record) } }
}
