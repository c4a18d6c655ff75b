import { type JsonObject, objectsIn, stringIn } from '../../../../core/json.ts'
import { isMintedCallId } from '../../../../runtime/ids.ts'
import type { PassthroughRequest } from '../../called-format.ts'
import type { Item, ResponsesRequest } from '../wire.ts'
import { isOurs } from './ids.ts'
import { sealIn } from './read-history.ts'
import { declaredIn, declaresSearch } from './read-tools.ts'
import { type Input, pointsUpstream } from './resolve-input.ts'
import type { ResponseRecords } from './response-records.ts'

const holdsOurState = (item: Item) => isOurs(item.id) || isMintedCallId(item.call_id) || sealIn(item) !== undefined

/** Reasoning that is nothing but an id, which was another key's and has been taken off. */
const isEmptied = (item: Item) => item.type === 'reasoning' && !item.id && !item.encrypted_content && !item.content

/**
 * The request as it may pass to a Responses upstream, if it may. All callers share the operator's key there, so the
 * upstream is never asked to look a response up: we keep each one for its caller, and send the conversation in full.
 */
export function passRequest(
  passthrough: PassthroughRequest,
  wire: ResponsesRequest,
  input: Input,
  records: ResponseRecords,
): PassthroughRequest | undefined {
  const { items, own, chain, asGiven } = input
  if (items.some(holdsOurState)) return undefined
  // The plan saw only this request's tools, so a search that an earlier item declares has not been checked.
  if (!asGiven && declaredIn({ model: wire.model }, items).some(({ tool }) => declaresSearch(tool))) return undefined

  async function onReply(reply: JsonObject): Promise<JsonObject> {
    const response = chain.length > 0 ? { ...reply, previous_response_id: wire.previous_response_id } : reply
    const id = stringIn(response.id)
    if (!id) return response
    const stores = wire.store !== false
    const named = objectsIn(response.output).filter((item) => stores || pointsUpstream(item))
    // An upstream that gives every response the same id would close the chain into a ring.
    const repeats = chain.some((earlier) => earlier.id === id)
    await Promise.all([
      stores && records.save({ id, state: 'stored', response, input: repeats ? items : own }, repeats ? [] : chain),
      records.index(
        named.flatMap((item) => stringIn(item.id) ?? []),
        id,
      ),
    ])
    return response
  }

  if (asGiven) return { ...passthrough, onReply }
  const body = { ...passthrough.body, previous_response_id: undefined, input: items.filter((item) => !isEmptied(item)) }
  return { ...passthrough, body, text: undefined, onReply }
}
