import type { Section, Unit } from './units.ts'

/** The weight of each query term, indexed by its bit. The weights sum to 1. */
export type Weights = Float64Array

const RELATED_WEIGHT = 0.6
/** A term in a nearby unit counts for this much less with each step. */
const DECAY = 0.6
const STEPS_BACK = 4
const STEPS_FORWARD = 2

/** The index of the lowest bit that is set. */
export const lowestBit = (terms: number) => 31 - Math.clz32(terms & -terms)

/** The sum of the weights of a set of terms. */
export function weightOf(terms: number, weights: Weights): number {
  let sum = 0
  for (let left = terms; left !== 0; left &= left - 1) sum += weights[lowestBit(left)] as number
  return sum
}

export const idf = (unitCounts: number, all: number) => Math.log(1 + (all - unitCounts + 0.5) / (unitCounts + 0.5))

export const share = (part: number, whole: number) => (whole > 0 ? part / whole : 0)

/** The terms in a section's heading and in the headings above it. */
export const headingTerms = (section: Section | undefined): number =>
  section ? (section.heading?.terms ?? 0) | headingTerms(section.parent) : 0

/** How much of the query a unit holds itself. */
export const ownWeight = (unit: Unit, weights: Weights) =>
  weightOf(unit.terms, weights) + RELATED_WEIGHT * weightOf(unit.related, weights)

/** How much of the query is in the unit or near it, beyond the terms that are `given`. */
export function nearWeight(units: readonly Unit[], index: number, given: number, weights: Weights): number {
  let counted = given
  let sum = 0
  for (let step = 0, worth = 1; step <= STEPS_BACK; step++, worth *= DECAY) {
    const before = index >= step ? units[index - step] : undefined
    const after = step <= STEPS_FORWARD && index + step < units.length ? units[index + step] : undefined
    const terms = (before ? before.terms | before.related : 0) | (after ? after.terms | after.related : 0)
    sum += worth * weightOf(terms & ~counted, weights)
    counted |= terms
  }
  return sum
}
