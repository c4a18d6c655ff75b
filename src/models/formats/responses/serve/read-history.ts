import { isObject, objectsIn } from '../../../../core/json.ts'
import type { Message, Part } from '../../../../core/message.ts'
import { isSeal, type SessionStore } from '../../../../runtime/store/session-store.ts'
import { checkCallPairs } from '../../call-pairs.ts'
import { sourcesIn } from '../search-item.ts'
import type { Item } from '../wire.ts'
import { isOurs } from './ids.ts'
import { readItem } from './read-items.ts'
import type { ClientTools } from './read-tools.ts'
import type { Input } from './resolve-input.ts'
import { fingerprintOf, type Replayed, restoreTurn, type Sealed, type StoredTurn } from './stored-turn.ts'

interface Entry {
  item: Item
  message: Message
  /** Our id for it, which a seal holds even where the client dropped the item's own. */
  id: unknown
  turn?: StoredTurn
}

/** The item's seal. If the id is ours, a value without the seal prefix was tampered with, and must fail to open. */
export function sealIn({ type, id, encrypted_content: text }: Item): string | undefined {
  return type === 'reasoning' && typeof text === 'string' && (isSeal(text) || isOurs(id)) ? text : undefined
}

/** Converts the items to messages, restoring each of our turns as the model saw it. */
export function readHistory(input: Input, tools: ClientTools, sessionStore: SessionStore): Message[] {
  const turns = [...input.turns]
  const earlier = input.items.length - input.own.length
  const entries = input.items.map((item, index): Entry => {
    const at = index < earlier ? `previous_response_id[${index}]` : `input[${index - earlier}]`
    const message = readItem(item, at, tools)
    const seal = sealIn(item)
    const opened = seal && sessionStore.open(seal)
    if (!isObject(opened)) return { item, message, id: item.id }
    const { id, reasoning, turn } = opened as Partial<Sealed>
    if (turn) turns.push(turn)
    return { item, message: { role: 'assistant', parts: reasoning ? [reasoning] : [] }, id, turn }
  })
  const replays = matchTurns(entries, turns)

  const messages: Message[] = []
  for (const { item, message, turn } of entries) {
    const replayed = turn && replays.get(turn)
    // A client may put each call's output right after the call, so a turn's items are not always adjacent.
    if (turn) replays.delete(turn)
    const parts = turn ? (replayed ? restoreTurn(turn, replayed) : []) : message.parts
    const last = messages.at(-1)
    if (parts.length === 0) continue
    if (message.role === 'assistant' && last?.role === 'assistant') {
      if (!turn) addCitedSources(item, last.parts)
      for (const part of parts) last.parts.push(part)
    } else if (parts[0]?.type === 'tool_result' && last?.parts[0]?.type === 'tool_result') last.parts.push(...parts)
    else messages.push({ ...message, parts })
  }
  checkCallPairs(messages, 'input', {
    noCall: (id) => `No tool call found for function call output with call_id ${id}.`,
    noResult: (id) => `No tool output found for function call ${id}.`,
  })
  return messages
}

/** Sets each entry's turn: by its id or call id, or else by its fingerprint in the turn of an adjacent entry. */
function matchTurns(entries: readonly Entry[], turns: readonly StoredTurn[]): Map<StoredTurn, Map<string, Replayed>> {
  const replays = new Map<StoredTurn, Map<string, Replayed>>()
  if (turns.length === 0) return replays
  const known = new Map<unknown, { turn: StoredTurn; id: string }>()
  for (const turn of turns) {
    for (const [id, fingerprint] of turn.shown) {
      known.set(id, { turn, id })
      if (fingerprint.startsWith('call_')) known.set(fingerprint, { turn, id })
    }
  }

  function claim(entry: Entry, turn: StoredTurn, id: string) {
    entry.turn = turn
    replays.set(turn, (replays.get(turn) ?? new Map()).set(id, { item: entry.item, parts: entry.message.parts }))
  }

  function claimByFingerprint(entry: Entry, turn: StoredTurn) {
    const fingerprint = fingerprintOf(entry.item)
    const [id] = turn.shown.find(([id, shown]) => shown === fingerprint && !replays.get(turn)?.has(id)) ?? []
    if (id) claim(entry, turn, id)
  }

  let unmatched: Entry[] = []
  let adjacent: StoredTurn | undefined
  for (const entry of entries) {
    if (entry.message.role !== 'assistant') {
      unmatched = []
      adjacent = undefined
      continue
    }
    const { turn = entry.turn, id = '' } = known.get(entry.id) ?? known.get(entry.item.call_id) ?? {}
    if (turn) claim(entry, turn, id)
    else unmatched.push(entry)
    adjacent = turn ?? adjacent
    if (adjacent) for (const each of unmatched.splice(0)) claimByFingerprint(each, adjacent)
  }
  return replays
}

/** If a search's results were not stored, recovers some of its sources from the answer's annotations. */
function addCitedSources({ content }: Item, earlier: readonly Part[]) {
  const cited = sourcesIn(objectsIn(content).flatMap(({ annotations }) => objectsIn(annotations)))
  const result = cited.length > 0 ? earlier.findLast((part) => part.type === 'server_result') : undefined
  if (!result || result.text !== undefined) return
  const titles = new Map(cited.map(({ url, title }) => [url, title]))
  const listed = result.sources.map((source) => ({ ...source, title: titles.get(source.url) ?? source.title }))
  result.sources = [...listed, ...cited.filter(({ url }) => !listed.some((source) => source.url === url))]
}
