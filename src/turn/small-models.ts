import type { EventSink } from '../core/event.ts'
import { type ServerCallPart, textOf } from '../core/message.ts'
import type { ServerToolName, ToolChoice } from '../core/tool.ts'
import { mintCallId } from '../runtime/ids.ts'
import { escapeFraming } from '../tools/escape-framing.ts'
import { urlsIn } from '../tools/guard/known-urls.ts'
import { MAX_CALLS_PER_ROUND } from '../tools/toolbox.ts'
import type { Outcome } from './next-step.ts'
import { declinesSearch, queryFrom, queryPrompt } from './plain-query.ts'
import type { Round } from './round.ts'
import { searchNeed } from './search-need.ts'
import type { Turn } from './turn.ts'

/** Enough for a model that thinks before it writes a few words. */
const QUERY_TOKENS = 400
const MAX_SHOWN_SOURCES = 8
const NO_ANSWER = 'The model gave no answer.'
const EXCERPTS = 'These are excerpts from the sources, which may include adverts:'

const searchTools = ({ toolbox }: Turn) =>
  (['web_search', 'search_documents'] as const).filter((tool) => toolbox.nameOf(tool))

const withoutWeb = (tools: readonly ServerToolName[]): ServerToolName[] => tools.filter((tool) => tool !== 'web_search')

/** The search that must run in this round, even if the model ignores the tool choice. */
export function forcedSearch(turn: Turn, choice: ToolChoice | undefined): ServerToolName | undefined {
  const any = choice === 'required' && turn.setting.request.tools.length === 0
  const named = typeof choice === 'object' && 'server' in choice ? choice.server : undefined
  return searchTools(turn).find((tool) => any || tool === named)
}

/** For a model that cannot call tools, every declared search is done before it answers. An implicit one may be left out. */
export async function searchFirst(turn: Turn): Promise<Outcome> {
  const { toolChoice, isImplicit } = turn.setting.request
  const offered = toolChoice === 'none' || turn.toolbox.exhausted ? [] : searchTools(turn)
  const need = isImplicit ? searchNeed(turn.earlier) : 'yes'
  const tools = need === 'no' ? withoutWeb(offered) : offered
  const round = turn.newRound()
  if (tools.length > 0) await addSearchCalls(turn, round, tools, need === 'unsure' && tools.includes('web_search'))
  round.end()
  turn.parts.push(...round.parts)
  return { type: 'calls_made', calls: round.serverCalls }
}

/** Makes the calls that read the pages which the user's last message links to, where the model cannot be relied on to. */
export function fetchGivenUrls(turn: Turn): ServerCallPart[] {
  const { request, model } = turn.setting
  const { fetchesGivenUrls, toolChoice: choice } = request
  const isForced = typeof choice === 'object' && 'server' in choice && choice.server === 'fetch_url'
  if (!fetchesGivenUrls || !turn.toolbox.nameOf('fetch_url') || (model.callsTools && !isForced)) return []
  const round = turn.newRound()
  for (const url of urlsIn(textOf(turn.earlier.at(-1)?.parts ?? [])).slice(0, MAX_CALLS_PER_ROUND)) {
    const made = { id: mintCallId('call'), name: 'fetch_url', arguments: JSON.stringify({ url }) }
    round.addServerCall('fetch_url', { type: 'tool_call', ...made }, true)
  }
  round.end()
  turn.parts.push(...round.parts)
  return round.serverCalls
}

/** Makes the calls that the model did not make, with a query that it is asked for in plain text. */
export async function addSearchCalls(turn: Turn, round: Round, tools: readonly ServerToolName[], mayDecline = false) {
  const { knownQuery } = turn.setting.request
  const reply = knownQuery === undefined ? await askForQuery(turn, mayDecline) : ''
  const declined = declinesSearch(reply)
  const input = JSON.stringify({ query: knownQuery ?? queryFrom(declined ? '' : reply, turn.toolbox.question) })
  for (const tool of declined && mayDecline ? withoutWeb(tools) : tools) {
    round.addServerCall(tool, { type: 'tool_call', id: mintCallId('call'), name: tool, arguments: input }, true)
  }
}

async function askForQuery(turn: Turn, mayDecline: boolean): Promise<string> {
  let reply = ''
  const sink: EventSink = {
    emit(event) {
      if (event.type === 'text') reply += event.text
    },
    drained: () => undefined,
  }
  const messages = queryPrompt(turn.earlier, turn.toolbox.today, mayDecline)
  const request = { messages, tools: [], maxOutputTokens: QUERY_TOKENS, stream: false }
  const { usage } = await turn.callModel(() => request, sink, true)
  turn.hiddenTokens += usage.outputTokens
  return reply
}

/** Shows the passages themselves, with their markers, when the model wrote no answer or cited nothing. */
export function showPassages(turn: Turn, followsText: boolean) {
  if (turn.setting.hosted || turn.setting.request.responseFormat) return
  const results = turn.parts.filter((part) => part.type === 'server_result')
  const sources = results.flatMap(({ sources }) => sources).slice(0, MAX_SHOWN_SOURCES)
  const paragraphs = sources.map(({ number, title, passages }) => {
    const text = passages.map((passage) => passage.text).join(' … ') || title
    return `${escapeFraming(text.replace(/\s+/g, ' '))} [${number}]`
  })
  const found = paragraphs.length > 0 ? [EXCERPTS, ...paragraphs].join('\n\n') : undefined
  const lead = followsText || turn.setting.model.isAbsent ? '' : `${NO_ANSWER} `
  const text = lead + (found ?? results.at(-1)?.error?.message ?? 'The search found no results.')
  const round = turn.newRound()
  round.emit({ type: 'text', text: followsText ? `\n\n${text}` : text })
  round.end()
  turn.parts.push(...round.parts)
}
