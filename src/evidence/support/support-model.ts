import { dot } from '../dot.ts'
import type { Candidate } from './support-features.ts'

/** Two linear models, made by training/citations/train.ts. */
export interface SupportModel {
  /** Scores a source against the others, and against "none of them", which scores 0. */
  rank: number[]
  /** Gives the odds that a source supports the claim, from its features and its lead over the others. */
  gate: number[]
  /** The minimum probability for each verdict. */
  likely: number
  sure: number
}

export type Verdict = 'sure' | 'likely' | 'weak'

/** Two sources that each cover this much of a claim agree, and do not lower each other's score. */
export const AGREEMENT = 0.7
/** The minimum share of a claim that a quote must cover. */
export const MIN_QUOTE_SHARE = 0.25

/** The candidates, best first. `lead` is each one's softmax probability against the competing candidates. */
export function ranked(candidates: Candidate[], rank: number[]): { candidate: Candidate; lead: number }[] {
  let all = 1
  let agreeing = 0
  const scored = candidates.map((candidate) => {
    const odds = Math.exp(dot(rank, candidate.features))
    const agrees = candidate.overlap.inBoth + candidate.overlap.fromTitle >= AGREEMENT
    all += odds
    if (agrees) agreeing += odds
    return { candidate, odds, agrees }
  })
  return scored
    .sort((a, b) => b.odds - a.odds)
    .map(({ candidate, odds, agrees }) => ({ candidate, lead: odds / (agrees ? all - agreeing + odds : all) }))
}

export const probabilityOf = (gate: number[], { features }: Candidate, lead: number) =>
  1 / (1 + Math.exp(-dot(features, gate) - (gate[features.length] ?? 0) * lead))

export function verdictOf(
  { isCopy, isDoubtful, overlap, check }: Candidate,
  probability: number,
  { likely, sure }: SupportModel,
): Verdict {
  if (check.conflict !== undefined || check.isUnfounded) return 'weak'
  if (!isDoubtful && (isCopy || probability >= sure)) return 'sure'
  return overlap.inBest >= AGREEMENT || (probability >= likely && overlap.inBoth >= MIN_QUOTE_SHARE) ? 'likely' : 'weak'
}
