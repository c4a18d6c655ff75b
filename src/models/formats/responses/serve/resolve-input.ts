import { DoornoteError } from '../../../../core/error.ts'
import { isMintedCallId } from '../../../../runtime/ids.ts'
import { invalidField, parseRequest } from '../../parse-request.ts'
import { type Item, ReferenceItem, type ResponsesRequest, typeOf } from '../wire.ts'
import { isOurs, responseIdOf } from './ids.ts'
import { isModelOutput } from './read-items.ts'
import { namedInputOf, outputOf, type ResponseRecord, type ResponseRecords } from './response-records.ts'
import type { StoredTurn } from './stored-turn.ts'

/** A request's input, with all that it refers to looked up among the caller's own responses. */
export interface Input {
  items: Item[]
  /** The last items, which this request added. */
  own: Item[]
  chain: ResponseRecord[]
  turns: StoredTurn[]
  asGiven: boolean
}

export function itemsOf({ input }: ResponsesRequest): Item[] {
  return typeof input === 'string' ? [{ type: 'message', role: 'user', content: input }] : (input ?? [])
}

const SELF_CONTAINED = new Set(['message', 'function_call', 'custom_tool_call'])

/** Whether an upstream would look the item up by its id, in a store that all our callers share. */
export function isUpstreamReference(item: Item): boolean {
  const isWhole = item.encrypted_content && (item.type === 'reasoning' || item.type === 'compaction')
  const named = typeof item.id === 'string' && !isOurs(item.id) && !isWhole
  return named && !SELF_CONTAINED.has(typeOf(item)) && isModelOutput(item)
}

export async function resolveInput(wire: ResponsesRequest, records: ResponseRecords): Promise<Input> {
  const given = itemsOf(wire)
  const chain = wire.previous_response_id ? await records.chain(wire.previous_response_id) : []
  if (!chain) {
    const message = `Previous response with id '${wire.previous_response_id?.slice(0, 100)}' not found.`
    throw new DoornoteError('invalid_request', message, {
      param: 'previous_response_id',
      wireCode: 'previous_response_not_found',
    })
  }
  if (given.length === 0 && chain.length === 0 && !wire.instructions && !wire.prompt) {
    throw invalidField('input', 'is required, unless there is a previous_response_id')
  }

  const responseIds = new Map<string, string | undefined>()
  const indexed = new Set<string>()
  given.forEach((item, index) => {
    const isReference = typeOf(item) === 'item_reference'
    const id = isReference ? parseRequest(ReferenceItem, item, `input[${index}]`).id : item.id
    const responseId = typeof id === 'string' ? responseIdOf(id) : undefined
    if (responseId) responseIds.set(String(id), responseId)
    else if (isReference || isUpstreamReference(item)) indexed.add(String(id))
    else if (!isOurs(id) && isMintedCallId(item.call_id) && isModelOutput(item)) indexed.add(item.call_id)
  })
  // Full items can be used while the store is down, but references cannot.
  const optional = given.every((item) => typeOf(item) !== 'item_reference')
  const names = [...indexed]
  for (const [index, responseId] of (await records.lookUp(names, optional)).entries()) {
    responseIds.set(names[index] ?? '', responseId)
  }
  const found = (await records.existing(responseIds.values(), optional)).filter(({ state }) => state !== 'deleted')

  let referable: Map<unknown, Item> | undefined
  const own = given.map((item, index) => {
    if (typeOf(item) !== 'item_reference') {
      return isUpstreamReference(item) && !responseIds.get(String(item.id)) ? { ...item, id: undefined } : item
    }
    referable ??= itemsById(found)
    return referable.get(item.id) ?? notFound(String(item.id), index)
  })
  return {
    items: [...chain.flatMap((record) => [...record.input, ...outputOf(record)]), ...own],
    own,
    chain,
    turns: [...chain, ...found, ...(await replayedResponses(chain, records))].flatMap(({ turn }) => turn ?? []),
    asGiven: chain.length === 0 && own.every((item, index) => item === given[index]),
  }
}

/** The responses whose items were replayed in the input of a chain. */
async function replayedResponses(
  chain: readonly ResponseRecord[],
  records: ResponseRecords,
): Promise<ResponseRecord[]> {
  const items = chain.flatMap(({ input }) => input.filter(isModelOutput))
  const called = await records.lookUp(items.map((item) => item.call_id).filter(isMintedCallId), true)
  return records.existing([...items.map(({ id }) => (isOurs(id) ? responseIdOf(id) : undefined)), ...called], true)
}

function itemsById(records: readonly ResponseRecord[]): Map<unknown, Item> {
  const items = new Map<unknown, Item>()
  for (const record of records.filter(({ state }) => state === 'stored')) {
    for (const [index, { id }] of namedInputOf(record).entries()) items.set(id, record.input[index] ?? {})
    for (const item of outputOf(record)) items.set(item.id, item)
  }
  return items
}

function notFound(id: string, index: number): never {
  const message = `Item with id '${id.slice(0, 100)}' not found. Items are not kept when store is false.`
  throw new DoornoteError('not_found', message, { param: `input[${index}].id` })
}
