import { isObject, type JsonObject } from '../../core/json.ts'
import type { ReasoningSettings } from '../../core/request.ts'

export const MIN_BUDGET = 1024
const MEDIUM = 4096
const BUDGETS: Record<string, number> = { minimal: 1024, low: 1024, high: 16_000, xhigh: 24_000, max: 24_000 }

/** These always think, and so refuse a forced tool. */
export const ALWAYS_THINKS = /(opus|sonnet)-5[-.][5-9](?!\d)|fable-5[-.][1-9](?!\d)|(opus|sonnet|fable)-[6-9](?!\d)/

/** The kinds of `thinking` that a model takes, at Anthropic or on Bedrock. */
export interface ThinkingKinds {
  budgets: boolean
  adaptive: boolean
  disables: boolean
}

/** How many tokens Claude is to think for, also where the client's format only knows efforts. */
export function wantedBudget({ budgetTokens, effort = '' }: ReasoningSettings): number {
  return budgetTokens ?? (Object.hasOwn(BUDGETS, effort) ? BUDGETS[effort] : undefined) ?? MEDIUM
}

/** A budget must stay under the output limit, which shrinks with each round. Undefined where none can. */
export function budgetWithin(wanted: number, maxTokens: number): number | undefined {
  const budget = Math.max(MIN_BUDGET, wanted < maxTokens ? wanted : Math.floor(maxTokens / 2))
  return budget < maxTokens ? budget : undefined
}

/** The `thinking` that the config's `extra_body` sets. It too must fit each round. */
export function configuredThinking(thinking: unknown): ReasoningSettings | undefined {
  const { type, budget_tokens } = isObject(thinking) ? thinking : {}
  if (type === 'enabled') return { mode: 'on', budgetTokens: Number(budget_tokens) }
  return type === 'adaptive' ? { mode: 'adaptive' } : undefined
}

/** `given` is the client's own setting, where it speaks Messages. `allowed` gives the budget that this round allows. */
export function writeThinking(
  reasoning: ReasoningSettings | undefined,
  given: JsonObject,
  kinds: ThinkingKinds,
  allowed: (wanted: number) => number | undefined,
): JsonObject | undefined {
  if (!reasoning?.mode) return undefined
  const { type, budget_tokens, ...options } = given
  const disabled = kinds.disables ? { type: 'disabled' } : undefined
  if (reasoning.mode === 'off') return disabled
  if (kinds.adaptive && (reasoning.mode === 'adaptive' || !kinds.budgets))
    return { ...options, type: type === 'between_tools' ? type : 'adaptive' }
  const budget = kinds.budgets ? allowed(wantedBudget(reasoning)) : undefined
  return budget ? { ...options, type: 'enabled', budget_tokens: budget } : disabled
}
