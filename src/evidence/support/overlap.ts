import { generalIdf } from '../passages/common-terms.ts'
import type { Claim, ClaimTerm } from './claim-terms.ts'
import type { SupportIndex } from './support-index.ts'

/** The word overlap of a source and a claim. Shares are weighted by IDF, so rare terms count most. */
export interface Overlap {
  source: number
  /** The unit that holds most of the claim, and the one that holds most of the rest. */
  best: number
  second: number
  inBest: number
  inBoth: number
  inSource: number
  inTitle: number
  /** What only the title adds to the best unit. */
  fromTitle: number
  /** Like `inSource`, but a term counts more each time that it recurs. */
  recurring: number
  /** Like `inSource`, but a term counts less the further it stands from the best unit. */
  nearby: number
  /** The share of the claim's neighbouring words that share a unit. */
  together: number
  /** How many of the claim's last terms the source holds. A model adds its own words at the end. */
  endingTerms: number
  termsInBoth: number
  wordsNotInBest: number
  /** Of terms of one character, such as the first syllables of Korean words. */
  initialsNotInBest: number
  namesFound: number
  namesMissing: number
  numbersMissing: number
  numbersNotInBest: number
  endsAsBest: boolean
}

/** Nearly every source shares a word or two with any claim. Those with less than this are not measured. */
const MIN_SHARE = 0.15
const DECAY_PER_UNIT = 0.3
const ENDING_TERMS = 3
const TITLE_NEARNESS = 0.7

/** A term of the claim and the units of one source that hold it. */
interface Hit {
  term: ClaimTerm
  weight: number
  units: number[]
}

function hitsBySource(index: SupportIndex, claim: Claim): Map<number, Hit[]> {
  const postings = claim.terms.map(({ term }) => index.unitsWith(term))
  const weights = claim.terms.map(
    ({ term }, i) =>
      generalIdf(term) * Math.sqrt(Math.log(1 + (index.units.length + 1) / ((postings[i]?.length ?? 0) + 1))),
  )
  const total = weights.reduce((sum, weight) => sum + weight, 0)
  const bySource = new Map<number, Hit[]>()
  claim.terms.forEach((term, i) => {
    let units: number[] = []
    let last = -1
    for (const unit of postings[i] ?? []) {
      const source = index.units[unit]?.source ?? 0
      if (source !== last) {
        last = source
        units = []
        const hit = { term, weight: (weights[i] ?? 0) / total, units }
        if (!bySource.get(source)?.push(hit)) bySource.set(source, [hit])
      }
      units.push(unit)
    }
  })
  return bySource
}

/** The quotable unit that holds the most weight of these hits, or -1. */
function heaviestUnit(index: SupportIndex, hits: Hit[]): number {
  const { sums } = index
  let best = -1
  let most = 0
  for (const { units, weight } of hits) {
    for (const unit of units) {
      const sum = (sums[unit] ?? 0) + weight
      sums[unit] = sum
      if (sum > most && index.units[unit]?.text !== -1) {
        most = sum
        best = unit
      }
    }
  }
  for (const { units } of hits) for (const unit of units) sums[unit] = 0
  return best
}

function intersects(a: number[], b: number[]): boolean {
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) return true
    if ((a[i] ?? 0) < (b[j] ?? 0)) i++
    else j++
  }
  return false
}

function countInBestUnit(overlap: Overlap, claim: Claim, { term, weight }: Hit): void {
  overlap.inBest += weight
  if (term.word >= 0) overlap.wordsNotInBest--
  if (term.word === claim.words - 1) overlap.endsAsBest = true
  if (term.term.length === 1) overlap.initialsNotInBest--
  if (term.isNumber) overlap.numbersNotInBest--
}

function measure(index: SupportIndex, claim: Claim, source: number, hits: Hit[]): Overlap {
  const best = heaviestUnit(index, hits)
  const rest = hits.filter(({ units }) => !units.includes(best))
  const overlap: Overlap = {
    source,
    best,
    second: heaviestUnit(index, rest),
    inBest: 0,
    inBoth: 0,
    inSource: 0,
    inTitle: 0,
    fromTitle: 0,
    recurring: 0,
    nearby: 0,
    together: 0,
    endingTerms: claim.terms.slice(-ENDING_TERMS).filter((last) => hits.some(({ term }) => term === last)).length,
    termsInBoth: 0,
    wordsNotInBest: claim.words,
    initialsNotInBest: claim.initials,
    namesFound: 0,
    namesMissing: claim.names,
    numbersMissing: claim.numbers,
    numbersNotInBest: claim.numbers,
    endsAsBest: false,
  }
  let previous: Hit | undefined
  for (const hit of hits) {
    const { term, weight, units } = hit
    const isInTitle = index.units[units[0] ?? 0]?.text === -1
    const distance = units.reduce((least, unit) => Math.min(least, Math.abs(unit - best)), index.units.length)
    overlap.inSource += weight
    overlap.recurring += (weight * units.length) / (units.length + 1)
    overlap.nearby += weight * Math.max(isInTitle ? TITLE_NEARNESS : 0, 1 / (1 + DECAY_PER_UNIT * distance))
    if (isInTitle) overlap.inTitle += weight
    if (isInTitle && distance > 0) overlap.fromTitle += weight
    if (distance === 0) countInBestUnit(overlap, claim, hit)
    if (distance === 0 || units.includes(overlap.second)) {
      overlap.inBoth += weight
      overlap.termsInBoth++
    }
    if (term.isNumber) overlap.numbersMissing--
    if (term.isName) {
      overlap.namesFound++
      overlap.namesMissing--
    }
    if (term.word < 0) continue
    if (previous?.term.word === term.word - 1 && intersects(previous.units, units))
      overlap.together += 1 / (claim.words - 1)
    previous = hit
  }
  return overlap
}

/** The overlap of a claim with each source whose text shares enough with it. */
export function overlapsOf(index: SupportIndex, claim: Claim): Overlap[] {
  const overlaps: Overlap[] = []
  for (const [source, hits] of hitsBySource(index, claim)) {
    if (hits.reduce((sum, { weight }) => sum + weight, 0) < MIN_SHARE) continue
    const overlap = measure(index, claim, source, hits)
    if (overlap.best >= 0) overlaps.push(overlap)
  }
  return overlaps
}
