import { LRUCache } from 'lru-cache'

const MAX_TIME_ZONES = 128
const MINUTE_MS = 60_000

/** A formatter is slow to make and to use, so each zone keeps its last answer. */
const zones = new LRUCache<string, { format: Intl.DateTimeFormat; minute: number; date: string }>({
  max: MAX_TIME_ZONES,
})

const twoDigits = (value: number) => String(value).padStart(2, '0')

/** The date as YYYY-MM-DD in `timeZone`, or in the machine's. An unknown zone is a `RangeError`. */
export function localDate(now: Date, timeZone?: string): string {
  // Starting Intl slows a command, and the machine's own zone does not need it.
  if (!timeZone) return `${now.getFullYear()}-${twoDigits(now.getMonth() + 1)}-${twoDigits(now.getDate())}`
  let zone = zones.get(timeZone)
  if (!zone) {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' })
    zone = { format, minute: Number.NaN, date: '' }
    zones.set(timeZone, zone)
  }
  const minute = Math.floor(now.getTime() / MINUTE_MS)
  if (minute !== zone.minute) {
    const parts = Object.fromEntries(zone.format.formatToParts(now).map(({ type, value }) => [type, value]))
    zone.date = `${parts.year}-${parts.month}-${parts.day}`
    zone.minute = minute
  }
  return zone.date
}

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(localDate(new Date(), name))
  } catch {
    return false
  }
}
