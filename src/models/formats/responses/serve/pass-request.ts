import { type JsonObject, objectsIn, stringIn } from '../../../../core/json.ts'
import { isMintedCallId } from '../../../../runtime/ids.ts'
import type { PassthroughRequest } from '../../called-format.ts'
import type { Item, ResponsesRequest } from '../wire.ts'
import { isOurs } from './ids.ts'
import { sealIn } from './read-history.ts'
import { declaredIn, declaresSearch } from './read-tools.ts'
import { type Input, isUpstreamReference } from './resolve-input.ts'
import { notStoredFields, type ResponseRecords } from './response-records.ts'

const hasGatewayState = (item: Item) => isOurs(item.id) || isMintedCallId(item.call_id) || sealIn(item) !== undefined

/** A reasoning item that is empty after its id, which belonged to another key, was removed. */
const isEmptied = (item: Item) => item.type === 'reasoning' && !item.id && !item.encrypted_content && !item.content

/**
 * Prepares a passthrough request, or returns undefined if it needs conversion. All callers share the operator's key
 * upstream, so we store responses per caller and send the full conversation, never a response id.
 */
export function passRequest(
  passthrough: PassthroughRequest,
  wire: ResponsesRequest,
  input: Input,
  records: ResponseRecords,
): PassthroughRequest | undefined {
  const { items, own, chain, asGiven } = input
  if (items.some(hasGatewayState)) return undefined
  // The plan saw only this request's tools, so a search that an earlier item declares has not been checked.
  if (!asGiven && declaredIn({ model: wire.model }, items).some(({ tool }) => declaresSearch(tool))) return undefined

  async function onReply(reply: JsonObject): Promise<JsonObject> {
    const response = chain.length > 0 ? { ...reply, previous_response_id: wire.previous_response_id } : reply
    const id = stringIn(response.id)
    if (!id) return response
    const stores = wire.store !== false
    const named = objectsIn(response.output).filter((item) => stores || isUpstreamReference(item))
    // An upstream that gives every response the same id would create a cycle in the chain.
    const repeats = chain.some((earlier) => earlier.id === id)
    const [failure] = await Promise.all([
      stores && records.save({ id, state: 'stored', response, input: repeats ? items : own }, repeats ? [] : chain),
      records.index(
        named.flatMap((item) => stringIn(item.id) ?? []),
        id,
      ),
    ])
    return failure ? { ...response, ...notStoredFields(failure) } : response
  }

  if (asGiven) return { onReply, ...passthrough }
  const body = { ...passthrough.body, previous_response_id: undefined, input: items.filter((item) => !isEmptied(item)) }
  return { ...passthrough, body, bytes: undefined, onReply }
}
