import { Budget, type Limits } from './passages/budget.ts'
import { generalIdf } from './passages/common-terms.ts'
import { headingTerms } from './passages/coverage.ts'
import { DuplicateFilter } from './passages/duplicate-filter.ts'
import { fillBudget, type Passage } from './passages/fill-budget.ts'
import { type Matches, matchSources, type Page, type SourceText } from './passages/matches.ts'
import { type Query, readQuery } from './passages/query.ts'
import { type Candidate, rerank } from './passages/rank.ts'
import type { Unit } from './passages/units.ts'
import { SHIPPED_NETWORK } from './select-passages.ts'
import { LETTER } from './words.ts'

/** A page that has less than this share of the query's words, weighed by rarity, is about something else. */
const MIN_COVERAGE = 0.2
/** Below this share, the page has the query's subject and may lack what is asked about it. */
const PARTIAL_COVERAGE = 0.5
/** A unit is relevant if it is at least this likely to answer, beside the likeliest. */
const MIN_ODDS = 0.01
/** A paragraph up to this long is given whole, as is this much of what a heading or a lead-in introduces. */
const WHOLE_CHARACTERS = 800

export type Relevance =
  | { type: 'found'; passages: Passage[]; isPartial: boolean }
  /** The page is not about the query. */
  | { type: 'none' }
  /** Nothing matched, but words cannot tell: the query is in another language, or has no words. */
  | { type: 'unknown' }

/**
 * The passages of one page that bear on a query, best first. Unlike `selectPassages`, it leaves the rest of the budget
 * unspent, and gives nothing where nothing matches.
 */
export function findRelevant(
  query: string,
  source: SourceText,
  limits: Limits & { question?: string | undefined },
): Relevance {
  const asked = readQuery(query, limits.question)
  const matches = matchSources(asked, [source])
  const [page] = matches.pages as [Page]
  const isForeign = page.translations !== undefined
  const coverage = coverageOf(asked, matches)
  if (coverage < MIN_COVERAGE) return { type: isForeign || asked.terms.length === 0 ? 'unknown' : 'none' }

  const ranked = rerank(asked, matches, SHIPPED_NETWORK)
  const oddsOf = ({ unit }: Candidate) => unit.gain * (unit.end - unit.start - unit.hidden)
  // A query that only the title matches is about the whole page.
  const matching = page.terms === 0 ? ranked : ranked.filter(({ unit }) => holdsTerm(unit, page))
  const best = matching.reduce((most, candidate) => Math.max(most, oddsOf(candidate)), 0)
  const bestGain = matching[0]?.unit.gain ?? 0
  // By its gain, which is per character, a short row or line can be relevant too.
  const relevant = matching.filter((each) => oddsOf(each) >= MIN_ODDS * best || each.unit.gain >= MIN_ODDS * bestGain)
  const candidateOf = new Map(ranked.map((candidate) => [candidate.unit, candidate]))
  const around = relevant.flatMap((candidate) => surroundings(candidate).flatMap((unit) => candidateOf.get(unit) ?? []))
  const chosen = [...new Set([...relevant, ...around])]
  const duplicates = new DuplicateFilter([], source.text.length)
  const passages = fillBudget(chosen, new Budget(limits, page.script !== LETTER), duplicates, matches.countIn)
  return passages.length > 0
    ? { type: 'found', passages, isPartial: !isForeign && coverage < PARTIAL_COVERAGE }
    : { type: 'unknown' }
}

function coverageOf({ words, terms, weights, ownTerms }: Query, matches: Matches): number {
  let [found, all] = [0, 0]
  for (const [index, spelling] of words.entries()) {
    if (spelling.some((term) => term >= ownTerms)) continue
    const worth = Math.max(0, ...spelling.map((term) => (weights[term] ?? 0) * generalIdf(terms[term] ?? '')))
    all += worth
    if (matches.words[index]) found += worth
  }
  return all > 0 ? found / all : 0
}

/** The page's own name stands above every unit, so it does not count. */
const holdsTerm = (unit: Unit, { title }: Page) =>
  (unit.block.terms | (unit.header?.terms ?? 0) | (headingTerms(unit.section) & ~title.terms)) !== 0

/** The rest of a unit's paragraph, and what it introduces: a heading's text, the reply to a question, a list or code. */
function surroundings({ page: { units, text }, index, unit }: Candidate): Unit[] {
  const { block } = unit
  const isShort = block.end - block.start <= WHOLE_CHARACTERS
  let [first, last] = [index, index]
  while (units[first - 1]?.block === block && (isShort || first === index)) first--
  while (units[last + 1]?.block === block && (isShort || last === index)) last++
  const isLastOfBlock = units[last + 1]?.block !== block
  const isTitle = unit.kind === 'heading' && block.level === 1
  const leadsIn = unit.kind === 'heading' || /[:?：？]\**$/.test(text.slice(block.end - 3, block.end))
  for (let next = units[last + 1]; next && isLastOfBlock && !isTitle; next = units[last + 1]) {
    const isFirstBlock = next.block === units[last]?.block || units[last]?.block === block
    const belongs =
      unit.kind === 'heading' || next.kind === 'code' || (leadsIn && (isFirstBlock || next.kind !== 'prose'))
    if (!belongs || next.section !== unit.section || next.start - block.end > WHOLE_CHARACTERS) break
    last++
  }
  return units.slice(first, last + 1)
}
