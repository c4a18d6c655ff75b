import { dot } from '../dot.ts'

/** A linear model plus one hidden layer of ReLU units. Each hidden row is weights, a bias and an output weight. */
export interface RankingNetwork {
  linear: Float64Array
  hidden: Float64Array[]
}

/** A view of `values` as a network: the linear weights, then each hidden row. Nothing is copied. */
export function networkOf(values: Float64Array, features: number): RankingNetwork {
  const hidden: Float64Array[] = []
  for (let from = features; from < values.length; from += features + 2)
    hidden.push(values.subarray(from, from + features + 2))
  return { linear: values.subarray(0, features), hidden }
}

export const activationOf = (row: Float64Array, features: Float64Array) =>
  Math.max(0, dot(features, row) + (row[features.length] as number))

/** The log-probability that the unit contains the answer, up to a constant. */
export function scoreOf({ linear, hidden }: RankingNetwork, features: Float64Array): number {
  let score = dot(features, linear)
  for (const row of hidden) score += activationOf(row, features) * (row[features.length + 1] as number)
  return score
}
