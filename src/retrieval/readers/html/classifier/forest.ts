import { FEATURES } from './block-features.ts'

export const TREE_DEPTH = 6
export const TREE_SIZE = 2 ** TREE_DEPTH

/**
 * Gradient-boosted trees. Each is padded to `TREE_DEPTH` and stored as a binary heap of `TREE_SIZE` entries: the root
 * is at 1, and the children of `n` are at `2n` and `2n + 1`. Evaluation is branch-free.
 */
export interface Forest {
  features: Uint8Array
  /** A feature above the threshold leads to the second child. */
  thresholds: Float32Array
  leaves: Float32Array
}

/** The number of trees is a multiple of this. Evaluating them together hides memory latency. */
export const TREES_AT_ONCE = 4
/**
 * Early exit: evaluation stops once the score is this far from zero. The margin shrinks from the first tree to the
 * last, as fewer trees remain to change the sign. This saves most of the work.
 */
const [EXIT_MARGIN_FIRST, EXIT_MARGIN_LAST] = [1.8, 0.3]
/** The remaining trees would mostly have taken the score further the same way, by about this factor. */
const EXIT_SCALE = 1.25

/** The log-odds that the block in a row of features is content. */
export function predict({ features, thresholds, leaves }: Forest, rows: Float32Array, row: number): number {
  const start = row * FEATURES
  const step = (tree: number, node: number) =>
    2 * node + +((rows[start + (features[tree + node] as number)] as number) > (thresholds[tree + node] as number))
  const leaf = (tree: number, node: number) => leaves[tree + node - TREE_SIZE] as number
  const fall = (EXIT_MARGIN_FIRST - EXIT_MARGIN_LAST) / leaves.length
  let score = 0
  for (let tree = 0; tree < leaves.length; tree += TREES_AT_ONCE * TREE_SIZE) {
    if (Math.abs(score) > EXIT_MARGIN_FIRST - fall * tree)
      return score * (EXIT_SCALE - ((EXIT_SCALE - 1) * tree) / leaves.length)
    let a = 1
    let b = 1
    let c = 1
    let d = 1
    for (let level = 0; level < TREE_DEPTH; level++) {
      a = step(tree, a)
      b = step(tree + TREE_SIZE, b)
      c = step(tree + 2 * TREE_SIZE, c)
      d = step(tree + 3 * TREE_SIZE, d)
    }
    score += leaf(tree, a) + leaf(tree + TREE_SIZE, b) + leaf(tree + 2 * TREE_SIZE, c) + leaf(tree + 3 * TREE_SIZE, d)
  }
  return score
}
