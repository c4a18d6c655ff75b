import { queryTermsOf, termsOf } from '../terms.ts'
import { agrees, areComparable, isWorkedOut } from '../values/compare-values.ts'
import type { Value } from '../values/value.ts'
import type { Claim } from './claim-terms.ts'
import { hasNegator, mayDeny, negatedPhrases } from './negation.ts'
import { type SupportIndex, type Unit, valuesOf } from './support-index.ts'

/** The sentences of one source that fit a claim best. */
export interface Fit {
  source: number
  /** Indexes of units, the best first. */
  units: number[]
  /** The best unit says nearly all that the claim says. */
  isClose: boolean
  /** For a source in another language: whether a text of one language holds a phrase of the other. */
  translates?: (phrase: string, text: string) => boolean
}

export interface Check {
  /** The unit in which a number, a date or a negation differs from the claim's. */
  conflict?: number
  /** The claim has a number or date that is in no source, and was not worked out from this one. */
  isUnfounded: boolean
}

/** Small numbers count all kinds of things, and "one" and "first" often count nothing. */
const isMinor = ({ kind, amount, spelling }: Value) => spelling === 'words' || (kind === 'number' && amount < 10)
const isIdiom = ({ amount, spelling, unit }: Value) => spelling === 'words' && amount <= 1 && !unit
/** With no comma, "1850 people" is read as a year. */
const looksLikeYear = ({ amount, unit }: Value) => !unit && amount >= 1000 && amount < 2100

/** Korean news gives the day of the month, 22일, where English news says "Tuesday". */
const mayBeDay = ({ folded }: Claim, { start, end }: Value) =>
  /^(?:[12]?\d|3[01])일(?!간| 동안)/.test(folded.slice(start, end + 3))
const WEEKDAY = /\b(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day\b/

const NEIGHBOUR_CHARACTERS = 24
const wordAfter = (text: string, { end }: Value) => termsOf(text.slice(end, end + NEIGHBOUR_CHARACTERS))[0]
const wordBefore = (text: string, { start }: Value) =>
  termsOf(text.slice(Math.max(0, start - NEIGHBOUR_CHARACTERS), start)).at(-1)

/** On how many sides two values have the same word next to them. */
function sharedNeighbours(claim: Claim, claimed: Value, { folded }: Unit, stated: Value): number {
  return [wordAfter, wordBefore].filter((word) => word(claim.folded, claimed) === word(folded, stated)).length
}

/** The values of a unit that could stand where the claimed one does, and that the claim does not use elsewhere. */
const rivalsOf = (claim: Claim, claimed: Value, unit: Unit) =>
  valuesOf(unit).filter(
    (stated) => areComparable(claimed, stated) && !isIdiom(stated) && !claim.values.some((own) => agrees(own, stated)),
  )

function isRival(claim: Claim, claimed: Value, unit: Unit, stated: Value, isClose: boolean): boolean {
  if (claimed.unit && claimed.unit === stated.unit) return true
  if (looksLikeYear(claimed) && looksLikeYear(stated)) return true
  const isAlike = claimed.kind === stated.kind && isMinor(claimed) === isMinor(stated)
  if (isAlike && (claimed.kind !== 'number' || !isMinor(claimed) || isClose)) return true
  return (claimed.kind === stated.kind && isClose) || sharedNeighbours(claim, claimed, unit, stated) > 0
}

/** A rival that stands in the claimed value's place in any language: 12 km for 12 miles, "under $16" for "under $10". */
function isCounterpart(claimed: Value, stated: Value): boolean {
  if (claimed.kind !== stated.kind) return false
  if (claimed.amount === stated.amount) return claimed.kind !== 'duration' || claimed.amount > 1
  return claimed.hedge === stated.hedge && (claimed.hedge === 'over' || claimed.hedge === 'under')
}

function checkValue(
  index: SupportIndex,
  claim: Claim,
  claimed: Value,
  { source, units, isClose, translates }: Fit,
): Check {
  const fitting = units.map((at) => index.units[at] as Unit)
  const holds = (unit: Unit) => valuesOf(unit).some((stated) => agrees(claimed, stated))
  // Some number of a long source meets any bound, such as "over 30", so the hedge is left out.
  const bare = { ...claimed, hedge: undefined }
  const states = (unit: Unit) => valuesOf(unit).some((stated) => agrees(bare, stated))
  const [best = 0] = units
  const rivals = rivalsOf(claim, claimed, index.units[best] as Unit)
  const hasCounterpart = !fitting.some(states) && rivals.some((stated) => isCounterpart(claimed, stated))
  const isHeld = fitting.some((unit) => holds(unit) || (mayBeDay(claim, claimed) && WEEKDAY.test(unit.folded)))
  if (isHeld && !hasCounterpart) return { isUnfounded: false }
  // Numbers from beside the quote add up to much by chance, so they do not outweigh a counterpart.
  const around = (hasCounterpart ? units : [...units, best - 1, best + 1]).flatMap((at) => index.units[at] ?? [])
  const operands = [...new Set(around)].filter((unit) => unit.source === source).flatMap(valuesOf)
  if (isWorkedOut(claimed, operands)) return { isUnfounded: false }
  if (hasCounterpart) return { conflict: best, isUnfounded: false }

  // A value that stands elsewhere conflicts only if the quote has another in its very place. Across
  // languages the place cannot be told, and another of its kind is enough.
  const isElsewhere = index.units.some(states)
  const conflict = units.find((at) => {
    const unit = index.units[at] as Unit
    return rivalsOf(claim, claimed, unit).some((stated) =>
      isElsewhere
        ? isClose &&
          at === best &&
          (translates ? claimed.kind === stated.kind : sharedNeighbours(claim, claimed, unit, stated) === 2)
        : isRival(claim, claimed, unit, stated, isClose && at === best),
    )
  })
  return { conflict, isUnfounded: !isElsewhere && !isMinor(claimed) }
}

function sharesTerms(phrase: string, text: string): boolean {
  const held = termsOf(text)
  const [first, second] = queryTermsOf(phrase)
  // A Korean word's first term is one syllable, and its second the first two.
  const term = first?.length === 1 && second?.startsWith(first) ? second : first
  return term !== undefined && held.includes(term)
}

/** One text denies what the other states: it negates words that the other holds, and the other denies nothing. */
function differsInNegation(
  index: SupportIndex,
  claim: Claim,
  { units, isClose, translates = sharesTerms }: Fit,
): boolean {
  const best = index.units[units[0] ?? 0]?.folded ?? ''
  if (!isClose || hasNegator(claim.folded) === hasNegator(best)) return false
  const [negated, other] = hasNegator(best) ? [best, claim.folded] : [claim.folded, best]
  // A word that both texts hold cannot be what makes up for the negator.
  const own = other.replace(/[\p{L}]+/gu, (word) => (negated.includes(word) ? '' : word))
  if (mayDeny(own)) return false
  return negatedPhrases(negated).some((phrase) => translates(phrase, other))
}

/** Compares a claim's numbers, dates and negation with those of the sentences that fit it. */
export function checkClaim(index: SupportIndex, claim: Claim, fit: Fit): Check {
  const checks = claim.values.filter((value) => !isIdiom(value)).map((value) => checkValue(index, claim, value, fit))
  const conflict = checks.find((check) => check.conflict !== undefined)?.conflict
  return {
    conflict: conflict ?? (differsInNegation(index, claim, fit) ? fit.units[0] : undefined),
    isUnfounded: checks.some(({ isUnfounded }) => isUnfounded),
  }
}
