import { objectsIn, parseObject } from '../../../../core/json.ts'
import { type Part, type ReasoningPart, textOf } from '../../../../core/message.ts'
import type { ShowsTool } from '../../hidden-calls.ts'
import { customArguments, customInput } from '../flat-tools.ts'
import { inputOf } from '../search-item.ts'
import { FORMAT, type Item, typeOf } from '../wire.ts'

/** A turn as the model saw it, and its mapping to the items that the client received. */
export interface StoredTurn {
  parts: Part[]
  /** For each part, the id of the message that shows it, if it is text. */
  messageIds: (string | null)[]
  /** Each item's id and fingerprint. */
  shown: [id: string, fingerprint: string][]
}

/** What we put in a reasoning item's `encrypted_content`: its own reasoning, or a whole turn. */
export interface Sealed {
  id: string
  reasoning?: ReasoningPart
  turn?: StoredTurn
}

export function fingerprintOf(item: Item): string {
  const type = typeOf(item)
  if (type === 'web_search_call') return JSON.stringify(inputOf(item))
  if (typeof item.call_id === 'string') return item.call_id
  if (type !== 'message') return type
  const { content } = item
  const texts = typeof content === 'string' ? [content] : objectsIn(content).map(({ text }) => text)
  return `"${texts.join('')}`
}

export function toStoredTurn(parts: readonly Part[], output: readonly Item[], shows?: ShowsTool): StoredTurn {
  let at = 0
  let phase: { value: unknown } | undefined
  // Items follow the order of the parts. A result has no item, and adjacent texts with one `phase` share an item.
  const messageIds = parts.map((part) => {
    if (part.type === 'text') {
      const value = part.extras?.[FORMAT]?.phase
      if (phase && phase.value !== value && output[at + 1]?.type === 'message') at++
      phase = { value }
      return output[at]?.type === 'message' ? String(output[at]?.id) : null
    }
    if (part.type === 'server_result' || (part.type === 'foreign' && part.format !== FORMAT)) return null
    if (part.type === 'server_call' && shows?.(part.tool) === false) return null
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
    shown: output.map((item) => [String(item.id), fingerprintOf(item)]),
  }
}

/** Whether the turn has state that its items do not show. Reasoning is ignored. */
export function hasHiddenState({ parts, shown }: StoredTurn): boolean {
  const said = shown.map(([, fingerprint]) => (fingerprint.startsWith('"') ? fingerprint.slice(1) : '')).join('')
  return (
    parts.some((part) => part.type === 'server_call' || (part.type === 'tool_call' && part.opaque)) ||
    textOf(parts, '').trim() !== said.trim()
  )
}

export interface Replayed {
  item: Item
  parts: Part[]
}

const normalizeJson = (json: string) => JSON.stringify(parseObject(json) ?? (json || {}))

/**
 * The turn's parts. The client's version of messages and of its own calls wins, since it may have dropped or edited
 * them. Searches and reasoning are always restored, because some SDKs drop them.
 */
export function restoreTurn({ parts, messageIds, shown }: StoredTurn, replayed: ReadonlyMap<string, Replayed>): Part[] {
  const fingerprints = new Map(shown)
  const ids = new Map(shown.map(([id, fingerprint]) => [fingerprint, id]))
  return parts.flatMap((part, index): Part[] => {
    const id = part.type === 'tool_call' ? ids.get(part.id) : messageIds[index]
    if (!id) return [part]
    const given = replayed.get(id)
    if (!given) return []
    const [call] = given.parts
    if (part.type === 'tool_call' && call?.type === 'tool_call') {
      const made =
        given.item.type === 'custom_tool_call' ? customArguments(customInput(part.arguments)) : part.arguments
      const isUnchanged = normalizeJson(made) === normalizeJson(call.arguments)
      return [{ ...part, ...call, ...(isUnchanged && { arguments: part.arguments }) }]
    }
    if (fingerprintOf(given.item) === fingerprints.get(id)) return [part]
    return messageIds.indexOf(id) === index ? given.parts : []
  })
}
