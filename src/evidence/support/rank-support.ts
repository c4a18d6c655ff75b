import type { CitationMatch } from '../../core/source.ts'
import type { Claim } from './claim-terms.ts'
import type { Overlap } from './overlap.ts'
import { candidatesOf } from './support-features.ts'
import { longestQuoteOf, type SupportIndex } from './support-index.ts'
import { MIN_QUOTE_SHARE, probabilityOf, ranked, type Verdict, verdictOf } from './support-model.ts'
import models from './weights.json' with { type: 'json' }

export interface SourceMatch {
  source: number
  verdict: Verdict
  /** What a citation of this source would say. */
  match: CitationMatch
  /** The shares of the claim that the source's best two sentences, and all of the source, hold. */
  inQuote: number
  inSource: number
  quote: { text: string; start: number; end: number }
}

/** The share of the claim that a neighbouring sentence must add to be quoted too. */
const WORTH_QUOTING = 0.12

function quoteOf(
  { units, sources }: SupportIndex,
  { source, best, second, inBest, inBoth }: Overlap,
): SourceMatch['quote'] {
  const { text = 0, folded = '', start: from = 0, end: to = 0 } = units[best] ?? {}
  const other = Math.abs(second - best) === 1 && inBoth - inBest >= WORTH_QUOTING ? units[second] : undefined
  const both = other?.text === text && { start: Math.min(from, other.start), end: Math.max(to, other.end) }
  const { start, end } = both && both.end - both.start <= longestQuoteOf(folded) ? both : { start: from, end: to }
  return { text: sources[source]?.texts[text]?.slice(start, end) ?? '', start, end }
}

/** The sources that share words with a claim, best first. */
export function rankSupport(index: SupportIndex, claim: Claim): SourceMatch[] {
  const model = claim.isCjk ? models.dense : models.letters
  return ranked(candidatesOf(index, claim), model.rank).map(({ candidate, lead }) => {
    const { overlap } = candidate
    const verdict = verdictOf(candidate, probabilityOf(model.gate, candidate, lead), model)
    const { source, inBoth, inSource } = overlap
    const { conflict } = candidate.check
    const match = inBoth < MIN_QUOTE_SHARE ? 'none' : conflict === undefined ? 'found' : 'conflict'
    const quoted =
      conflict === undefined || conflict === overlap.best
        ? overlap
        : { ...overlap, best: conflict, second: overlap.best }
    return { source, verdict, match, inQuote: inBoth, inSource, quote: quoteOf(index, quoted) }
  })
}
