import { describer, headingTerms, nearWeight, ownWeight } from './features.ts'
import { type Matches, type Page, weightOf } from './matches.ts'
import { type Network, scoreOf } from './network.ts'
import type { Query } from './query.ts'
import type { Unit } from './units.ts'

/** The learned ranker reads this many units, the best by the rough score, so its cost does not grow with the pages. */
export const SHORTLIST = 140
/** A long unit uses more of the budget, so it must be this power of its length more likely to answer. */
const LENGTH_PRICE = 0.8
const SHORTEST_PRICED = 40

export interface Candidate {
  page: Page
  /** The unit's index in its page. */
  index: number
  unit: Unit
  score: number
}

/** Menus and lists of links name many things and say nothing. This is 1 for them, and near 0 for prose with links. */
const linkiness = (unit: Unit) =>
  unit.hidden > 0 && unit.kind !== 'code' ? Math.min(1, unit.hidden / (12 * unit.words + 1)) ** 2 : 0

const byScore = (a: Candidate, b: Candidate) => b.score - a.score

/** Every unit, best first by a cheap score. Where nothing matches, that is the top of each page in turn. */
export function rankRoughly({ pages, weights }: Matches): Candidate[] {
  const candidates: Candidate[] = []
  for (const page of pages) {
    const { units, title } = page
    const pageScore = 0.5 * weightOf(title.terms, weights) + 0.3 * weightOf(page.terms, weights)
    let words = 0
    for (let index = 0; index < units.length; index++) {
      const unit = units[index] as Unit
      const above = headingTerms(unit.section) | (unit.header?.terms ?? 0)
      const own = 0.4 * ownWeight(unit, weights) + 0.2 * weightOf(above & ~title.terms, weights)
      const near =
        nearWeight(units, index, title.terms, weights) + 0.3 * weightOf(unit.block.terms & ~title.terms, weights)
      const lead = 0.25 / (1 + words / 400)
      const thin = 0.1 * linkiness(unit) + (unit.words < 4 ? 0.1 : 0)
      candidates.push({ page, index, unit, score: pageScore + own + near + lead - thin })
      if (unit.words >= 4) words += unit.words
    }
  }
  return candidates.sort(byScore)
}

/** The rough ranking, with its head put in the order of answers gained for budget spent. */
export function rankClosely(query: Query, matches: Matches, network: Network): Candidate[] {
  const rough = rankRoughly(matches)
  const describe = describer(query, matches)
  const shortlist = rough.slice(0, SHORTLIST)
  for (const candidate of shortlist) {
    const { page, index, unit } = candidate
    const price = LENGTH_PRICE * Math.log(Math.max(SHORTEST_PRICED, unit.end - unit.start - unit.hidden))
    candidate.score = scoreOf(network, describe(page, index)) - price - linkiness(unit)
  }
  return shortlist.sort(byScore).concat(rough.slice(SHORTLIST))
}
