import { isObject, objectsIn } from '../../../../core/json.ts'
import type { Message, Part } from '../../../../core/message.ts'
import { isSeal, type SessionStore } from '../../../../runtime/store/session-store.ts'
import { invalidField } from '../../parse-request.ts'
import { unpairedIn } from '../../unpaired-call.ts'
import { sourcesIn } from '../search-item.ts'
import type { Item } from '../wire.ts'
import { isOurs } from './ids.ts'
import { type KeptTurn, markOf, type Replayed, restoreTurn, type Sealed } from './kept-turn.ts'
import { readItem } from './read-items.ts'
import type { ClientTools } from './read-tools.ts'
import type { Input } from './resolve-input.ts'

interface Entry {
  item: Item
  message: Message
  /** Our id for it, which a seal holds even where the client dropped the item's own. */
  id: unknown
  turn?: KeptTurn
}

/** Under an id of ours, a seal that has lost its prefix is altered, not someone else's. */
export function sealIn({ type, id, encrypted_content: text }: Item): string | undefined {
  return type === 'reasoning' && typeof text === 'string' && (isSeal(text) || isOurs(id)) ? text : undefined
}

/** The conversation that the items stand for, with each turn of ours as the model lived it. */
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
    // A client may put each call's output right after it, so a turn's items need not stand together.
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
  checkCalls(messages)
  return messages
}

/** Sets each entry's turn: by its id or call id, or else by its mark, among the turns found beside it. */
function matchTurns(entries: readonly Entry[], turns: readonly KeptTurn[]): Map<KeptTurn, Map<string, Replayed>> {
  const replays = new Map<KeptTurn, Map<string, Replayed>>()
  if (turns.length === 0) return replays
  const known = new Map<unknown, { turn: KeptTurn; id: string }>()
  for (const turn of turns) {
    for (const [id, mark] of turn.shown) {
      known.set(id, { turn, id })
      if (mark.startsWith('call_')) known.set(mark, { turn, id })
    }
  }

  function claim(entry: Entry, turn: KeptTurn, id: string) {
    entry.turn = turn
    replays.set(turn, (replays.get(turn) ?? new Map()).set(id, { item: entry.item, parts: entry.message.parts }))
  }

  let unnamed: Entry[] = []
  let beside: KeptTurn | undefined
  for (const entry of [...entries, undefined]) {
    const isModels = entry?.message.role === 'assistant'
    const found = isModels ? (known.get(entry.id) ?? known.get(entry.item.call_id)) : undefined
    const turn = found?.turn ?? entry?.turn
    if (entry && turn) claim(entry, turn, found?.id ?? '')
    else if (isModels) unnamed.push(entry)
    beside = turn ?? beside
    if (beside) {
      for (const each of unnamed) {
        const mark = markOf(each.item)
        const [id] =
          beside.shown.find((shown) => shown[1] === mark && !(beside && replays.get(beside)?.has(shown[0]))) ?? []
        if (id) claim(each, beside, id)
      }
    }
    if (beside || !isModels) unnamed = []
    if (!isModels) beside = undefined
  }
  return replays
}

/** Where a search's results are not on record, the answer's annotations still name some of its sources. */
function addCitedSources({ content }: Item, earlier: readonly Part[]) {
  const cited = sourcesIn(objectsIn(content).flatMap(({ annotations }) => objectsIn(annotations)))
  const result = cited.length > 0 ? earlier.findLast((part) => part.type === 'server_result') : undefined
  if (!result || result.text !== undefined) return
  const titles = new Map(cited.map(({ url, title }) => [url, title]))
  const listed = result.sources.map((source) => ({ ...source, title: titles.get(source.url) ?? source.title }))
  result.sources = [...listed, ...cited.filter(({ url }) => !listed.some((source) => source.url === url))]
}

function checkCalls(messages: readonly Message[]) {
  const { id, lacks } = unpairedIn(messages) ?? {}
  if (lacks === 'call') throw invalidField('input', `No tool call found for function call output with call_id ${id}.`)
  if (lacks) throw invalidField('input', `No tool output found for function call ${id}.`)
}
