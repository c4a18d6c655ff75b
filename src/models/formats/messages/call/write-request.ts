import { type JsonObject, objectIn } from '../../../../core/json.ts'
import type { ModelRequest, ReasoningSettings } from '../../../../core/request.ts'
import { isForced } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { budgetWithin, configuredThinking, writeThinking } from '../../claude-thinking.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import { FORMAT } from '../wire.ts'
import type { MessagesCapabilities } from './capabilities.ts'
import { type MessageParam, writeMessages } from './write-messages.ts'
import { closedSchema, writeToolChoice, writeTools } from './write-tools.ts'

/** This format requires a limit. A model with a lower limit reports it, and the request is retried. */
export const DEFAULT_MAX_TOKENS = 32_000
const ANY_JSON = { type: 'text', text: 'Answer with one JSON object and nothing else, not even a code fence.' }

export function writeRequest(request: ModelRequest, upstream: Upstream, supports: MessagesCapabilities): JsonObject {
  const { responseFormat, temperature, offersClientTools } = request
  const extras = request.extras?.[FORMAT]
  // Another format's client may put a system message where Anthropic allows none.
  const systemEntries = supports.systemEntries && request.headers?.[FORMAT] !== undefined
  const { system, params } = writeMessages(request.messages, upstream, { ...supports, systemEntries })
  if (responseFormat?.type === 'json') system.push(ANY_JSON)
  const tools = writeTools(request, upstream)
  const maxTokens = Math.min(request.maxOutputTokens ?? DEFAULT_MAX_TOKENS, supports.maxTokens)

  // A thinking budget rules out a forced tool, so it is dropped. Not for our own search, which the loop can force.
  const mustForce = isForced(request.toolChoice) && Boolean(offersClientTools || request.hosted)
  const forcesSearch = typeof request.toolChoice === 'object' && 'server' in request.toolChoice
  if (mustForce && !supports.forcedTools && offersClientTools && !forcesSearch)
    throw cannotExpress('A forced tool choice', upstream, 'tool_choice')
  const reasoning = request.reasoning ?? configuredThinking(upstream.defaults?.thinking)
  const thinking = writeThinking(reasoning, objectIn(extras?.thinking), supports, (wanted) =>
    mustForce || startedWithoutThinking(params) ? undefined : budgetWithin(wanted, maxTokens),
  )
  const thinks = thinking !== undefined && thinking.type !== 'disabled'
  const output = {
    ...objectIn(extras?.output_config),
    effort: supports.effort ? effortOf(reasoning, thinking, extras) : undefined,
    format:
      responseFormat?.type === 'json_schema'
        ? { type: 'json_schema', schema: closedSchema(responseFormat.schema) }
        : undefined,
  }
  const stop = request.stop?.filter((sequence) => /\S/.test(sequence))
  return {
    ...extras,
    model: upstream.model,
    max_tokens: maxTokens,
    system: system.length > 0 ? system : undefined,
    messages: params,
    tools: tools.length > 0 ? tools : undefined,
    tool_choice:
      tools.length > 0 ? writeToolChoice(request, supports.forcedTools && thinking?.type !== 'enabled') : undefined,
    thinking,
    output_config: Object.values(output).some(Boolean) ? output : undefined,
    temperature: thinks || !supports.temperature ? undefined : temperature && Math.min(temperature, 1),
    top_p: thinks || !supports.topP ? undefined : request.topP,
    stop_sequences: stop?.length ? stop : undefined,
    // The API refuses a long answer that is not streamed.
    stream: true,
  }
}

/** The API accepts a budget in the middle of a turn only if the turn began with a thinking block. */
function startedWithoutThinking(params: readonly MessageParam[]): boolean {
  const asked = params.findLastIndex(({ role, content }) => role === 'user' && content[0]?.type !== 'tool_result')
  const opening = params.slice(asked + 1).find(({ role }) => role === 'assistant')?.content[0]
  return opening !== undefined && !opening.type.endsWith('thinking')
}

function effortOf(reasoning: ReasoningSettings | undefined, thinking: JsonObject | undefined, extras?: JsonObject) {
  const own = objectIn(extras?.output_config).effort
  if (own) return own
  // An effort from another format was already converted to the budget.
  if (thinking?.type === 'enabled' || reasoning?.mode === 'off') return undefined
  return reasoning?.effort === 'minimal' ? 'low' : reasoning?.effort
}
