/** A linear score of the features plus one small layer of rectified units. `training/passages` makes the weights. */
export interface Network {
  linear: number[]
  hidden: { weights: number[]; bias: number; out: number }[]
}

export function dot(a: readonly number[], b: readonly number[]): number {
  let sum = 0
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number)
  return sum
}

/** The log of how likely the unit is to hold the answer, up to a constant. */
export function scoreOf({ linear, hidden }: Network, features: readonly number[]): number {
  let score = dot(linear, features)
  for (const { weights, bias, out } of hidden) score += out * Math.max(0, bias + dot(weights, features))
  return score
}
