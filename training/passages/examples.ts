import type { Case } from '../../bench/passages/pack.ts'
import { FeatureExtractor } from '../../src/evidence/passages/features.ts'
import { matchSources } from '../../src/evidence/passages/matches.ts'
import { readQuery } from '../../src/evidence/passages/query.ts'
import { rankByHeuristic, SHORTLIST } from '../../src/evidence/passages/rank.ts'

/** One case, as the ranker sees it. */
export interface Example {
  set: string
  /** The features of each unit of the shortlist. */
  rows: Float64Array[]
  /** For each marked answer, the rows that overlap it, with their shares of it. */
  places: { row: number; share: number }[][]
}

export function exampleOf({ set, query, documents, goldDocument, gold }: Case): Example {
  const asked = readQuery(query)
  const matches = matchSources(asked, documents)
  const extractor = new FeatureExtractor(asked, matches)
  const shortlist = rankByHeuristic(matches).slice(0, SHORTLIST)
  const places = gold.map(({ spans }) => {
    const overlaps = shortlist.map(({ unit }) =>
      unit.source === goldDocument
        ? spans.reduce(
            (sum, [start, end]) => sum + Math.max(0, Math.min(end, unit.end) - Math.max(start, unit.start)),
            0,
          )
        : 0,
    )
    const total = overlaps.reduce((sum, overlap) => sum + overlap, 0)
    return overlaps.flatMap((overlap, row) => (overlap > 0 ? [{ row, share: overlap / total }] : []))
  })
  // An answer that occurs twice in one sentence counts once.
  const distinct = new Map(places.filter((place) => place.length > 0).map((place) => [JSON.stringify(place), place]))
  return {
    set,
    rows: shortlist.map((candidate) => extractor.describe(candidate).slice()),
    places: [...distinct.values()],
  }
}
