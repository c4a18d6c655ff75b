import { dot } from '../dot.ts'

/** A linear score of the features plus one small layer of rectified units, each a row of weights, a bias and a scale. */
export interface RankingNetwork {
  linear: Float64Array
  hidden: Float64Array[]
}

/** The network whose rows stand one after another in `values`. It shares their memory. */
export function networkOf(values: Float64Array, features: number): RankingNetwork {
  const hidden: Float64Array[] = []
  for (let from = features; from < values.length; from += features + 2)
    hidden.push(values.subarray(from, from + features + 2))
  return { linear: values.subarray(0, features), hidden }
}

export const activationOf = (row: Float64Array, features: Float64Array) =>
  Math.max(0, dot(features, row) + (row[features.length] as number))

/** The log of how likely the unit is to hold the answer, up to a constant. */
export function scoreOf({ linear, hidden }: RankingNetwork, features: Float64Array): number {
  let score = dot(features, linear)
  for (const row of hidden) score += activationOf(row, features) * (row[features.length + 1] as number)
  return score
}
