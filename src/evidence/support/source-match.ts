import type { CitationMatch } from '../../core/source.ts'
import { longestQuoteOf, type SupportIndex } from './support-index.ts'
import type { Verdict } from './support-model.ts'

/** How well one source fits a claim. */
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

/** The text of a unit, with that of a second one if they are neighbours and short enough together. */
export function quoteOf({ units, sources }: SupportIndex, best: number, second = -1): SourceMatch['quote'] {
  const { source = 0, text = 0, folded = '', start: from = 0, end: to = 0 } = units[best] ?? {}
  const other = Math.abs(second - best) === 1 ? units[second] : undefined
  const both = other?.text === text && { start: Math.min(from, other.start), end: Math.max(to, other.end) }
  const { start, end } = both && both.end - both.start <= longestQuoteOf(folded) ? both : { start: from, end: to }
  return { text: sources[source]?.texts[text]?.slice(start, end) ?? '', start, end }
}
