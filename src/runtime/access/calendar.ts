import { localDate } from '../local-date.ts'

const DAY_MS = 24 * 3600 * 1000

export type Calendar = ReturnType<typeof createCalendar>

export function createCalendar(timeZone: string | undefined, clock: (() => Date) | undefined) {
  const now = clock ? () => clock().getTime() : Date.now
  const dateAt = (second: number) => localDate(new Date(second * 1000), timeZone)
  let cached = { date: '', from: 0, until: 0 }

  /** The day's end is found once, by binary search, which works for days of 23 or 25 hours too. */
  function dayAt(second: number): typeof cached {
    if (second >= cached.from && second < cached.until) return cached
    const date = dateAt(second)
    let last = second
    let until = second + (2 * DAY_MS) / 1000
    while (until - last > 1) {
      const middle = Math.floor((last + until) / 2)
      if (dateAt(middle) === date) last = middle
      else until = middle
    }
    cached = { date, from: second, until }
    return cached
  }

  const today = () => dayAt(Math.floor(now() / 1000)).date

  return {
    now,
    today,
    secondsToTomorrow() {
      const second = Math.floor(now() / 1000)
      return dayAt(second).until - second
    },
    /** Today first. */
    lastDays(count: number) {
      const midnight = Date.parse(today())
      return Array.from({ length: count }, (_, back) => new Date(midnight - back * DAY_MS).toISOString().slice(0, 10))
    },
  }
}
