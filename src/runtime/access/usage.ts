import type { Counters } from '../store/store.ts'

export const USAGE_DAYS = 400
export const USAGE_TTL_SECONDS = (USAGE_DAYS + 1) * 24 * 3600

/** What one key used on one day. `spend` is in US dollars. */
export interface UsageRow {
  key: string
  /** As `2027-01-01`, in the configured time zone. */
  day: string
  requests: number
  searches: number
  fetches: number
  spend: number
  inputTokens: number
  outputTokens: number
  /** Each engine's share of `searches` and `spend`. */
  engines: Record<string, { searches: number; spend: number }>
}

export const MEASURES = ['requests', 'searches', 'fetches', 'spend', 'inputTokens', 'outputTokens'] as const

export type Measure = (typeof MEASURES)[number]

/** Money is counted in whole millionths of a dollar, so that sums are exact. */
export function toMicroDollars(dollars: number): number {
  return Math.round(dollars * 1e6)
}

/** A counter's name is `use:DAY:KEY:MEASURE`, or `use:DAY:KEY:MEASURE:ENGINE`. This is its part before the measure. */
export function usagePrefix(day: string, key: string): string {
  return `use:${day}:${encodeURIComponent(key)}:`
}

export async function readUsage(counters: Counters, day: string, only: string | undefined): Promise<UsageRow[]> {
  const rows = new Map<string, UsageRow>()
  for (const [counter, count] of await counters.list(only === undefined ? `use:${day}:` : usagePrefix(day, only))) {
    const [, , encodedKey = '', name, ...engineParts] = counter.split(':')
    const measure = MEASURES.find((known) => known === name)
    if (!measure || count === 0) continue
    const key = decodeURIComponent(encodedKey)
    const row = rows.get(key) ?? emptyRow(key, day)
    rows.set(key, row)
    const amount = measure === 'spend' ? count / 1e6 : count
    if (engineParts.length === 0) row[measure] = amount
    else {
      const engine = engineParts.join(':')
      row.engines = { ...row.engines, [engine]: { searches: 0, spend: 0, ...row.engines[engine], [measure]: amount } }
    }
  }
  return [...rows.values()].sort((a, b) => (a.key < b.key ? -1 : 1))
}

function emptyRow(key: string, day: string): UsageRow {
  return { key, day, requests: 0, searches: 0, fetches: 0, spend: 0, inputTokens: 0, outputTokens: 0, engines: {} }
}
