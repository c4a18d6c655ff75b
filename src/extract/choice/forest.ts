import { FEATURES } from './block-features.ts'

export const TREE_DEPTH = 6
export const TREE_SIZE = 2 ** TREE_DEPTH

/**
 * Boosted trees, each filled up to `TREE_DEPTH` and stored as a heap of `TREE_SIZE` entries: the root is at 1, and
 * the children of `n` are at `2n` and `2n + 1`. Walking one takes no branch, which is several times faster.
 */
export interface Forest {
  features: Uint8Array
  /** A feature above the threshold leads to the second child. */
  thresholds: Float32Array
  leaves: Float32Array
}

/** Most blocks are plainly menus or plainly prose. Stopping early on them saves about half of the work. */
const TREES_BETWEEN_CHECKS = 8
const SETTLED = 3.2

/** For each row of features, the log-odds that its block is content. */
export function predict({ features, thresholds, leaves }: Forest, rows: Float32Array): Float32Array {
  const scores = new Float32Array(rows.length / FEATURES)
  const open = new Int32Array(scores.length).map((_, row) => row)
  let count = open.length
  // A tree at a time, so that it stays in the cache while all rows pass through it.
  for (let tree = 0; tree < leaves.length; tree += TREE_SIZE) {
    for (let at = 0; at < count; at++) {
      const row = open[at] as number
      const start = row * FEATURES
      let node = 1
      for (let level = 0; level < TREE_DEPTH; level++) {
        const value = rows[start + (features[tree + node] as number)] as number
        node = 2 * node + +(value > (thresholds[tree + node] as number))
      }
      scores[row] = (scores[row] as number) + (leaves[tree + node - TREE_SIZE] as number)
    }
    if ((tree / TREE_SIZE + 1) % TREES_BETWEEN_CHECKS === 0) count = dropSettled(open, count, scores)
  }
  return scores
}

function dropSettled(open: Int32Array, count: number, scores: Float32Array): number {
  let left = 0
  for (let at = 0; at < count; at++) {
    const row = open[at] ?? 0
    if (Math.abs(scores[row] ?? 0) < SETTLED) open[left++] = row
  }
  return left
}
