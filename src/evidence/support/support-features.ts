import { type Claim, isNegated } from './claim-terms.ts'
import { type Check, checkClaim } from './conflict.ts'
import { type Overlap, overlapsOf } from './overlap.ts'
import type { SupportIndex } from './support-index.ts'

/** A source that shares words with a claim, and its features. */
export interface Candidate {
  overlap: Overlap
  features: number[]
  check: Check
  /** One of its sentences, together with its title, contains all of the claim's words. */
  isCopy: boolean
  /** It lacks a number from the claim, or differs in negation, or the claim is too short to judge. */
  isDoubtful: boolean
}

/** A claim of fewer words fits too many sources to be sure of one. */
export const MIN_SURE_WORDS = 3
const CLOSE = 0.6
const MOST = 0.5
const ALL = 0.99
/** A larger source is treated as one of this size, since the weights say nothing beyond it. */
const LARGEST_TRAINED = { letters: { characters: 16_000, units: 200 }, dense: { characters: 1500, units: 20 } }
const NEARLY_THE_SAME = 0.8

const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value))

function candidateOf(index: SupportIndex, claim: Claim, overlap: Overlap): Candidate {
  const best = index.units[overlap.best]?.folded ?? ''
  const size = index.sizes[overlap.source]
  const most = claim.isCjk ? LARGEST_TRAINED.dense : LARGEST_TRAINED.letters
  const characters = clamp(size?.characters ?? 0, 500, most.characters)
  const isBestNegated = isNegated(best)
  // A long source holds many of any claim's words by chance.
  const length = Math.log(clamp(characters, 650, 3000) / 650)
  const features = [
    1,
    overlap.inBest,
    overlap.inBoth,
    Math.min(overlap.inBoth, 0.35),
    overlap.inSource,
    Math.max(overlap.inSource, 0.7),
    claim.isCjk ? 0 : overlap.inTitle,
    overlap.recurring,
    overlap.nearby,
    overlap.together,
    Math.log1p(overlap.termsInBoth),
    Math.log1p(overlap.wordsNotInBest),
    claim.isCjk ? Math.log1p(overlap.initialsNotInBest) : 0,
    Math.log1p(overlap.namesFound),
    Math.log1p(overlap.namesMissing),
    Math.sign(overlap.numbersMissing),
    Math.sign(overlap.numbersNotInBest),
    Number(overlap.endsAsBest),
    overlap.endingTerms,
    Number(claim.isFollowUp),
    Math.sign(claim.numbers),
    Math.log(claim.clauses),
    Number(claim.isNegated && !isBestNegated),
    Number(claim.isNegated && isBestNegated),
    Number(!claim.isNegated && isBestNegated),
    Number(claim.absolutes.some((word) => !best.includes(word))),
    Math.log(characters),
    Math.log(clamp(size?.units ?? 0, 5, most.units)),
    length,
    length * overlap.inSource,
  ]
  const isOpposite = overlap.inBest >= NEARLY_THE_SAME && claim.isNegated !== isBestNegated
  const { source, second, inBest, fromTitle } = overlap
  const units = second < 0 ? [overlap.best] : [overlap.best, second]
  return {
    check: checkClaim(index, claim, { source, units, isClose: inBest + fromTitle >= CLOSE }),
    overlap,
    features,
    isCopy: overlap.inBest >= MOST && overlap.inBest + overlap.fromTitle >= ALL && claim.words >= MIN_SURE_WORDS,
    isDoubtful: overlap.numbersMissing > 0 || isOpposite || claim.words < MIN_SURE_WORDS,
  }
}

export const candidatesOf = (index: SupportIndex, claim: Claim): Candidate[] =>
  overlapsOf(index, claim).map((overlap) => candidateOf(index, claim, overlap))
