import type { Counters } from '../store/store.ts'
import type { Caller } from './caller.ts'

export const USAGE_DAYS = 400
export const USAGE_TTL_SECONDS = (USAGE_DAYS + 1) * 24 * 3600

/** What one key used on one day. `spend` is in US dollars. */
export interface UsageRow {
  key: string
  /** Set in usage by person. */
  person?: string
  /** As `2027-01-01`, in the configured time zone. */
  day: string
  requests: number
  searches: number
  documentSearches: number
  fetches: number
  spend: number
  inputTokens: number
  outputTokens: number
  /** Each engine's share of `searches` and `spend`. */
  engines: Record<string, { searches: number; spend: number }>
}

export const MEASURES = [
  'requests',
  'searches',
  'documentSearches',
  'fetches',
  'spend',
  'inputTokens',
  'outputTokens',
] as const

export type Measure = (typeof MEASURES)[number]

/** Money is counted in whole millionths of a dollar, so that sums are exact. */
export function toMicroDollars(dollars: number): number {
  return Math.round(dollars * 1e6)
}

/** A counter's name is `use:DAY:KEY:MEASURE`, or `use:DAY:KEY:MEASURE:ENGINE`. This is its part before the measure. */
export function usagePrefix(day: string, key: string): string {
  return `use:${day}:${encodeURIComponent(key)}:`
}

/** A person's counter is `person:DAY:KEY:PERSON:MEASURE`, perhaps with an engine too. */
export function personPrefix(day: string, key: string, person: string): string {
  return `person:${day}:${encodeURIComponent(key)}:${encodeURIComponent(person)}:`
}

export interface UsageFilter {
  key?: string | undefined
  /** A row for each person, in place of each key. */
  byPerson?: boolean
  person?: string | undefined
}

export async function readUsage(counters: Counters, day: string, only: UsageFilter): Promise<UsageRow[]> {
  const byPerson = only.byPerson || only.person !== undefined
  const ofKey = only.key === undefined ? '' : `${encodeURIComponent(only.key)}:`
  const rows = new Map<string, UsageRow>()
  for (const [counter, count] of await counters.list(`${byPerson ? 'person' : 'use'}:${day}:${ofKey}`)) {
    const parts = counter.split(':').slice(2)
    const owner = parts.splice(0, byPerson ? 2 : 1)
    const [key = '', person] = owner.map(decodeURIComponent)
    const [name, ...engineParts] = parts
    const measure = MEASURES.find((known) => known === name)
    if (!measure || count === 0 || person !== (only.person ?? person)) continue
    const id = owner.join(':')
    const row = rows.get(id) ?? { ...emptyRow(key, day), ...(byPerson && { person }) }
    rows.set(id, row)
    const amount = measure === 'spend' ? count / 1e6 : count
    if (engineParts.length === 0) row[measure] = amount
    else {
      const engine = engineParts.join(':')
      row.engines = { ...row.engines, [engine]: { searches: 0, spend: 0, ...row.engines[engine], [measure]: amount } }
    }
  }
  return [...rows.values()].sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1))
}

const orderOf = ({ key, person = '' }: UsageRow) => `${key}\0${person}`

const DAILY_CAPS = ['searches', 'fetches', 'spend'] as const

/** Each daily cap of a key, and what is left of it after `today`'s use. */
export function capsOf({ name, limits }: Caller, today: UsageRow | undefined) {
  return DAILY_CAPS.flatMap((measure) => {
    const cap = limits[`${measure}_per_day`]
    if (cap === undefined) return []
    return { key: name, measure, cap, left: Math.max(0, toMicroDollars(cap - (today?.[measure] ?? 0)) / 1e6) }
  })
}

function emptyRow(key: string, day: string): UsageRow {
  return {
    key,
    day,
    requests: 0,
    searches: 0,
    documentSearches: 0,
    fetches: 0,
    spend: 0,
    inputTokens: 0,
    outputTokens: 0,
    engines: {},
  }
}
