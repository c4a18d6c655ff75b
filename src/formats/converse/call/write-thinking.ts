import { isObject, type JsonObject } from '../../../conversation/json.ts'
import type { ModelRequest, ReasoningSettings } from '../../../conversation/request.ts'
import type { Upstream } from '../../called-format.ts'
import type { WireMessage } from '../wire.ts'
import type { Dialect } from './dialect.ts'

const MIN_BUDGET = 1024
const ANSWER_TOKENS = 4096
const BUDGETS: Record<string, number> = { minimal: 1024, low: 1024, medium: 4096, high: 16_000, xhigh: 24_000 }

/** How a model is told to think, and what that rules out. */
export interface Thinking {
  fields?: JsonObject
  effort?: string | undefined
  maxTokens: number | undefined
  fixesSampling?: boolean
  barsForcing?: boolean
}

export function writeThinking(
  request: ModelRequest,
  messages: WireMessage[],
  dialect: Dialect,
  upstream: Upstream,
): Thinking {
  const limit = request.maxOutputTokens && Math.min(request.maxOutputTokens, dialect.maxTokens)
  const { mode, effort: asked } = request.reasoning ?? {}
  const effort = asked === 'minimal' ? 'low' : asked === 'xhigh' || asked === 'max' ? 'high' : (asked ?? 'medium')
  if (!dialect.thinks) return { maxTokens: limit }
  if (dialect.family === 'claude' || dialect.family === 'unknown')
    return forClaude(request.reasoning ?? configured(upstream), limit, messages, dialect)
  if (mode === 'on' && upstream.model.includes('openai.'))
    return { fields: { reasoning_effort: effort }, maxTokens: limit }
  if (mode !== 'on' || !upstream.model.includes('nova-2')) return { maxTokens: limit }
  // At high effort Nova takes no output limit.
  const maxReasoningEffort = effort === 'high' && limit ? 'medium' : effort
  const fields = { reasoningConfig: { type: 'enabled', maxReasoningEffort } }
  return { fields, maxTokens: limit, fixesSampling: maxReasoningEffort === 'high' }
}

function configured({ defaults }: Upstream): ReasoningSettings | undefined {
  const thinking = isObject(defaults?.additionalModelRequestFields) && defaults.additionalModelRequestFields.thinking
  return isObject(thinking) && thinking.type === 'enabled'
    ? { mode: 'on', budgetTokens: Number(thinking.budget_tokens) }
    : undefined
}

function forClaude(
  reasoning: ReasoningSettings | undefined,
  limit: number | undefined,
  messages: WireMessage[],
  dialect: Dialect,
): Thinking {
  const { mode, budgetTokens, effort } = reasoning ?? {}
  const disabled = { fields: { thinking: { type: 'disabled' } }, maxTokens: limit }
  if (mode === 'off') return disabled
  const level = dialect.effort ? (effort === 'minimal' ? 'low' : effort) : undefined
  if (!mode) return { effort: level, maxTokens: limit }
  if (mode === 'adaptive' || !dialect.budgets)
    return { fields: { thinking: { type: 'adaptive' } }, effort: level, maxTokens: limit, fixesSampling: true }
  const wanted = budgetTokens ?? BUDGETS[effort ?? 'medium'] ?? ANSWER_TOKENS
  const maxTokens = limit ?? Math.min(wanted + ANSWER_TOKENS, dialect.maxTokens)
  const budget = wanted < maxTokens ? wanted : Math.max(MIN_BUDGET, Math.floor(maxTokens / 2))
  const asked = messages.findLastIndex(({ role, content }) => role === 'user' && !content[0]?.toolResult)
  const opening = messages[asked + 1]?.content[0]
  if (budget >= maxTokens || (opening && !opening.reasoningContent)) return disabled
  return {
    fields: { thinking: { type: 'enabled', budget_tokens: budget } },
    maxTokens,
    fixesSampling: true,
    barsForcing: true,
  }
}
