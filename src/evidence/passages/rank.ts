import { wantsExplanation } from './answer-kinds.ts'
import { headingTerms, nearWeight, ownWeight, weightOf } from './coverage.ts'
import { FeatureExtractor } from './features.ts'
import type { Matches, Page } from './matches.ts'
import type { Query } from './query.ts'
import { type RankingNetwork, scoreOf } from './ranking-network.ts'
import type { Unit } from './units.ts'

/** The network scores only this many of the best units, so its cost does not grow with the pages. */
export const SHORTLIST = 140
/** Units are ranked by probability per character. A shorter unit counts as this long. */
const MIN_COST_CHARACTERS = 30
/** Set by hand, as the pages that the ranker learns from have no links. */
const LINK_PENALTY = 1.5
/** A penalty for each further unit of the same page, so that one long page cannot fill the shortlist. */
const SAME_PAGE_PENALTY = 0.08
/** The share of a unit's gain that its neighbours get. An explanation spans sentences, and a fact seldom does. */
const SPREAD = { explanation: 1.2, fact: 0.03 }
/** How much of that reaches each of the units before it and after it. */
const SPREAD_BY_DISTANCE = [0.2, 0.3, 0.4, 0.6, 0, 1, 0.7, 0.5, 0.35]
const REACH = SPREAD_BY_DISTANCE.length >> 1

export interface Candidate {
  page: Page
  /** The unit's index in its page. */
  index: number
  unit: Unit
  score: number
  /** Its rank within its page, by the heuristic score. */
  place: number
}

/** 1 for menus and lists of links, and near 0 for prose with links. */
const linkDensity = (unit: Unit) =>
  unit.hidden > 0 && unit.kind !== 'code' ? Math.min(1, unit.hidden / (12 * unit.words + 1)) ** 2 : 0

const byScore = (a: Candidate, b: Candidate) => b.score - a.score

/** Every unit, best first by a cheap score. Where nothing matches, that is the top of each page in turn. */
export function rankByHeuristic({ pages, weights }: Matches): Candidate[] {
  const candidates: Candidate[] = []
  for (const page of pages) {
    const { units, title } = page
    const pageScore = 0.5 * weightOf(title.terms, weights) + 0.3 * weightOf(page.terms, weights)
    const own: Candidate[] = []
    let words = 0
    for (let index = 0; index < units.length; index++) {
      const unit = units[index] as Unit
      const above = headingTerms(unit.section) | (unit.header?.terms ?? 0)
      const held = 0.4 * ownWeight(unit, weights) + 0.2 * weightOf(above & ~title.terms, weights)
      const near =
        nearWeight(units, index, title.terms, weights) + 0.3 * weightOf(unit.block.terms & ~title.terms, weights)
      const lead = 0.25 / (1 + words / 400)
      const thin = 0.1 * linkDensity(unit) + (unit.words < 4 ? 0.1 : 0)
      own.push({ page, index, unit, score: pageScore + held + near + lead - thin, place: 0 })
      if (unit.words >= 4) words += unit.words
    }

    let place = 0
    for (const candidate of own.sort(byScore)) {
      candidate.score -= SAME_PAGE_PENALTY * Math.log1p(place)
      candidate.place = place++
      candidates.push(candidate)
    }
  }
  return candidates.sort(byScore)
}

/** Reranks the shortlist with the network, by probability per character. Other units keep the heuristic order. */
export function rerank(query: Query, matches: Matches, network: RankingNetwork): Candidate[] {
  const candidates = rankByHeuristic(matches)
  const extractor = new FeatureExtractor(query, matches)
  const spread = wantsExplanation(query) ? SPREAD.explanation : SPREAD.fact
  for (const candidate of candidates.slice(0, SHORTLIST)) {
    const { page, index, unit } = candidate
    const length = Math.max(MIN_COST_CHARACTERS, unit.end - unit.start - unit.hidden)
    const gain = Math.exp(scoreOf(network, extractor.describe(candidate)) - LINK_PENALTY * linkDensity(unit)) / length
    unit.gain += gain
    const last = Math.min(page.units.length - 1, index + REACH)
    for (let at = Math.max(0, index - REACH); at <= last; at++) {
      const neighbour = page.units[at] as Unit
      neighbour.gain += spread * (SPREAD_BY_DISTANCE[at - index + REACH] as number) * gain
    }
  }
  return candidates.sort((a, b) => b.unit.gain - a.unit.gain)
}
