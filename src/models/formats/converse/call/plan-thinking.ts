import { isObject, type JsonObject } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import { isForced } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { budgetWithin, configuredThinking, wantedBudget, writeThinking } from '../../claude-thinking.ts'
import type { WireMessage } from '../wire.ts'
import type { Dialect } from './dialect.ts'

/** Room for the answer beside a budget, where the client sets no limit: Bedrock's own may be below the budget. */
const ANSWER_TOKENS = 8192

/** How a model is told to think, and what that rules out. */
export interface Thinking {
  fields?: JsonObject
  effort?: string | undefined
  maxTokens: number | undefined
  fixesSampling?: boolean
  barsForcing?: boolean
}

export function planThinking(
  request: ModelRequest,
  messages: WireMessage[],
  dialect: Dialect,
  upstream: Upstream,
): Thinking {
  const maxTokens = request.maxOutputTokens && Math.min(request.maxOutputTokens, dialect.maxTokens)
  if (!dialect.thinks) return { maxTokens }
  if (dialect.family === 'claude' || dialect.family === 'unknown')
    return forClaude({ ...request, maxOutputTokens: maxTokens }, messages, dialect, upstream)

  const { mode, effort: asked = 'medium' } = request.reasoning ?? {}
  const effort = asked === 'minimal' ? 'low' : asked === 'xhigh' || asked === 'max' ? 'high' : asked
  if (mode === 'on' && upstream.model.includes('openai.')) return { fields: { reasoning_effort: effort }, maxTokens }
  if (mode !== 'on' || !upstream.model.includes('nova-2')) return { maxTokens }
  // At high effort Nova takes no output limit.
  const maxReasoningEffort = effort === 'high' && maxTokens ? 'medium' : effort
  const fields = { reasoningConfig: { type: 'enabled', maxReasoningEffort } }
  return { fields, maxTokens, fixesSampling: maxReasoningEffort === 'high' }
}

function forClaude(request: ModelRequest, messages: WireMessage[], dialect: Dialect, { defaults }: Upstream): Thinking {
  const { maxOutputTokens: limit, toolChoice, offersClientTools, extras } = request
  const configured = isObject(defaults?.additionalModelRequestFields) ? defaults.additionalModelRequestFields : {}
  const reasoning = request.reasoning ?? configuredThinking(configured.thinking) ?? {}
  const roomy = limit ?? Math.min(wantedBudget(reasoning) + ANSWER_TOKENS, dialect.maxTokens)
  // A budget bars forcing. The loop sees to it that a forced search of ours runs; a client's tool has no way round.
  const mustForce = offersClientTools && isForced(toolChoice)
  const given = extras?.messages?.thinking
  const thinking = writeThinking(reasoning, isObject(given) ? given : {}, dialect, (wanted) =>
    mustForce || lacksOpeningThought(messages) ? undefined : budgetWithin(wanted, roomy),
  )
  const hasBudget = thinking?.type === 'enabled'
  const takesEffort = dialect.effort && !hasBudget && thinking?.type !== 'disabled' && reasoning.mode !== 'off'
  return {
    fields: { thinking },
    effort: takesEffort ? reasoning.effort?.replace('minimal', 'low') : undefined,
    maxTokens: hasBudget ? roomy : limit,
    fixesSampling: thinking && thinking.type !== 'disabled',
    barsForcing: hasBudget,
  }
}

/** With a budget, a turn that is under way must have begun with thinking. */
function lacksOpeningThought(messages: readonly WireMessage[]): boolean {
  const asked = messages.findLastIndex(({ role, content }) => role === 'user' && !content[0]?.toolResult)
  const opening = messages[asked + 1]?.content[0]
  return opening !== undefined && !opening.reasoningContent
}
