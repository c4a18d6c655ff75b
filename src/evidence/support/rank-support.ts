import { alignmentsOf } from './alignment.ts'
import type { Claim } from './claim-terms.ts'
import { matchAcross } from './match-across.ts'
import { quoteOf, type SourceMatch } from './source-match.ts'
import { candidatesOf } from './support-features.ts'
import type { SupportIndex } from './support-index.ts'
import { AGREEMENT, MIN_QUOTE_SHARE, probabilityOf, ranked, verdictOf } from './support-model.ts'
import models from './weights.json' with { type: 'json' }

/** The share of the claim that a neighbouring sentence must add to be quoted too. */
const WORTH_QUOTING = 0.12
const VERDICTS = ['sure', 'likely', 'weak']
const MATCHES = ['conflict', 'found', 'none']

function matchByWords(index: SupportIndex, claim: Claim): SourceMatch[] {
  const model = claim.isCjk ? models.dense : models.letters
  return ranked(candidatesOf(index, claim), model.rank).map(({ candidate, lead }) => {
    const { source, best, second, inBest, inBoth, inSource } = candidate.overlap
    const { conflict } = candidate.check
    const other = inBoth - inBest >= WORTH_QUOTING ? second : -1
    return {
      source,
      verdict: verdictOf(candidate, probabilityOf(model.gate, candidate, lead), model),
      match: inBoth < MIN_QUOTE_SHARE ? 'none' : conflict === undefined ? 'found' : 'conflict',
      inQuote: inBoth,
      inSource,
      quote: conflict === second ? quoteOf(index, second, best) : quoteOf(index, best, other),
    }
  })
}

const byCertainty = (a: SourceMatch, b: SourceMatch) =>
  VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || MATCHES.indexOf(a.match) - MATCHES.indexOf(b.match)

/** The sources that share words with a claim, or their translations, best first. */
export function rankSupport(index: SupportIndex, claim: Claim, acrossModel = models.across): SourceMatch[] {
  const byWords = matchByWords(index, claim)
  const across = matchAcross(index, claim, alignmentsOf(index, claim), acrossModel)
  if (across.length === 0) return byWords
  // A source in another language shares names and numbers with any claim on its subject, which proves little.
  const trusted = byWords.filter(
    ({ source, inQuote }) => index.scripts[source]?.has(claim.script) || inQuote >= AGREEMENT,
  )
  const all = [...trusted, ...across].sort(byCertainty)
  return all.filter(({ source }, at) => all.findIndex((other) => other.source === source) === at)
}
