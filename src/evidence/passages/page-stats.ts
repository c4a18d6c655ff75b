import { queryWordsOf } from '../terms.ts'
import { generalIdf } from './common-terms.ts'
import { idf, lowestBit, ownWeight, share, type Weights, weightOf } from './coverage.ts'
import type { Page } from './matches.ts'

/** Prose has at least this many words in a sentence; menus and captions have fewer. */
export const PROSE_WORDS = 7
const TITLE_CHARACTERS = 200
/** Within a page, a term of its title keeps this much of its weight. */
const TITLE_TERM_WEIGHT = 0.15
/** Additive smoothing, so that counts on a very short page have little effect. */
const SMOOTHING_UNITS = 20

/** Statistics of the query's terms within one page. */
export interface PageStats {
  /** Term weights within this page. A frequent term, or one in the title, does not help to locate the answer. */
  localWeights: Weights
  /** How much of the query the page is about, and how much of the title the query names. */
  topic: number
  named: number
  /** The most of the query that one of its units holds, by the weights of all pages and by its own. */
  best: number
  bestLocal: number
  /** For each unit, how many sentences of prose come before it. */
  proseBefore: number[]
}

/** The share of the title (without any part in brackets) that the query covers. */
function namedShare({ source, translations }: Page, asked: ReadonlySet<string>): number {
  let named = 0
  let all = 0
  for (const { word, script, terms } of queryWordsOf(source.title.slice(0, TITLE_CHARACTERS).replace(/\(.*/, ''))) {
    const isTranslated = Boolean(translations?.hitsOf(word, script).length)
    for (const term of terms) {
      const worth = generalIdf(term)
      all += worth
      if (isTranslated || asked.has(term)) named += worth
    }
  }
  return share(named, all)
}

export function pageStatsOf(page: Page, weights: Weights, asked: ReadonlySet<string>): PageStats {
  const { units, title } = page
  const unitCounts = new Float64Array(weights.length)
  const proseBefore: number[] = []
  let prose = 0
  for (const unit of units) {
    for (let left = unit.terms | unit.related; left !== 0; left &= left - 1) (unitCounts[lowestBit(left)] as number)++
    proseBefore.push(prose)
    if (unit.kind === 'prose' && unit.words >= PROSE_WORDS) prose++
  }

  // Each count is overwritten by its weight, which saves an array for every page.
  const localWeights = unitCounts
  let total = 0
  let topic = 0
  for (let bit = 0; bit < weights.length; bit++) {
    const weight = weights[bit] as number
    const count = unitCounts[bit] as number
    const inTitle = (title.terms >> bit) & 1
    const local = Math.sqrt(weight * idf(count, units.length + SMOOTHING_UNITS)) * (inTitle ? TITLE_TERM_WEIGHT : 1)
    topic += weight * (1 - 1 / (1 + count + 2 * inTitle))
    localWeights[bit] = local
    total += local
  }
  for (let bit = 0; bit < weights.length; bit++) (localWeights[bit] as number) /= total

  let best = 0
  let bestLocal = 0
  for (const unit of units) {
    best = Math.max(best, weightOf(unit.terms | unit.related | title.terms, weights))
    bestLocal = Math.max(bestLocal, ownWeight(unit, localWeights))
  }
  const named = title.terms === 0 ? 0 : namedShare(page, asked)
  return { localWeights, topic, named, best, bestLocal, proseBefore }
}
