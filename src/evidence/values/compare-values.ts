import { convert } from './units.ts'
import type { Value } from './value.ts'

/** How far a rounded number may lie from the exact one, as a share of it: plain, with "about", and cut off. */
const ROUNDING = { plain: 0.05, hedged: 0.2, truncated: 0.02 }
/** "More than 30" is fair for up to this many times 30. */
const BOUND_REACH = 2
const CONVERSION_ERROR = 0.025
const HALF_DAY = 720
/** Of more values than this, some sum or ratio would give any number. */
const MAX_OPERANDS = 8
const CALENDAR = ['year', 'month', 'day', 'weekday', 'time', 'version']
/** Kinds that a bare number never states. */
const NEVER_BARE = ['weekday', 'time', 'version']

const isSame = (a: number, b: number) => Math.abs(a - b) <= 1e-9 * Math.abs(a)
const isCalendar = ({ kind }: Value) => CALENDAR.includes(kind)

function isRoundingOf({ amount, step, hedge }: Value, exact: number): boolean {
  const error = Math.abs(amount - exact)
  const share = error / Math.abs(exact)
  if (isSame(amount, exact)) return true
  if (error <= step * 0.500001) return share <= (hedge ? ROUNDING.hedged : ROUNDING.plain)
  return error < step && (hedge ? share <= ROUNDING.plain : amount < exact && share <= ROUNDING.truncated)
}

function isBoundOf({ amount, hedge }: Value, exact: number): boolean {
  if (hedge === 'over') return exact >= amount && exact <= amount * BOUND_REACH
  return hedge === 'under' && exact <= amount && exact >= amount / BOUND_REACH
}

/** Whether two values could state the same thing. A bare number may be any, but "2000" is as often a count as a year. */
export function areComparable(a: Value, b: Value): boolean {
  if (a.kind === b.kind) return true
  const kinds = [a.kind, b.kind]
  // 5일 is both "the 5th" and "five days".
  if (kinds.includes('day') && (a.unit ?? b.unit) === 'days') return true
  return kinds.includes('number') && !kinds.some((kind) => NEVER_BARE.includes(kind))
}

function agreesOnCalendar(claimed: Value, stated: Value): boolean {
  if (claimed.kind === 'time' && !(claimed.unit && stated.unit))
    return (claimed.amount - stated.amount) % HALF_DAY === 0
  const isDecade = claimed.kind === 'year' && claimed.step > 0
  return claimed.amount === (isDecade ? stated.amount - (stated.amount % claimed.step) : stated.amount)
}

/** Whether a claim's value is a source's value: the same, fairly rounded, or converted to another unit of measure. */
export function agrees(claimed: Value, stated: Value): boolean {
  const isCount = claimed.kind === 'year' || stated.kind === 'year'
  if (!areComparable(claimed, stated)) {
    // "Pounds" are money too.
    const isPounds = [claimed.unit, stated.unit].sort().join() === 'lbs,£'
    return (isPounds || isCount) && isRoundingOf(claimed, stated.amount)
  }
  if (isCalendar(claimed) || (isCalendar(stated) && !isCount)) return agreesOnCalendar(claimed, stated)
  if (claimed.unit && stated.unit && claimed.unit !== stated.unit) {
    if (claimed.kind === 'money') return false
    const exact = convert(stated.amount, stated.unit, claimed.unit)
    const isNear = Math.abs(claimed.amount - exact) <= CONVERSION_ERROR * Math.abs(exact)
    return isNear || isRoundingOf({ ...claimed, hedge: 'about' }, exact) || isBoundOf(claimed, exact)
  }
  if (isSame(claimed.amount, stated.amount)) return true
  if (stated.kind === 'year' && !claimed.hedge) return false
  if (claimed.step > stated.step && isRoundingOf(claimed, stated.amount)) return true
  // A source that is itself rounded allows the number that it was rounded from.
  const isRounded = stated.hedge === 'about' || (stated.spelling === 'scaled' && !claimed.spelling)
  if (isRounded && stated.step > claimed.step && isRoundingOf({ ...stated, hedge: undefined }, claimed.amount))
    return true
  return claimed.hedge !== stated.hedge && isBoundOf(claimed, stated.amount)
}

function resultsOf(claimed: Value, a: Value, b: Value): number[] {
  const [x, y] = [a.amount, b.amount]
  if (a.kind === 'year' && b.kind === 'year') return claimed.unit === 'years' || !claimed.unit ? [x - y] : []
  if (claimed.kind === 'year') return a.kind === 'year' && b.unit === 'years' ? [x + y, x - y] : []
  if (isCalendar(a) || isCalendar(b)) return []
  const results: number[] = []
  if (a.unit === b.unit) {
    if (claimed.unit === a.unit) results.push(x + y, x - y)
    if (claimed.kind === 'percent' && a.kind !== 'percent') results.push((100 * x) / y, Math.abs((100 * (x - y)) / y))
    if (claimed.kind === 'number' && y > 1) results.push(x / y)
  } else if (claimed.unit === a.unit) {
    results.push(...(b.kind === 'percent' ? [(x * y) / 100, x + (x * y) / 100, x - (x * y) / 100] : [x * y, x / y]))
  }
  return results
}

/**
 * Whether a writer could have worked the value out from these: a sum, a difference, a product, a ratio, a change in
 * percent, or an amount in another currency.
 */
export function isWorkedOut(claimed: Value, stated: readonly Value[]): boolean {
  if (isCalendar(claimed) && claimed.kind !== 'year') return false
  const alike = stated.filter(({ kind, unit }) => kind === claimed.kind && unit === claimed.unit)
  if (claimed.kind === 'money' && alike.length === 0) {
    // No rate is known, but the same amount in another currency is a slip.
    const money = stated.filter(({ kind }) => kind === 'money')
    if (money.length > 0) return !money.some(({ amount }) => isSame(amount, claimed.amount))
  }
  const operands = stated.slice(0, MAX_OPERANDS)
  const results = operands.flatMap((a) => operands.flatMap((b) => (a === b ? [] : resultsOf(claimed, a, b))))
  if (alike.length > 2) results.push(alike.reduce((sum, { amount }) => sum + amount, 0))
  return results.some((result) => isRoundingOf(claimed, result))
}
