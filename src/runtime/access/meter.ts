import { DoornoteError } from '../../core/error.ts'
import { countIn } from '../../core/json.ts'
import type { CounterChange, Counters } from '../store/store.ts'
import type { Calendar } from './calendar.ts'
import type { Caller, Use } from './caller.ts'
import { MEASURES, type Measure, toMicroDollars, USAGE_TTL_SECONDS, usagePrefix } from './usage.ts'
import type { UsageBuffer } from './usage-buffer.ts'

export interface Limits {
  requests_per_minute?: number
  searches_per_day?: number
  fetches_per_day?: number
  /** In US dollars. */
  spend_per_day?: number
}

export interface MeterDependencies {
  counters: Counters
  usageBuffer: UsageBuffer
  calendar: Calendar
  onUse?: (caller: string, use: Use) => void
}

const RATE_WINDOW_SECONDS = 60
const RATE_STEP_SECONDS = 10

export function createMeter(
  name: string,
  limits: Limits,
  { counters, usageBuffer, calendar, onUse }: MeterDependencies,
): Pick<Caller, 'admit' | 'charge' | 'recordTokens'> {
  const spendCap = limits.spend_per_day === undefined ? undefined : toMicroDollars(limits.spend_per_day)
  let cached = namesOn('')

  function namesOn(day: string): { day: string } & Record<Measure, string> {
    const names = MEASURES.map((measure) => [measure, usagePrefix(day, name) + measure])
    return { day, ...Object.fromEntries(names) }
  }

  /** The names of today's counters. Reusing the strings saves building and hashing them for each request. */
  function today(): typeof cached {
    const day = calendar.today()
    if (day !== cached.day) cached = namesOn(day)
    return cached
  }

  /**
   * A sliding window: a one-minute window starts every ten seconds, and a request counts in each that contains it. Fixed
   * windows would allow twice the rate around the start of a minute.
   */
  async function admitAtRate(cap: number): Promise<void> {
    const second = Math.floor(calendar.now() / 1000)
    const windows: CounterChange[] = []
    // The window that ends last comes first, so the first full window gives the longest wait.
    const lastEnd = second - (second % RATE_STEP_SECONDS) + RATE_WINDOW_SECONDS
    for (let end = lastEnd; end > second; end -= RATE_STEP_SECONDS) {
      windows.push({ key: `rate:${end}:${name}`, amount: 1, cap, ttlSeconds: 2 * RATE_WINDOW_SECONDS })
    }
    const full = await counters.add(windows)
    if (full) {
      const retryAfterSeconds = lastEnd - windows.indexOf(full) * RATE_STEP_SECONDS - second
      throw new DoornoteError(
        'rate_limited',
        `The key "${name}" is at its limit (requests_per_minute: ${cap}). Try again in ${retryAfterSeconds} s.`,
        { retryAfterSeconds },
      )
    }
    usageBuffer.add(today().requests, 1)
  }

  /** The count comes first and the spend second. */
  function changesFor(use: Use): CounterChange[] {
    const { searches, fetches, spend } = today()
    const price = toMicroDollars(use.price)
    const change = (key: string, amount: number, cap?: number) => ({ key, amount, cap, ttlSeconds: USAGE_TTL_SECONDS })
    if (use.kind === 'fetch') return [change(fetches, 1, limits.fetches_per_day), change(spend, price, spendCap)]
    return [
      change(searches, 1, limits.searches_per_day),
      change(spend, price, spendCap),
      change(`${searches}:${use.engine}`, 1),
      change(`${spend}:${use.engine}`, price),
    ]
  }

  function overBudget(setting: keyof Limits): DoornoteError {
    return new DoornoteError(
      'budget_exceeded',
      `The key "${name}" has reached today's cap (${setting}: ${limits[setting]}). Wait for tomorrow, or ask the ` +
        'operator to raise it.',
      { retryAfterSeconds: calendar.secondsToTomorrow() },
    )
  }

  /** The use is in the store before the work starts, so neither a race nor a crash lets more through than the cap. */
  async function reserve(use: Use, changes: CounterChange[]): Promise<void> {
    const exceeded = await counters.add(changes)
    if (exceeded === changes[0]) throw overBudget(use.kind === 'search' ? 'searches_per_day' : 'fetches_per_day')
    if (exceeded) throw overBudget('spend_per_day')
  }

  return {
    admit() {
      if (limits.requests_per_minute !== undefined) return admitAtRate(limits.requests_per_minute)
      usageBuffer.add(today().requests, 1)
      return undefined
    },
    async charge(use, work) {
      const changes = changesFor(use)
      const capped = changes.some(({ cap }) => cap !== undefined)
      if (capped) await reserve(use, changes)
      let failed = false
      try {
        return await work()
      } catch (error) {
        // Work that its client aborted may be billed all the same. Refunding it would let clients bypass every cap.
        failed = !(error instanceof Error && error.name === 'AbortError')
        throw error
      } finally {
        if (!failed) {
          if (!capped) for (const { key, amount } of changes) usageBuffer.add(key, amount)
          onUse?.(name, use)
        } else if (capped) {
          for (const { key, amount } of changes) usageBuffer.add(key, -amount)
          await usageBuffer.flush()
        }
      }
    },
    recordTokens(inputTokens, outputTokens) {
      const names = today()
      usageBuffer.add(names.inputTokens, countIn(inputTokens))
      usageBuffer.add(names.outputTokens, countIn(outputTokens))
    },
  }
}
