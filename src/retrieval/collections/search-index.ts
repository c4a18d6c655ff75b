import { termsOf } from '../../evidence/terms.ts'
import type { Database } from '../../runtime/store/open-database.ts'
import { locationTermsOf } from './index-terms.ts'
import { preparePassages } from './schema.ts'
import type { StoredPassage } from './stored-passage.ts'

export interface ScoredPassage extends StoredPassage {
  /** Scaled by the query's own weight, so that the scores of two collections can be compared. */
  score: number
}

interface QueryTerm {
  term: string
  passages: number
  weight: number
}

/** FTS5 scores every passage that matches, so a search's time is bounded by letting only the rarest terms match. */
export const MATCHED_PASSAGES = 3000
/** A term that only adds to the score of those costs about a twentieth as much for each passage that holds it. */
const WEIGHED_PASSAGES = 30_000
const MAX_COMMON_TERMS = 3
/** FTS5's best matches are scored again here, with every term. */
const CANDIDATES = 40
/** In a longer query, only the rarest terms are used. */
export const MAX_QUERY_TERMS = 64
const LOCATION_WEIGHT = 2
const K1 = 1.2
const B = 0.35

const joined = (terms: readonly QueryTerm[], operator: 'OR' | 'AND') =>
  terms.map(({ term }) => `"${term.replaceAll('"', '""')}"`).join(` ${operator} `)

const anyOf = (terms: readonly QueryTerm[]) => joined(terms, 'OR')

/** The first terms that together occur in at most `most` passages. */
function within(terms: readonly QueryTerm[], most: number): QueryTerm[] {
  let sum = 0
  return terms.filter(({ passages }) => {
    sum += passages
    return sum <= most
  })
}

/** FTS5 expressions for the likely passages, to be tried in turn until there are enough. `terms` has the rarest first. */
function* expressionsFor(terms: readonly QueryTerm[]): Generator<string> {
  const rare = within(terms, MATCHED_PASSAGES)
  const common = terms.slice(rare.length)
  if (common.length === 0) return yield anyOf(rare)
  // The second half matches whatever the first does, and is there to let the common terms count in the score.
  if (rare.length > 0) yield `(${anyOf(rare)}) AND (${anyOf([...rare, ...within(common, WEIGHED_PASSAGES)])})`
  for (let count = Math.min(common.length, MAX_COMMON_TERMS); count > 1; count--) {
    yield joined(common.slice(0, count), 'AND')
  }
  yield `place: ${anyOf(common.slice(0, 1))}`
  yield anyOf(common.slice(0, 1))
}

/** BM25, with the terms of a passage's location counted extra. */
function rank(candidates: readonly StoredPassage[], terms: readonly QueryTerm[], queryWeight: number): ScoredPassage[] {
  const slots = new Map(terms.map(({ term }, slot) => [term, slot]))
  const bodies = candidates.map(({ text }) => termsOf(text))
  const averageLength = bodies.reduce((sum, body) => sum + body.length, 1) / bodies.length
  const hits = candidates.map((candidate, at) => {
    const body = bodies[at] ?? []
    const counts = new Float64Array(terms.length)
    const add = (found: readonly string[], by: number) => {
      for (const term of found) {
        const slot = slots.get(term)
        if (slot !== undefined) counts[slot] = (counts[slot] ?? 0) + by
      }
    }
    add(body, 1 / (1 - B + (B * body.length) / averageLength))
    add(locationTermsOf(candidate), LOCATION_WEIGHT)
    const score = terms.reduce((sum, { weight }, slot) => sum + weight * (1 - K1 / ((counts[slot] ?? 0) + K1)), 0)
    return { ...candidate, score: score / queryWeight }
  })
  return hits.sort((a, b) => b.score - a.score)
}

export function createIndexSearch(db: Database) {
  const frequency = db.prepare(
    `SELECT coalesce((SELECT passages FROM common_terms WHERE term = :term),
      (SELECT doc FROM vocabulary WHERE term = :term), 0) AS passages`,
  )
  const matches = `SELECT rowid AS id, bm25(terms, ${LOCATION_WEIGHT}, 1) AS score FROM terms WHERE terms MATCH ?`
  const matching = preparePassages(db, `SELECT id FROM (${matches} LIMIT ${MATCHED_PASSAGES}) ORDER BY score LIMIT ?`)

  return (queryTerms: readonly string[], count: number, allPassages: number): ScoredPassage[] => {
    const weighed = [...new Set(queryTerms)].map((term) => {
      const { passages } = frequency.get({ term }) as { passages: number }
      return { term, passages, weight: Math.log(1 + (Math.max(0, allPassages - passages) + 0.5) / (passages + 0.5)) }
    })
    const terms = weighed
      .filter(({ passages }) => passages > 0)
      .sort((a, b) => a.passages - b.passages)
      .slice(0, MAX_QUERY_TERMS)
    if (terms.length === 0) return []

    const candidates = new Map<number, StoredPassage>()
    const wanted = Math.max(CANDIDATES, count)
    for (const expression of expressionsFor(terms)) {
      if (candidates.size >= wanted) break
      for (const passage of matching(expression, wanted)) candidates.set(passage.id, passage)
    }
    const queryWeight = weighed.reduce((sum, { weight }) => sum + weight, 0)
    return rank([...candidates.values()], terms, queryWeight).slice(0, count)
  }
}
