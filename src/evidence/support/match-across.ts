import { dot } from '../dot.ts'
import { WordMatcher } from '../translation/word-matcher.ts'
import { wordTable } from '../translation/word-table.ts'
import { type Alignment, STRONG, wordsOf } from './alignment.ts'
import type { Claim } from './claim-terms.ts'
import { checkClaim } from './conflict.ts'
import { quoteOf, type SourceMatch } from './source-match.ts'
import { MIN_SURE_WORDS } from './support-features.ts'
import type { SupportIndex, Unit } from './support-index.ts'

/** A linear model of the log-odds that a sentence is a claim's source, made by training/citations/train.ts. */
export interface AcrossModel {
  weights: number[]
  /** The least log-odds for a quote from a source that the model named, and for each verdict. */
  quoted: number
  likely: number
  sure: number
}

/** A source whose log-odds are this far below the best one's is only on the same subject. */
const FAR_BEHIND = 2.5
/** The share of the claim that a neighbouring sentence must add to be quoted too. */
const WORTH_QUOTING = 0.15
/** Two sentences that each hold this share of the other say the same. */
const CLOSE = 0.5

/** Whether a text has the first word of a phrase of the other language. */
function translates(phrase: string, text: string): boolean {
  const matcher = new WordMatcher(wordTable(), wordsOf(phrase).slice(0, 1))
  return wordsOf(text).some((word) => (matcher.byMeaning(word)?.[0] ?? 0) >= STRONG)
}

/** Each source's best sentence among the alignments, best first. */
export function matchAcross(
  index: SupportIndex,
  claim: Claim,
  alignments: readonly Alignment[],
  model: AcrossModel,
): SourceMatch[] {
  const scored = alignments
    .map((alignment) => ({ ...alignment, score: dot(alignment.features, model.weights) }))
    .sort((a, b) => b.score - a.score)
  const least = Math.max(model.likely, (scored[0]?.score ?? 0) - FAR_BEHIND)
  const bySource = new Map<number, SourceMatch>()
  for (const { unit, neighbour, inUnit, inClaim, inBoth, score } of scored) {
    const { source } = index.units[unit] as Unit
    if (bySource.has(source)) continue
    const second = inBoth - inUnit >= WORTH_QUOTING ? neighbour : -1
    const units = second < 0 ? [unit] : [unit, second]
    const isClose = Math.min(inUnit, inClaim) >= CLOSE
    const check = score < model.quoted ? undefined : checkClaim(index, claim, { source, units, isClose, translates })
    const isSound = check && check.conflict === undefined && !check.isUnfounded && score >= least
    bySource.set(source, {
      source,
      verdict: !isSound ? 'weak' : score >= model.sure && claim.words >= MIN_SURE_WORDS ? 'sure' : 'likely',
      match: !check ? 'none' : check.conflict === undefined ? 'found' : 'conflict',
      inQuote: inBoth,
      inSource: inBoth,
      quote: quoteOf(index, unit, second),
    })
  }
  return [...bySource.values()]
}
