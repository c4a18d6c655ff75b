import { termsOf } from '../evidence/terms.ts'
import type { Database } from '../store/open-database.ts'
import { placeTermsOf } from './index-terms.ts'
import type { Place } from './place.ts'

export interface Hit extends Place {
  text: string
  /** Scaled by the query's own weight, so that the scores of two collections can be compared. */
  score: number
}

interface Term {
  term: string
  passages: number
  weight: number
}

/** FTS5 scores every passage that matches, so a search's time is bounded by letting only the rarest terms match. */
const MATCHED_PASSAGES = Number(process.env.MP ?? 4000)
/** The best of those are scored again here, with every term. */
const CANDIDATES = Number(process.env.CA ?? 60)
export const MAX_QUERY_TERMS = 64
const PLACE_WEIGHT = Number(process.env.PW ?? 2)
const K1 = Number(process.env.K1 ?? 1.2)
const B = Number(process.env.B ?? 0.5)

const anyOf = (terms: readonly Term[], operator = 'OR') =>
  terms.map(({ term }) => `"${term.replaceAll('"', '""')}"`).join(` ${operator} `)

/** FTS5 expressions that between them find the likely passages. `terms` has the rarest first. */
function expressionsFor(terms: readonly Term[]): string[] {
  let matched = 0
  const rare = terms.filter(({ passages }) => {
    matched += passages
    return matched <= MATCHED_PASSAGES
  })
  if (rare.length === terms.length) return [anyOf(rare)]
  const common = terms.slice(rare.length, rare.length + 3)
  if (rare.length > 0) return [anyOf(rare), anyOf(common.slice(0, 2), 'AND')].slice(0, Number(process.env.EX ?? 1))
  return [anyOf(common, 'AND'), anyOf(common.slice(0, 1))]
}

/** BM25, with the terms of a passage's place counted extra. */
function rank(candidates: readonly Omit<Hit, 'score'>[], terms: readonly Term[], queryWeight: number): Hit[] {
  const bodies = candidates.map(({ text }) => termsOf(text))
  const averageLength = bodies.reduce((sum, body) => sum + body.length, 1) / bodies.length
  const hits = candidates.map((candidate, at) => {
    const body = bodies[at] ?? []
    const counts = new Map(terms.map(({ term }) => [term, 0]))
    const count = (term: string, by: number) => counts.has(term) && counts.set(term, (counts.get(term) ?? 0) + by)
    for (const term of body) count(term, 1 / (1 - B + (B * body.length) / averageLength))
    for (const term of placeTermsOf(candidate.file, candidate.headings)) count(term, PLACE_WEIGHT)
    let score = 0
    for (const { term, weight } of terms) score += weight * (1 - K1 / ((counts.get(term) ?? 0) + K1))
    return { ...candidate, score: score / queryWeight }
  })
  return hits.sort((a, b) => b.score - a.score)
}

/** Searches one collection's file. `total` is its number of passages. */
export function searcherOn(db: Database) {
  const frequency = db.prepare(
    `SELECT coalesce((SELECT passages FROM common_terms WHERE term = :term),
      (SELECT doc FROM vocabulary WHERE term = :term), 0) AS passages`,
  )
  const matching = db.prepare(
    `SELECT json_group_array(json_array(p.id, f.name, json(p.headings), p.page, p.text)) AS rows FROM (
      SELECT id FROM (
        SELECT rowid AS id, bm25(terms, ${PLACE_WEIGHT}, 1) AS score FROM terms WHERE terms MATCH ? LIMIT ${MATCHED_PASSAGES}
      ) ORDER BY score LIMIT ?
    ) best JOIN passages p ON p.id = best.id JOIN files f ON f.id = p.file`,
  )

  return (queryTerms: readonly string[], count: number, total: number): Hit[] => {
    const weighed = [...new Set(queryTerms)].map((term) => {
      const { passages } = frequency.get({ term }) as { passages: number }
      return { term, passages, weight: Math.log(1 + (total - passages + 0.5) / (passages + 0.5)) }
    })
    const terms = weighed
      .filter(({ passages }) => passages > 0)
      .sort((a, b) => a.passages - b.passages)
      .slice(0, MAX_QUERY_TERMS)
    if (terms.length === 0) return []

    const candidates = new Map<number, Omit<Hit, 'score'>>()
    for (const expression of expressionsFor(terms)) {
      const { rows } = matching.get(expression, Math.max(CANDIDATES, count)) as { rows: string }
      for (const [id, file, headings, page, text] of JSON.parse(rows)) {
        candidates.set(id, { file, headings, page: page ?? undefined, text })
      }
    }
    const queryWeight = weighed.reduce((sum, { weight }) => sum + weight, 0)
    return rank([...candidates.values()], terms, queryWeight).slice(0, count)
  }
}
