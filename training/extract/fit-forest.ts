import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { FEATURES } from '../../src/retrieval/readers/html/classifier/block-features.ts'
import { type Forest, TREE_DEPTH, TREE_SIZE } from '../../src/retrieval/readers/html/classifier/forest.ts'
import { fromPyPi } from '../../test/kit/install.ts'
import { type Example, randomNumbers } from './examples.ts'

/** An example's features, and the estimate that its context features were made from. */
export interface Sample {
  example: Example
  rows: Float32Array
  probabilities: number[]
}

type Tree = { leaf_value: number } | { split_feature: number; threshold: number; left_child: Tree; right_child: Tree }

/** A block whose weight times difficulty is below this is sampled at random, and its weight is raised to match. */
const ALWAYS_SAMPLED = 0.002

export function fitForest(samples: Sample[], parameters: object): Forest {
  const random = randomNumbers(2)
  const table = new Float32Array(
    samples.reduce((sum, { probabilities }) => sum + probabilities.length, 0) * (FEATURES + 2),
  )
  let end = 0
  for (const { example, rows, probabilities } of samples) {
    example.weights.forEach((weight, at) => {
      const target = example.targets[at]
      const odds = Math.min(1, (weight * (0.15 + Math.abs(probabilities[at] - target))) / ALWAYS_SAMPLED)
      if (random() >= odds) return
      table.set(rows.subarray(at * FEATURES, (at + 1) * FEATURES), end)
      table.set([target, weight / odds], end + FEATURES)
      end += FEATURES + 2
    })
  }
  const output = execFileSync(
    join(fromPyPi('lightgbm', '-r', join(import.meta.dirname, 'requirements.txt')), 'bin/python'),
    [
      join(import.meta.dirname, 'fit_trees.py'),
      String(FEATURES),
      JSON.stringify({ ...parameters, max_depth: TREE_DEPTH }),
    ],
    {
      input: table.subarray(0, end),
      maxBuffer: 2 ** 28,
      encoding: 'utf8',
      env: { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' },
    },
  )
  return flatten(JSON.parse(output))
}

function flatten(trees: Tree[]): Forest {
  const size = trees.length * TREE_SIZE
  const forest = { features: new Uint8Array(size), thresholds: new Float32Array(size), leaves: new Float32Array(size) }
  const place = (tree: Tree, start: number, node: number): void => {
    if ('leaf_value' in tree) {
      // A leaf above the last level fills all the leaves below it. Rounding makes the file compress better.
      if (node >= TREE_SIZE) forest.leaves[start + node - TREE_SIZE] = Math.round(tree.leaf_value * 2048) / 2048
      else for (const child of [2 * node, 2 * node + 1]) place(tree, start, child)
      return
    }
    forest.features[start + node] = tree.split_feature
    forest.thresholds[start + node] = tree.threshold
    place(tree.left_child, start, 2 * node)
    place(tree.right_child, start, 2 * node + 1)
  }
  for (const [at, tree] of trees.entries()) place(tree, at * TREE_SIZE, 1)
  return forest
}
