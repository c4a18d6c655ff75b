import { FEATURES } from './block-features.ts'

/** Boosted trees in flat arrays. A child below zero is a leaf: `~child` is its index in `leaves`. */
export interface Forest {
  roots: Int32Array
  features: Uint8Array
  thresholds: Float32Array
  /** Two for each split: where to go when the feature is at most the threshold, and where when it is above. */
  children: Int32Array
  leaves: Float32Array
}

/** Most blocks are plainly menus or plainly prose. Stopping early on them saves about half of the work. */
const CHECK_EVERY = 16
const SETTLED = 4

/** The log-odds that the block in a row is content. */
export function predict(
  { roots, features, thresholds, children, leaves }: Forest,
  rows: Float32Array,
  row: number,
): number {
  const start = row * FEATURES
  let score = 0
  for (let tree = 0; tree < roots.length; tree++) {
    let node = roots[tree] ?? -1
    while (node >= 0) {
      const value = rows[start + (features[node] ?? 0)] ?? 0
      node = children[2 * node + Number(value > (thresholds[node] ?? 0))] ?? -1
    }
    score += leaves[~node] ?? 0
    if (tree % CHECK_EVERY === CHECK_EVERY - 1 && Math.abs(score) > SETTLED) break
  }
  return score
}
