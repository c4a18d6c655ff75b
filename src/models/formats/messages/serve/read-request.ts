import type { IncomingHttpHeaders } from 'node:http'
import { stringIn } from '../../../../core/json.ts'
import { textOf } from '../../../../core/message.ts'
import type { ReasoningSettings, TurnRequest } from '../../../../core/request.ts'
import type { ServerTools } from '../../../../core/tool.ts'
import { isMintedCallId } from '../../../../runtime/ids.ts'
import { extrasOf } from '../../parse-request.ts'
import { API_VERSION, FORMAT, type Prompt } from '../wire.ts'
import type { HistoryReader } from './read-history.ts'
import { readClientTools, readToolChoice } from './read-tools.ts'

const SEARCH_PREFIX = /^Perform a web search for the query: /
/** Claude Code's wording changes often, so any prefix is accepted on its own requests. */
const ANY_PREFIX = /^.{0,100}?query: /

export function readHeaders(headers: IncomingHttpHeaders): Record<string, string> {
  const beta = stringIn(headers['anthropic-beta'])
  return {
    'anthropic-version': stringIn(headers['anthropic-version']) ?? API_VERSION,
    ...(beta && { 'anthropic-beta': beta }),
  }
}

export async function readRequest(
  wire: Prompt,
  serverTools: ServerTools,
  history: HistoryReader,
  headers: IncomingHttpHeaders,
): Promise<TurnRequest> {
  const { model, messages, system, tools, tool_choice, max_tokens, stream, ...options } = wire
  const { temperature, top_p, stop_sequences, output_format, ...rest } = options
  if (isMintedCallId(rest.container)) delete rest.container
  const schema = (wire.output_config?.format ?? output_format)?.schema
  const request: TurnRequest = {
    messages: await history.read(),
    tools: readClientTools(wire, history.loaded),
    serverTools,
    toolChoice: readToolChoice(wire),
    parallelToolCalls: tool_choice?.disable_parallel_tool_use ? false : undefined,
    maxOutputTokens: max_tokens,
    temperature: temperature ?? undefined,
    topP: top_p ?? undefined,
    stop: stop_sequences ?? undefined,
    responseFormat: schema && { type: 'json_schema', schema },
    reasoning: readThinking(wire),
    stream: stream ?? false,
    atRoundLimit: 'pause',
    besideClientCall: 'defer',
    callIdPrefix: 'toolu',
    store: true,
    headers: { [FORMAT]: readHeaders(headers) },
    ...extrasOf(FORMAT, rest),
  }
  const knownQuery = claudeCodeQuery(request, headers)
  // Claude Code shows nothing for a paused turn, and shows links only if a search ran.
  if (!knownQuery) return request
  return { ...request, knownQuery, needsEvidence: true, toolChoice: { server: 'web_search' }, atRoundLimit: 'answer' }
}

function readThinking({ thinking, output_config }: Prompt): ReasoningSettings | undefined {
  const effort = output_config?.effort ?? undefined
  if (!thinking) return effort ? { effort } : undefined
  if (thinking.type === 'disabled') return { mode: 'off' }
  if (thinking.type !== 'enabled') return { mode: 'adaptive', effort }
  return { mode: 'on', budgetTokens: thinking.budget_tokens ?? undefined, effort }
}

/** The query, if this is the request that Claude Code's WebSearch tool makes. */
function claudeCodeQuery(request: TurnRequest, headers: IncomingHttpHeaders): string | undefined {
  if (!request.serverTools.search || request.tools.length > 0 || request.toolChoice === 'none') return undefined
  const [asked, ...more] = request.messages.filter(({ role }) => role !== 'system')
  const last = more.length === 0 ? textOf(asked?.parts.slice(-1) ?? []) : ''
  const leadIn = (headers['user-agent']?.startsWith('claude-cli/') ? ANY_PREFIX : SEARCH_PREFIX).exec(last)
  return leadIn ? last.slice(leadIn[0].length).trim() : undefined
}
