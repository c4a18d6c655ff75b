import type { Database } from '../../../runtime/store/open-database.ts'
import { fromHex, hamming } from './quantize.ts'

/** Loading yields to other requests after this many. */
const CHUNK = 4096
/** Deleted vectors stay in memory until there are this many times as many entries as passages. */
const MAX_EXCESS = 1.1

/** The signs of a collection's vectors, in memory: 48 bytes for a vector of 384 dimensions. They are scanned whole. */
export function createSignIndex() {
  let chunks: { ids: number[]; signs: Int32Array }[] = []
  let loaded: { db: Database; version: string; lastId: number; size: number } | undefined

  return {
    /** Loads the next vectors that are new. Gives whether there may be more. `version` changes with the encoder. */
    load(db: Database, version: string, passages: number): boolean {
      if (loaded?.db !== db || loaded.version !== version || loaded.size > passages * MAX_EXCESS) {
        chunks = []
        loaded = { db, version, lastId: 0, size: 0 }
      }
      const row = db
        .prepare(`SELECT json_group_array(id) AS ids, group_concat(hex(signs), '') AS signs
          FROM (SELECT id, signs FROM vectors WHERE id > ? ORDER BY id LIMIT ${CHUNK})`)
        .get(loaded.lastId) as { ids: string; signs: string | null }
      const ids: number[] = JSON.parse(row.ids)
      if (ids.length > 0) chunks.push({ ids, signs: new Int32Array(fromHex(row.signs)) })
      loaded.lastId = Math.max(loaded.lastId, ...ids)
      loaded.size += ids.length
      return ids.length === CHUNK
    },

    /** The ids of the vectors nearest to `query`. Distances are small integers, so a bucket sort ranks them. */
    nearest(query: Int32Array, count: number): number[] {
      const buckets = Array.from({ length: query.length * 32 + 1 }, (): number[] => [])
      let farthest = buckets.length - 1
      let kept = 0
      for (const { ids, signs } of chunks) {
        for (let at = 0; at < ids.length; at++) {
          const distance = hamming(query, signs, at * query.length)
          if (distance > farthest) continue
          buckets[distance]?.push(ids[at] ?? 0)
          kept++
          while (kept - (buckets[farthest]?.length ?? 0) >= count) kept -= buckets[farthest--]?.length ?? 0
        }
      }
      return buckets
        .slice(0, farthest + 1)
        .flat()
        .slice(0, count)
    },
  }
}
