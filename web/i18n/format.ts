import { language, strings } from './strings.ts'

export const count = new Intl.NumberFormat(language).format

export const percent = new Intl.NumberFormat(language, { style: 'percent' }).format

/** A search costs a fraction of a cent. */
export const dollars = (amount: number) => `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`

export const duration = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`)

export const moment = (time: string) =>
  new Date(time).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short' })

const relative = new Intl.RelativeTimeFormat(language)

/** As "3 minutes ago" or "in 20 seconds". */
export function fromNow(time: string, tense: 'past' | 'future'): string {
  const sign = tense === 'past' ? -1 : 1
  const seconds = Math.max(0, (sign * (Date.parse(time) - Date.now())) / 1000)
  if (tense === 'past' && seconds < 1) return strings.justNow
  const [size, unit] =
    seconds < 60 ? [1, 'second' as const] : seconds < 7200 ? [60, 'minute' as const] : [3600, 'hour' as const]
  return relative.format(sign * Math.floor(seconds / size), unit)
}

/** An ISO date in the reader's language. Engines also give words, such as "2 days ago", which stay as they are. */
export function day(date: string, withYear = true): string {
  const time = Date.parse(/^\d{4}-\d\d-\d\d/.exec(date)?.[0] ?? '')
  if (Number.isNaN(time)) return date
  const year = withYear ? 'numeric' : undefined
  return new Date(time).toLocaleDateString(language, { year, month: 'short', day: 'numeric', timeZone: 'UTC' })
}
