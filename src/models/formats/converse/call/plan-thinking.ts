import { isObject, type JsonObject } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import { isForced } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { budgetWithin, configuredThinking, wantedBudget, writeThinking } from '../../claude-thinking.ts'
import type { WireMessage } from '../wire.ts'
import type { ConverseCapabilities } from './capabilities.ts'

/** Added to the budget when the client sets no output limit, as Bedrock's default limit may be below the budget. */
const ANSWER_TOKENS = 8192

export interface ThinkingPlan {
  fields?: JsonObject
  effort?: string | undefined
  maxTokens: number | undefined
  excludesSampling?: boolean
  excludesForcedTool?: boolean
}

export function planThinking(
  request: ModelRequest,
  messages: WireMessage[],
  supports: ConverseCapabilities,
  upstream: Upstream,
): ThinkingPlan {
  const maxTokens = request.maxOutputTokens && Math.min(request.maxOutputTokens, supports.maxTokens)
  if (!supports.thinking) return { maxTokens }
  if (supports.family === 'claude' || supports.family === 'unknown')
    return forClaude({ ...request, maxOutputTokens: maxTokens }, messages, supports, upstream)

  const { mode, effort: asked = 'medium' } = request.reasoning ?? {}
  const effort = asked === 'minimal' ? 'low' : asked === 'xhigh' || asked === 'max' ? 'high' : asked
  if (mode === 'on' && upstream.model.includes('openai.')) return { fields: { reasoning_effort: effort }, maxTokens }
  if (mode !== 'on' || !upstream.model.includes('nova-2')) return { maxTokens }
  // At high effort Nova takes no output limit.
  const maxReasoningEffort = effort === 'high' && maxTokens ? 'medium' : effort
  const fields = { reasoningConfig: { type: 'enabled', maxReasoningEffort } }
  return { fields, maxTokens, excludesSampling: maxReasoningEffort === 'high' }
}

function forClaude(
  request: ModelRequest,
  messages: WireMessage[],
  supports: ConverseCapabilities,
  { defaults }: Upstream,
): ThinkingPlan {
  const { maxOutputTokens: limit, toolChoice, offersClientTools, extras } = request
  const configured = isObject(defaults?.additionalModelRequestFields) ? defaults.additionalModelRequestFields : {}
  const reasoning = request.reasoning ?? configuredThinking(configured.thinking) ?? {}
  const limitWithBudget = limit ?? Math.min(wantedBudget(reasoning) + ANSWER_TOKENS, supports.maxTokens)
  // A thinking budget rules out a forced tool. The loop can force our own search itself, but not a client's tool.
  const mustForce = offersClientTools && isForced(toolChoice)
  const given = extras?.messages?.thinking
  const thinking = writeThinking(reasoning, isObject(given) ? given : {}, supports, (wanted) =>
    mustForce || startedWithoutThinking(messages) ? undefined : budgetWithin(wanted, limitWithBudget),
  )
  const hasBudget = thinking?.type === 'enabled'
  const takesEffort = supports.effort && !hasBudget && thinking?.type !== 'disabled' && reasoning.mode !== 'off'
  return {
    fields: { thinking },
    effort: takesEffort ? reasoning.effort?.replace('minimal', 'low') : undefined,
    maxTokens: hasBudget ? limitWithBudget : limit,
    excludesSampling: thinking && thinking.type !== 'disabled',
    excludesForcedTool: hasBudget,
  }
}

/** The API accepts a budget in the middle of a turn only if the turn began with a thinking block. */
function startedWithoutThinking(messages: readonly WireMessage[]): boolean {
  const asked = messages.findLastIndex(({ role, content }) => role === 'user' && !content[0]?.toolResult)
  const opening = messages[asked + 1]?.content[0]
  return opening !== undefined && !opening.reasoningContent
}
