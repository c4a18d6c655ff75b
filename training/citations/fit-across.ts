import { reversed, shortened } from '../../bench/citations/across.ts'
import type { CitationCase } from '../../bench/citations/pack.ts'
import { alignmentsOf } from '../../src/evidence/support/alignment.ts'
import { readClaim } from '../../src/evidence/support/claim-terms.ts'
import type { AcrossModel } from '../../src/evidence/support/match-across.ts'
import { indexSources } from '../../src/evidence/support/support-index.ts'
import { type Choice, regress } from './regression.ts'

const FOLDS = 5
const PENALTY = 1
/** In log-odds against "no source". The model's own marker is evidence too, so its quote needs less. */
const THRESHOLDS = { quoted: -2.5, likely: 0, sure: 2 }

function choiceOf({ sentence, sources, supporting, goldSpans = [] }: CitationCase): Choice {
  const index = indexSources(sources.map(({ title, text }) => ({ title, texts: [text] })))
  const alignments = alignmentsOf(index, readClaim(sentence))
  const right = alignments.map(({ unit }) => {
    const { source, start, end } = index.units[unit]
    return supporting.includes(source) && goldSpans.some(([from, to]) => start < to && end > from)
  })
  return { rows: alignments.map(({ features }) => features), right }
}

/** The cases that were made from one pair of sentences share a fold. */
const foldOf = ({ id }: CitationCase) => Number.parseInt(id.split('-')[1], 16) % FOLDS

/** A model from the cases in both directions, and for each case one that has seen nothing of its pair. */
export function fitAcross(cases: CitationCase[]) {
  const whole = [...cases, ...reversed(cases)]
  const all = [...whole, ...shortened(whole)]
  const choices = all.map(choiceOf)
  const without = (fold: number): AcrossModel => {
    const seen = choices.filter((_, at) => foldOf(all[at]) !== fold)
    return { weights: regress(seen, PENALTY), ...THRESHOLDS }
  }
  const folds: AcrossModel[] = []
  return { model: without(-1), unseen: (each: CitationCase) => (folds[foldOf(each)] ??= without(foldOf(each))) }
}
