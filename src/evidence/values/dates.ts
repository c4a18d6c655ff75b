import type { Value } from './value.ts'

type Parts = Record<string, string | undefined>

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')
const MONTH_NAME = 'january|february|april|june|july|august|september|october|november|december'
const MONTH = String.raw`\b(?<month>${MONTH_NAME}|march|sept|${MONTHS.join('|')})\b\.?`
const DAY = String.raw`(?<![\d.:])(?<day>[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b(?![:.]\d)`
const YEAR = String.raw`(?<year>(?:1\d|20)\d\d)(?!\d)`
const HALF_BEFORE = '(?:(?<half>오전|오후|새벽|아침|낮|저녁|밤|午前|午後|上午|下午|晚上) ?)?'
const HALF_AFTER = String.raw`(?<after>[ap])\.?m\b`
const WEEKDAYS = ['mon월', 'tues화', 'wednes수', 'thurs목', 'fri금', 'satur토', 'sun일']
const WEEKDAY = /\b(mon|tues|wednes|thurs|fri|satur|sun)days?\b|([월화수목금토일])요일/g
const WEEKDAY_RANGE = /(?:days?|요일) ?(?:[-–~]|to|through|부터|에서) ?(?:[a-z]+day|.요일)|[월화수목금토] ?[-~] ?.요일/
const AFTERNOON = /p|오후|낮|저녁|밤|午後|下午|晚上/

/** Tried in this order. Each part of a date is a value of its own, so "March 2024" agrees with 2024-03-05. */
const PATTERNS = [
  String.raw`(?<!\d)${YEAR}[-./] ?(?<month>1[0-2]|0?[1-9])[-./] ?${DAY}`,
  String.raw`(?<![\d.])(?<either>\d\d?)[/.-](?<or>\d\d?)[/.-]${YEAR}`,
  String.raw`(?<!\d)${YEAR}[.-](?<month>0[1-9])(?!\d)`,
  String.raw`${MONTH} (?:the )?${DAY}(?: ?(?:[-–]|to|and) ?(?<last>[12]?\d|3[01])\b)?`,
  `${DAY} (?:of )?${MONTH}`,
  String.raw`${MONTH}(?=,? (?:of )?\d{4})`,
  String.raw`\b(?<month>${MONTH_NAME}|(?<=\b(?:in|last|next|since|until|of|by|early|late|from|on|mid)[ -])(?:may|march))\b`,
  String.raw`(?<!\d)(?<month>1[0-2]|0?[1-9]) ?[월月](?: ?(?<day>\d\d?) ?[일日号]?(?:(?:부터)? ?[~-]? ?(?<last>\d\d?)일)?(?<=[일日号]))?`,
  String.raw`${HALF_BEFORE}(?<![\d:])(?<hour>[01]?\d|2[0-4]):(?<minute>[0-5]\d)(?::\d\d)?(?!\d)(?: ?${HALF_AFTER})?`,
  String.raw`(?<![\d.])(?<hour>1[0-2]|0?\d)(?:\.(?<minute>[0-5]\d))? ?(?:${HALF_AFTER}|o['’]clock)`,
  String.raw`${HALF_BEFORE}(?<!\d)(?<hour>[01]?\d|2[0-4]) ?[시時点](?![간間즌리])(?: ?(?<minute>\d\d?(?= ?[분分])|[반半]))?`,
  String.raw`(?<noon>\bnoon\b|정오)|(?<midnight>\bmidnight\b|자정)`,
].map((pattern) => new RegExp(pattern, 'g'))
const MAY_HOLD_DATE = new RegExp(
  String.raw`\d(?:[-./:]| ?(?:[월月시時点]|[ap]\.?m|o['’]))|\b(?:${MONTHS.join('|')}|noon|midn)|정오|자정`,
)

function timeOf({ hour, minute = '0', half, after, noon, midnight }: Parts) {
  if (noon || midnight) return { amount: noon ? 720 : 0, unit: '24h' }
  const named = half ?? after
  const isAfternoon = AFTERNOON.test(named ?? '') && !(half === '밤' && Number(hour) % 12 < 5)
  const hours = named ? (Number(hour) % 12) + (isAfternoon ? 12 : 0) : Number(hour) % 24
  const amount = 60 * hours + (/\d/.test(minute) ? Number(minute) : 30)
  return { amount, unit: named || hours > 12 ? '24h' : undefined }
}

function valuesOfParts(parts: Parts): Pick<Value, 'kind' | 'amount' | 'unit'>[] {
  const { year, month, day, last, either, or, hour, noon, midnight } = parts
  if (hour || noon || midnight) return [{ kind: 'time', ...timeOf(parts) }]
  const monthNumber = month && (MONTHS.indexOf(month.slice(0, 3)) + 1 || month)
  // 3/5/2024 is March in one country and May in another, so its parts are plain numbers.
  const amounts = { year: [year], month: [monthNumber], day: [day, last], number: [either, or] }
  return Object.entries(amounts).flatMap(([kind, all]) =>
    all.filter(Boolean).map((amount) => ({ kind, amount: Number(amount) })),
  )
}

/** A range, such as "Monday to Friday", holds days that it does not name, so it gives none. */
function weekdaysOf(folded: string): Value[] {
  if (!/day|요일/.test(folded) || WEEKDAY_RANGE.test(folded)) return []
  return [...folded.matchAll(WEEKDAY)].map(({ 0: written, 1: english, 2: korean = '', index: start }) => {
    const amount = WEEKDAYS.findIndex((names) => names.includes(english ?? korean))
    return { kind: 'weekday', amount, step: 0, unit: 'weekday', spelling: 'words', start, end: start + written.length }
  })
}

/** The dates and times of a folded text, and the text with them blanked out. */
export function readDates(folded: string): { values: Value[]; rest: string } {
  const values = weekdaysOf(folded)
  let rest = folded
  if (!MAY_HOLD_DATE.test(folded)) return { values, rest }
  for (const pattern of PATTERNS) {
    rest = rest.replace(pattern, (written: string, ...found) => {
      const start: number = found.at(-3)
      for (const part of valuesOfParts(found.at(-1)))
        values.push({ ...part, step: 0, start, end: start + written.length })
      return '#'.repeat(written.length)
    })
  }
  return { values, rest }
}
