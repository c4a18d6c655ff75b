import { isObject, type JsonObject } from '../../core/json.ts'
import type { ReasoningSettings } from '../../core/request.ts'

export const MIN_BUDGET = 1024
const MEDIUM = 4096
const BUDGETS: Record<string, number> = { minimal: 1024, low: 1024, high: 16_000, xhigh: 24_000, max: 24_000 }

/** These models cannot turn thinking off, so they reject a forced tool. */
const ALWAYS_THINKS = /(opus|sonnet)-5[-.][5-9](?!\d)|fable-5[-.][1-9](?!\d)|(opus|sonnet|fable)-[6-9](?!\d)/

export function claudeCapabilities(model: string) {
  return {
    thinkingBudget: true,
    adaptiveThinking: true,
    canDisableThinking: !ALWAYS_THINKS.test(model),
    /** Accepts its earlier thinking blocks in the history. */
    signatures: true,
    effort: true,
    temperature: true,
    topP: true,
    maxTokens: Number.POSITIVE_INFINITY,
  }
}

export type ClaudeCapabilities = ReturnType<typeof claudeCapabilities>

/** The thinking budget in tokens. A client that gives only an effort level gets the budget for that level. */
export function wantedBudget({ budgetTokens, effort = '' }: ReasoningSettings): number {
  return budgetTokens ?? (Object.hasOwn(BUDGETS, effort) ? BUDGETS[effort] : undefined) ?? MEDIUM
}

/** A budget must stay under the output limit, which shrinks with each round. Undefined if no budget fits. */
export function budgetWithin(wanted: number, maxTokens: number): number | undefined {
  const budget = Math.max(MIN_BUDGET, wanted < maxTokens ? wanted : Math.floor(maxTokens / 2))
  return budget < maxTokens ? budget : undefined
}

/** The `thinking` that the config's `extra_body` sets. Its budget must also fit each round's output limit. */
export function configuredThinking(thinking: unknown): ReasoningSettings | undefined {
  const { type, budget_tokens } = isObject(thinking) ? thinking : {}
  if (type === 'enabled') return { mode: 'on', budgetTokens: Number(budget_tokens) }
  return type === 'adaptive' ? { mode: 'adaptive' } : undefined
}

/** `given` is the client's own setting, if it uses the Messages format. `allowed` gives this round's budget. */
export function writeThinking(
  reasoning: ReasoningSettings | undefined,
  given: JsonObject,
  supports: ClaudeCapabilities,
  allowed: (wanted: number) => number | undefined,
): JsonObject | undefined {
  if (!reasoning?.mode) return undefined
  const { type, budget_tokens, ...options } = given
  const disabled = supports.canDisableThinking ? { type: 'disabled' } : undefined
  if (reasoning.mode === 'off') return disabled
  if (supports.adaptiveThinking && (reasoning.mode === 'adaptive' || !supports.thinkingBudget))
    return { ...options, type: type === 'between_tools' ? type : 'adaptive' }
  const budget = supports.thinkingBudget ? allowed(wantedBudget(reasoning)) : undefined
  return budget ? { ...options, type: 'enabled', budget_tokens: budget } : disabled
}
