import type { ReasoningSettings } from '../conversation/request.ts'

export const MIN_BUDGET = 1024
const MEDIUM = 4096
const BUDGETS: Record<string, number> = { minimal: 1024, low: 1024, high: 16_000, xhigh: 24_000, max: 24_000 }

/** How many tokens Claude is to think for, also where the client's format only knows efforts. */
export function wantedBudget({ budgetTokens, effort = '' }: ReasoningSettings): number {
  return budgetTokens ?? (Object.hasOwn(BUDGETS, effort) ? BUDGETS[effort] : undefined) ?? MEDIUM
}

/** A budget must stay under the output limit, which shrinks with each round. Undefined where none can. */
export function budgetWithin(wanted: number, maxTokens: number): number | undefined {
  const budget = Math.max(MIN_BUDGET, wanted < maxTokens ? wanted : Math.floor(maxTokens / 2))
  return budget < maxTokens ? budget : undefined
}
