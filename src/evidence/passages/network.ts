/** A linear score of the features plus one small layer of rectified units, each a row of weights, a bias and a scale. */
export interface Network {
  linear: Float64Array
  hidden: Float64Array[]
}

/** The network whose rows stand one after another in `values`. It shares their memory. */
export function networkOf(values: Float64Array, features: number): Network {
  const hidden: Float64Array[] = []
  for (let from = features; from < values.length; from += features + 2)
    hidden.push(values.subarray(from, from + features + 2))
  return { linear: values.subarray(0, features), hidden }
}

function dot(a: Float64Array, b: Float64Array): number {
  // Two sums, so that each addition need not wait for the one before.
  let even = 0
  let odd = 0
  let at = a.length - 1
  for (; at > 0; at -= 2) {
    even += (a[at] as number) * (b[at] as number)
    odd += (a[at - 1] as number) * (b[at - 1] as number)
  }
  return even + odd + (at === 0 ? (a[0] as number) * (b[0] as number) : 0)
}

export const activationOf = (row: Float64Array, features: Float64Array) =>
  Math.max(0, dot(features, row) + (row[features.length] as number))

/** The log of how likely the unit is to hold the answer, up to a constant. */
export function scoreOf({ linear, hidden }: Network, features: Float64Array): number {
  let score = dot(features, linear)
  for (const row of hidden) score += activationOf(row, features) * (row[features.length + 1] as number)
  return score
}
