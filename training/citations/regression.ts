import { dot } from '../../src/evidence/dot.ts'

/** A choice among rows of features and "none", which scores 0. With no right row, "none" is right. */
export interface Choice {
  rows: number[][]
  right: boolean[]
}

const STEPS = 400
const RATE = 0.05

/** The first feature is a constant 1. The others are scaled to mean 0 and deviation 1, so one penalty suits all. */
function scalesOf(rows: number[][]) {
  return rows[0].map((_, at) => {
    if (at === 0) return { mean: 0, deviation: 1 }
    const mean = rows.reduce((sum, row) => sum + row[at], 0) / rows.length
    const deviation = Math.sqrt(rows.reduce((sum, row) => sum + (row[at] - mean) ** 2, 0) / rows.length)
    return { mean, deviation: deviation || 1 }
  })
}

function addGradient(slopes: number[], weights: number[], { rows, right }: Choice): void {
  const odds = rows.map((row) => Math.exp(dot(weights, row)))
  const all = odds.reduce((sum, value) => sum + value, 1)
  const allRight = odds.reduce((sum, value, i) => (right[i] ? sum + value : sum), 0)
  rows.forEach((row, i) => {
    const error = odds[i] / all - (right[i] ? odds[i] / allRight : 0)
    for (let at = 0; at < row.length; at++) slopes[at] += error * row[at]
  })
}

/** Multinomial logistic regression with an L2 penalty, by full-batch Adam. Nothing in it is random. */
export function regress(choices: Choice[], penalty: number): number[] {
  const scales = scalesOf(choices.flatMap(({ rows }) => rows))
  const scaled = choices.map(({ rows, right }) => ({
    rows: rows.map((row) => row.map((value, at) => (value - scales[at].mean) / scales[at].deviation)),
    right,
  }))
  const [weights, momentum, square] = [0, 0, 0].map(() => scales.map(() => 0))
  for (let step = 1; step <= STEPS; step++) {
    const slopes = weights.map((weight, at) => (at === 0 ? 0 : penalty * weight))
    for (const choice of scaled) addGradient(slopes, weights, choice)
    slopes.forEach((slope, at) => {
      momentum[at] = 0.9 * momentum[at] + 0.1 * slope
      square[at] = 0.99 * square[at] + 0.01 * slope ** 2
      weights[at] -= (RATE * momentum[at]) / (Math.sqrt(square[at] / (1 - 0.99 ** step)) + 1e-9)
    })
  }
  const unscaled = weights.map((weight, at) => weight / scales[at].deviation)
  unscaled[0] -= dot(
    unscaled,
    scales.map(({ mean }) => mean),
  )
  return unscaled.map((weight) => Number(weight.toFixed(4)))
}
