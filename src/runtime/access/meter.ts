import { DoornoteError } from '../../core/error.ts'
import { countIn } from '../../core/json.ts'
import type { CounterChange, Counters } from '../store/store.ts'
import type { Calendar } from './calendar.ts'
import type { Limits, Use } from './caller.ts'
import { OTHERS, type People } from './people.ts'
import { MEASURES, type Measure, personPrefix, toMicroDollars, USAGE_TTL_SECONDS, usagePrefix } from './usage.ts'
import type { UsageBuffer } from './usage-buffer.ts'

export interface MeterDependencies {
  counters: Counters
  usageBuffer: UsageBuffer
  calendar: Calendar
  people: People
  onUse?: (caller: string, use: Use) => void
}

/** `setting` names the cap, where there is one. */
type Change = CounterChange & { setting?: keyof Limits }

const RATE_WINDOW_SECONDS = 60
const RATE_STEP_SECONDS = 10

export function createMeter(
  name: string,
  limits: Limits,
  { counters, usageBuffer, calendar, people, onUse }: MeterDependencies,
) {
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
      windows.push({
        key: `rate:${end}:${name}`,
        amount: 1,
        cap,
        bestEffort: true,
        ttlSeconds: 2 * RATE_WINDOW_SECONDS,
      })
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

  /** The changes to the counters whose names start with `prefix`, which is the key's or a person's. */
  function changesFor(prefix: string, use: Use, countCap?: keyof Limits, capsSpend = false): Change[] {
    const price = toMicroDollars(use.price)
    function change(measure: string, amount: number, setting?: keyof Limits): Change {
      const cap = setting === 'spend_per_day' ? spendCap : setting && limits[setting]
      return { key: prefix + measure, amount, cap, setting, ttlSeconds: USAGE_TTL_SECONDS }
    }
    const spend = change('spend', price, capsSpend ? 'spend_per_day' : undefined)
    if (use.kind === 'fetch') return [change('fetches', 1, countCap), spend]
    const ofEngine = [change(`searches:${use.engine}`, 1), change(`spend:${use.engine}`, price)]
    return [change('searches', 1, countCap), spend, ...ofEngine]
  }

  /** Counts for a person without waiting for the store. While it is down, one who is new today counts with the others. */
  function countFor(person: string, day: string, count: (prefix: string) => void): void {
    const countAs = (counted: string) => count(personPrefix(day, name, counted))
    people.countedAs(day, name, person).then(countAs, () => countAs(OTHERS))
  }

  function addLater(changes: readonly Change[], sign = 1): void {
    for (const { key, amount } of changes) usageBuffer.add(key, sign * amount)
  }

  /** The use is in the store before the work starts, so neither a race nor a crash lets more through than the cap. */
  async function reserve(changes: Change[]): Promise<void> {
    const exceeded = await counters.add(changes)
    const setting = changes.find((change) => change === exceeded)?.setting
    if (!setting) return
    const who = setting === 'searches_per_person_per_day' ? 'This person' : `The key "${name}"`
    throw new DoornoteError(
      'budget_exceeded',
      `${who} has reached today's cap (${setting}: ${limits[setting]}). Wait for tomorrow, or ask the operator to raise it.`,
      { retryAfterSeconds: calendar.secondsToTomorrow() },
    )
  }

  return {
    admit(): Promise<void> | undefined {
      if (limits.requests_per_minute !== undefined) return admitAtRate(limits.requests_per_minute)
      usageBuffer.add(today().requests, 1)
      return undefined
    },
    countRequestOf(person: string | undefined): void {
      if (person) countFor(person, calendar.today(), (prefix) => usageBuffer.add(`${prefix}requests`, 1))
    },
    async charge<T>(person: string | undefined, use: Use, work: () => Promise<T>): Promise<T> {
      const day = calendar.today()
      const isSearch = use.kind === 'search'
      const changes = changesFor(usagePrefix(day, name), use, isSearch ? 'searches_per_day' : 'fetches_per_day', true)
      const capsPerson = person && isSearch && limits.searches_per_person_per_day !== undefined
      if (capsPerson) {
        const prefix = personPrefix(day, name, await people.countedAs(day, name, person))
        changes.push(...changesFor(prefix, use, 'searches_per_person_per_day'))
      }
      const capped = changes.some(({ cap }) => cap !== undefined)
      if (capped) await reserve(changes)
      let failed = false
      try {
        return await work()
      } catch (error) {
        // Work that its client aborted may be billed all the same. Refunding it would let clients bypass every cap.
        failed = !(error instanceof Error && error.name === 'AbortError')
        throw error
      } finally {
        if (!failed) {
          if (!capped) addLater(changes)
          if (person && !capsPerson) countFor(person, day, (prefix) => addLater(changesFor(prefix, use)))
          onUse?.(name, use)
        } else if (capped) {
          addLater(changes, -1)
          await usageBuffer.flush()
        }
      }
    },
    recordDocumentSearch(person: string | undefined): void {
      const { day, documentSearches } = today()
      usageBuffer.add(documentSearches, 1)
      if (person) countFor(person, day, (prefix) => usageBuffer.add(`${prefix}documentSearches`, 1))
    },
    recordTokens(person: string | undefined, inputTokens: number, outputTokens: number): void {
      const names = today()
      usageBuffer.add(names.inputTokens, countIn(inputTokens))
      usageBuffer.add(names.outputTokens, countIn(outputTokens))
      if (!person) return
      countFor(person, names.day, (prefix) => {
        usageBuffer.add(`${prefix}inputTokens`, countIn(inputTokens))
        usageBuffer.add(`${prefix}outputTokens`, countIn(outputTokens))
      })
    },
  }
}
