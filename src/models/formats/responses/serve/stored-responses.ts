import { DoornoteError } from '../../../../core/error.ts'
import { type JsonObject, objectIn } from '../../../../core/json.ts'
import { parseRequest } from '../../parse-request.ts'
import type { RouteRequest } from '../../routes.ts'
import { writeSearch } from '../search-item.ts'
import { type Item, ItemsQuery, typeOf } from '../wire.ts'
import { namedInputOf, outputOf, ResponseRecords } from './response-records.ts'

/** `include` may ask for more of each search than the response first showed. */
export async function getResponse({ sessionStore, params: { id = '' }, query }: RouteRequest): Promise<JsonObject> {
  if (query.stream === 'true')
    throw new DoornoteError('invalid_request', 'A stored response cannot be streamed.', { param: 'stream' })
  const include = [query['include[]'] ?? []].flat()
  const record = await new ResponseRecords(sessionStore(true)).get(id)
  const parts = record.turn?.parts ?? []
  const calls = parts.filter((part) => part.type === 'server_call')
  const results = new Map(parts.flatMap((part) => (part.type === 'server_result' ? [[part.callId, part]] : [])))
  const output = outputOf(record).map((item) => {
    const call = item.type === 'web_search_call' && calls.shift()
    if (!call) return item
    const fields = writeSearch(call, results.get(call.id), include)
    return { ...item, ...fields, action: { ...objectIn(item.action), ...objectIn(fields.action) } }
  })
  return { ...record.response, output }
}

export async function deleteResponse({ sessionStore, params: { id = '' } }: RouteRequest): Promise<JsonObject> {
  await new ResponseRecords(sessionStore(true)).delete(id)
  return { id, object: 'response', deleted: true }
}

/** One page of all that the model was given for a response, the earlier responses of its chain included. */
export async function listInputItems({ sessionStore, params: { id = '' }, query }: RouteRequest): Promise<JsonObject> {
  const { after, limit, order } = parseRequest(ItemsQuery, query)
  const records = new ResponseRecords(sessionStore(true))
  const chain = (await records.chain(id)) ?? [await records.get(id)]
  const items = chain.flatMap((record) => [...namedInputOf(record), ...(record.id === id ? [] : outputOf(record))])
  if (order === 'desc') items.reverse()
  const start = after === undefined ? 0 : items.findLastIndex((item) => item.id === after) + 1
  if (after !== undefined && start === 0) {
    throw new DoornoteError('not_found', `Item with id '${after.slice(0, 100)}' not found.`, { param: 'after' })
  }
  const data = items.slice(start, start + limit).map(inFull)
  const [first_id = null, last_id = null] = [data[0]?.id, data.at(-1)?.id]
  return { object: 'list', data, first_id, last_id, has_more: start + limit < items.length }
}

function inFull(item: Item): Item {
  if (typeOf(item) !== 'message') return item
  const { role, content: text } = item
  const part = role === 'assistant' ? { type: 'output_text', text, annotations: [] } : { type: 'input_text', text }
  return { status: 'completed', ...item, type: 'message', content: typeof text === 'string' ? [part] : text }
}
