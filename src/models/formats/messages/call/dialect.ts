import { DoornoteError } from '../../../../core/error.ts'
import { ALWAYS_THINKS, type ThinkingKinds } from '../../claude-thinking.ts'
import type { HistoryDialect } from './write-messages.ts'

/** What one model takes. Each generation refuses a different part of the format. */
export interface Dialect extends HistoryDialect, ThinkingKinds {
  forces: boolean
  effort: boolean
  temperature: boolean
  topP: boolean
  maxTokens: number
}

/** It hopes for the best wherever a refusal will say so plainly. */
export function dialectOf(model: string): Dialect {
  const alwaysThinks = ALWAYS_THINKS.test(model)
  return {
    systemEntries: true,
    signatures: true,
    forces: !alwaysThinks,
    budgets: true,
    adaptive: true,
    disables: !alwaysThinks,
    effort: true,
    temperature: true,
    topP: true,
    maxTokens: Number.POSITIVE_INFINITY,
  }
}

type Ability = Exclude<keyof Dialect, 'maxTokens'>

const LESSONS: [refusal: RegExp, lacks: Ability][] = [
  // The date in our tools' description changes at midnight, and with it the prefix that a signature is bound to.
  [/bound to a different conversation|invalid .?signature/i, 'signatures'],
  [/tool_choice/, 'forces'],
  [/thinking\.type\.enabled/, 'budgets'],
  [/adaptive/i, 'adaptive'],
  [/thinking\.type\.disabled|disabl.*thinking|thinking.*cannot be disabled/i, 'disables'],
  [/effort/i, 'effort'],
  [/top_p/, 'topP'],
  [/temperature/, 'temperature'],
  [/role.{0,20}system|system.{0,20}role/i, 'systemEntries'],
]

/** The model's own output limit, where this refusal names it. */
export function limitIn(error: unknown): number | undefined {
  const limit = error instanceof DoornoteError && /max_tokens: \d+ > (\d+)/.exec(error.message)?.[1]
  return limit ? Number(limit) : undefined
}

/** The dialect that this refusal calls for, if there is one that has not been tried. */
export function dialectAfter(error: unknown, dialect: Dialect): Dialect | undefined {
  if (!(error instanceof DoornoteError) || error.code !== 'upstream_refused' || error.status !== 400) return undefined
  const maxTokens = limitIn(error)
  if (maxTokens && maxTokens < dialect.maxTokens) return { ...dialect, maxTokens }
  const lesson = LESSONS.find(([refusal, lacks]) => dialect[lacks] && refusal.test(error.message))
  return lesson && { ...dialect, [lesson[1]]: false }
}
