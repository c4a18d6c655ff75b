import type { Database } from '../../../runtime/store/open-database.ts'
import { preparePassages } from '../schema.ts'
import type { ScoredPassage } from '../search-index.ts'
import { cosine, fromHex } from './quantize.ts'

/** A passage's score is that of its words, from 0 to 1, and this much of its cosine. */
const VECTOR_WEIGHT = 0.6
/** Some passage is always nearest. One that shares no word with the query must be at least this near. */
const MIN_COSINE = 0.2

const LISTED = 'IN (SELECT value FROM json_each(?))'

function cosinesOf(db: Database, query: Float32Array, vectorIds: number[], passageIds: number[]): Map<number, number> {
  const row = db
    .prepare(`SELECT json_group_array(passage) AS passages, group_concat(hex(bytes), '') AS bytes
      FROM vectors WHERE id ${LISTED} OR passage ${LISTED}`)
    .get(JSON.stringify(vectorIds), JSON.stringify(passageIds)) as { passages: string; bytes: string | null }
  const bytes = new Int8Array(fromHex(row.bytes))
  const passages: number[] = JSON.parse(row.passages)
  return new Map(passages.map((id, at) => [id, cosine(query, bytes.subarray(at * query.length))]))
}

/** Ranks the passages that words found together with those whose vectors are among `nearest`. */
export function mergeHits(
  db: Database,
  query: Float32Array,
  nearest: number[],
  byWords: ScoredPassage[],
  count: number,
) {
  const wordScores = new Map(byWords.map(({ id, score }) => [id, score]))
  const cosines = cosinesOf(db, query, nearest, [...wordScores.keys()])
  const byMeaning = [...cosines]
    .filter(([id, value]) => value >= MIN_COSINE && !wordScores.has(id))
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
  const others = preparePassages(
    db,
    'SELECT value AS id FROM json_each(?)',
  )(JSON.stringify(byMeaning.map(([id]) => id)))
  // A passage that has no vector yet is taken to be as near as the others that words found.
  const known = byWords.flatMap(({ id }) => cosines.get(id) ?? [])
  const usual = Math.max(MIN_COSINE, known.reduce((sum, value) => sum + value, 0) / (known.length || 1))
  return [...byWords, ...others]
    .map((passage) => ({
      ...passage,
      score: (wordScores.get(passage.id) ?? 0) + VECTOR_WEIGHT * Math.max(0, cosines.get(passage.id) ?? usual),
    }))
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
}
