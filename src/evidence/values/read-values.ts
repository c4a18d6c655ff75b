import { readDates } from './dates.ts'
import { FRACTION, percentOf } from './fractions.ts'
import { COUNTER, NUMERAL, readNumeral } from './numerals.ts'
import { convert, UNIT_OF } from './units.ts'
import type { Value } from './value.ts'

const SPELLINGS = [...UNIT_OF.keys()].sort((a, b) => b.length - a.length).join('|')
/** Letters before a number make it a name: H5N1, mp3. */
const QUANTITY = new RegExp(
  String.raw`(?<fraction>${FRACTION})|(?<version>\d{1,4}(?:\.\d{1,4}){2,3})|(?:(?<sign>[$€£¥₩]|\b(?:usd|krw|eur|gbp|jpy)) ?|(?<![a-uw-z\d]|[a-z]v))` +
    String.raw`(?<numeral>${NUMERAL})(?<more>여|\+)?(?:[ -]?(?<unit>${SPELLINGS.replace('$', '\\$')})(?![a-z]|(?<=세)[기대]|(?<=주)[년기]|(?<=분)[기의]|(?<=프로)[그젝세]))?`,
  'g',
)
const HEDGES: [NonNullable<Value['hedge']>, RegExp, RegExp][] = [
  [
    'over',
    /(?:over|more than|at least|above|exceed\w*|upwards of|최소|적어도) $/,
    /^\S{0,4} ?(?:이상|넘|초과|以上|or more)/,
  ],
  ['under', /(?:under|(?:less|fewer) than|up to|at most|below|최대) $/, /^\S{0,4} ?(?:이하|미만|이내|以下|or less)/],
  [
    'about',
    /(?:about|around|approx\w*\.?|roughly|nearly|almost|some|estimated|close to|약|대략|거의|[~約约]) ?$/,
    /^\S{0,3} ?(?:정도|가량|쯤|안팎|내외|가까|남짓|左右)/,
  ],
]
const CONTEXT = 16
const RANGE = /^ ?(?:[-–~]|to|and|or|에서) ?$/
const DECADE = /^(?:['’]?s\b|대|代)/
const NEGATIVE = /(?:(?:^|[ (])[-−]|minus |영하 |마이너스 )$/
const COUNTED = new RegExp(`^(?!년)${COUNTER}`)
const AND_A_HALF = /^(?: ?반(?=$|[^가-힣]|[이을은의에만간])| and a half\b)/
/** A fraction in words stands for any share within half this many points of it. */
const FRACTION_STEP = 8

/** "1850" is a year, unless it was written "1,850" or a Korean counter follows. */
const mayBeYear = (numeral: string, after: string, written: string) =>
  /^(?:1\d|20)\d\d$/.test(numeral) && !COUNTED.test(after) && !written.includes(`${numeral[0]},${numeral.slice(1)}`)

function quantityOf(text: string, match: RegExpExecArray, written: string): Value {
  const { fraction, version, sign, numeral = '', more, unit: spelling } = match.groups ?? {}
  const [start, end] = [match.index, match.index + match[0].length]
  if (version) {
    const amount = version.split('.').reduce((sum, part) => sum * 1000 + Number(part), 0)
    return { kind: 'version', amount, step: 0, start, end }
  }
  const [before, after] = [text.slice(Math.max(0, start - CONTEXT), start), text.slice(end, end + CONTEXT)]
  const unit = UNIT_OF.get(sign ?? spelling ?? '')
  const read = readNumeral(numeral)
  if (mayBeYear(numeral, after, written) && !more && (!unit || spelling === '년' || spelling === '年'))
    return { kind: 'year', amount: read.amount, step: DECADE.test(after) ? 10 : 0, start, end }
  const isMore = more !== undefined || /\d여/.test(numeral)
  const hedge = isMore ? 'over' : HEDGES.find(([, first, last]) => first.test(before) || last.test(after))?.[0]
  if (fraction) {
    const share = { amount: percentOf(fraction), step: FRACTION_STEP, hedge: hedge ?? 'about' }
    return { kind: 'percent', unit: '%', spelling: 'words', ...share, start, end }
  }
  if (unit?.kind === 'duration' && AND_A_HALF.test(after)) Object.assign(read, { amount: read.amount + 0.5, step: 0.5 })
  const amount = unit?.kind === 'temperature' && NEGATIVE.test(before) ? -read.amount : read.amount
  return { kind: unit?.kind ?? 'number', ...read, amount, unit: unit?.name, hedge, start, end }
}

/** The ends of a range share what only one of them states: $5 to 7 million, 3~4만 명, 1992-95. */
function completeRange(first: Value, last: Value): void {
  if (first.kind === 'year') {
    const year = first.amount - (first.amount % 100) + last.amount
    if (last.amount < 100 && year > first.amount && last.start - first.end === 1)
      Object.assign(last, { kind: 'year', amount: year, step: 0, unit: undefined })
    return
  }
  // "Rose 18% to $7.9 billion" and "fell 2% to 38,000" are no ranges.
  if (first.unit && first.kind !== last.kind && (last.unit || first.kind !== 'money')) return
  if (last.spelling === 'scaled' && first.spelling !== 'scaled' && first.amount > 0) {
    const scale = 10 ** Math.floor(Math.log10(last.amount / first.amount))
    if (scale >= 100) Object.assign(first, { amount: first.amount * scale, step: first.step * scale })
  }
  const [bare, full] = first.unit ? [last, first] : [first, last]
  if (bare.kind === 'number' && full.unit) Object.assign(bare, { kind: full.kind, unit: full.unit })
}

/** Whether a measure goes on in a smaller unit: 2년 2개월, 5 feet 10 inches. */
const isContinuedBy = (first: Value, last: Value, between: string) =>
  first.kind === last.kind &&
  /^(?: | and |)$/.test(between) &&
  convert(1, first.unit, last.unit) > Math.max(1, last.amount) &&
  first.kind !== 'temperature'

/**
 * The numbers, amounts, dates and times of a text from `foldForMatch`, in English, Korean, Japanese or Chinese.
 * `written` is the text before folding.
 *
 * @example readValues('7000억 달러') // [{ kind: 'money', amount: 700e9, unit: '$', … }], as for '$700 billion'
 */
export function readValues(folded: string, written = folded): Value[] {
  const { values, rest } = readDates(folded)
  let previous: Value | undefined
  for (const match of rest.matchAll(QUANTITY)) {
    const value = quantityOf(rest, match, written)
    const between = rest.slice(previous?.end, value.start)
    if (previous && isContinuedBy(previous, value, between)) {
      value.amount += convert(previous.amount, previous.unit, value.unit)
      Object.assign(value, { start: previous.start, hedge: value.hedge ?? previous.hedge })
      values.pop()
    } else if (previous && RANGE.test(between)) completeRange(previous, value)
    values.push(value)
    previous = value
  }
  return values
}
