import { Budget, type Limits } from './passages/budget.ts'
import { DuplicateFilter } from './passages/duplicate-filter.ts'
import { FEATURES } from './passages/features.ts'
import { fillBudget, type Passage } from './passages/fill-budget.ts'
import { matchSources, type SourceText } from './passages/matches.ts'
import { readQuery } from './passages/query.ts'
import { rankByHeuristic, rerank } from './passages/rank.ts'
import { networkOf, type RankingNetwork } from './passages/ranking-network.ts'
import weights from './passages/weights.json' with { type: 'json' }
import { LETTER } from './words.ts'

export type { Passage, SourceText }

export const SHIPPED_NETWORK = networkOf(Float64Array.from(weights), FEATURES)

export interface PassageOptions extends Limits {
  /** The user's own question, beside the model's query. */
  question?: string
  /** Passages that the model has read. They and their near-duplicates are left out. */
  seen?: readonly string[]
}

/** `selectPassages` with a given network, for cross-validation. */
export function selectWith(
  network: RankingNetwork,
  query: string,
  sources: readonly SourceText[],
  options: PassageOptions,
): Passage[] {
  const asked = readQuery(query, options.question)
  const matches = matchSources(asked, sources)
  const budget = new Budget(
    options,
    matches.pages.every(({ script }) => script !== LETTER),
  )
  // Reranking is skipped when everything fits the budget, or when nothing matches.
  const choosing = matches.weights.length > 0 && !budget.holds(sources)
  const ranked = choosing ? rerank(asked, matches, network) : rankByHeuristic(matches)
  const characters = sources.reduce((sum, { text }) => sum + text.length, 0)
  return fillBudget(ranked, budget, new DuplicateFilter(options.seen ?? [], characters), matches.countIn)
}

/**
 * The verbatim passages of the sources that best answer the query, best first, within the budget. Where nothing
 * matches, they are the tops of the sources.
 *
 * @example selectPassages('price of the pro plan', [{ title, text }], { maxTokens: 500 })
 */
export function selectPassages(query: string, sources: readonly SourceText[], options: PassageOptions = {}): Passage[] {
  return selectWith(SHIPPED_NETWORK, query, sources, options)
}
