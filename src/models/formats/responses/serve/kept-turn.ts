import { objectsIn, parseObject } from '../../../../core/json.ts'
import { type Part, type ReasoningPart, textOf } from '../../../../core/message.ts'
import { customArguments, customInput } from '../flat-tools.ts'
import { inputOf } from '../search-item.ts'
import { FORMAT, type Item, typeOf } from '../wire.ts'

/** A turn as the model lived it, and how that maps to the items that the client was shown. */
export interface KeptTurn {
  parts: Part[]
  /** For each part, the id of the message that shows it, if it is text. */
  messageIds: (string | null)[]
  /** Each item's id, and the `markOf` it. */
  shown: [id: string, mark: string][]
}

/** What we put in a reasoning item's `encrypted_content`: its own reasoning, or a whole turn. */
export interface Sealed {
  id: string
  reasoning?: ReasoningPart
  turn?: KeptTurn
}

/** What tells an item from the others of its turn, when a client sends it back without its id. */
export function markOf(item: Item): string {
  const type = typeOf(item)
  if (type === 'web_search_call') return JSON.stringify(inputOf(item))
  if (typeof item.call_id === 'string') return item.call_id
  if (type !== 'message') return type
  const { content } = item
  const texts = typeof content === 'string' ? [content] : objectsIn(content).map(({ text }) => text)
  return `"${texts.join('')}`
}

export function keepTurn(parts: readonly Part[], output: readonly Item[]): KeptTurn {
  let at = 0
  let phase: { value: unknown } | undefined
  // Items and parts come in the same order, but a result has no item, and a run of text in one phase has just one.
  const messageIds = parts.map((part) => {
    if (part.type === 'text') {
      const value = part.extras?.[FORMAT]?.phase
      if (phase && phase.value !== value && output[at + 1]?.type === 'message') at++
      phase = { value }
      return output[at]?.type === 'message' ? String(output[at]?.id) : null
    }
    if (part.type === 'server_result' || (part.type === 'foreign' && part.format !== FORMAT)) return null
    while (output[at]?.type === 'message') at++
    at++
    phase = undefined
    return null
  })
  return {
    // A fetched page's whole text is for formats that show it. The model read only `text`.
    parts: parts.map((part) =>
      part.type === 'server_result' && part.tool === 'fetch_url' ? { ...part, content: undefined } : part,
    ),
    messageIds,
    shown: output.map((item) => [String(item.id), markOf(item)]),
  }
}

/** Whether the items alone would not rebuild the turn. Reasoning is not looked at. */
export function hidesState({ parts, shown }: KeptTurn): boolean {
  const said = shown.map(([, mark]) => (mark.startsWith('"') ? mark.slice(1) : '')).join('')
  return (
    parts.some((part) => part.type === 'server_call' || (part.type === 'tool_call' && part.opaque)) ||
    textOf(parts, '').trim() !== said.trim()
  )
}

/** An item of a kept turn, as the client sent it back. */
export interface Replayed {
  item: Item
  parts: Part[]
}

const tidy = (json: string) => JSON.stringify(parseObject(json) ?? (json || {}))

/**
 * The turn's parts. The client has the last word on messages and on its own calls, which it may have dropped or
 * edited; searches and reasoning come back in any case, since some SDKs drop them unasked.
 */
export function restoreTurn({ parts, messageIds, shown }: KeptTurn, replayed: ReadonlyMap<string, Replayed>): Part[] {
  const marks = new Map(shown)
  const ids = new Map(shown.map(([id, mark]) => [mark, id]))
  return parts.flatMap((part, index): Part[] => {
    const id = part.type === 'tool_call' ? ids.get(part.id) : messageIds[index]
    if (!id) return [part]
    const given = replayed.get(id)
    if (!given) return []
    const [call] = given.parts
    if (part.type === 'tool_call' && call?.type === 'tool_call') {
      const made =
        given.item.type === 'custom_tool_call' ? customArguments(customInput(part.arguments)) : part.arguments
      return [{ ...part, ...call, ...(tidy(made) === tidy(call.arguments) && { arguments: part.arguments }) }]
    }
    if (markOf(given.item) === marks.get(id)) return [part]
    return messageIds.indexOf(id) === index ? given.parts : []
  })
}
