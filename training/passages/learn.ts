import { FEATURES } from '../../src/evidence/passages/features.ts'
import { activationOf, networkOf, type RankingNetwork, scoreOf } from '../../src/evidence/passages/ranking-network.ts'
import type { Example } from './examples.ts'

const HIDDEN_UNITS = 12
const EPOCHS = 20
const BATCH = 8
const RATE = 0.01
const SEED = 1
const MIN_GRADIENT = 2e-4
/** L2 weight decay. */
const DECAY = { linear: 0.002, hidden: 0.006 }
/** These sets' licences allow no weights to be made from them, so they are only scored. */
const SCORED_ONLY = ['korquad', 'nq-pages']

function randomFrom(seed: number): () => number {
  let state = seed
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
}

function softmax(scores: number[]): number[] {
  const most = Math.max(...scores)
  const raised = scores.map((score) => Math.exp(score - most))
  const total = raised.reduce((sum, value) => sum + value, 0)
  return raised.map((value) => value / total)
}

/** For each row, the gradient of the loss: the negative log-probability of picking any marked answer. */
function lossGradients(network: RankingNetwork, { rows, places }: Example): number[] {
  const scores = rows.map((row) => scoreOf(network, row))
  const slopes = softmax(scores)
  const chances = softmax(places.map((place) => place.reduce((sum, { row, share }) => sum + share * scores[row], 0)))
  for (const [index, place] of places.entries())
    for (const { row, share } of place) slopes[row] -= chances[index] * share
  return slopes
}

function addScaled(sum: Float64Array, row: Float64Array, scale: number): void {
  for (let at = 0; at < row.length; at++) sum[at] += scale * row[at]
}

function addGradient(gradient: RankingNetwork, network: RankingNetwork, example: Example): void {
  for (const [index, slope] of lossGradients(network, example).entries()) {
    if (Math.abs(slope) < MIN_GRADIENT) continue
    const features = example.rows[index]
    addScaled(gradient.linear, features, slope)
    for (const [unit, row] of network.hidden.entries()) {
      const activation = activationOf(row, features)
      if (activation === 0) continue
      addScaled(gradient.hidden[unit], features, slope * row[FEATURES + 1])
      gradient.hidden[unit][FEATURES] += slope * row[FEATURES + 1]
      gradient.hidden[unit][FEATURES + 1] += slope * activation
    }
  }
}

/** Trains a ranker's weights with Adam. The same examples give the same weights. */
export function learn(all: Example[]): Float64Array {
  const examples = all.filter(({ set, places }) => places.length > 0 && !SCORED_ONLY.includes(set))
  const random = randomFrom(SEED)
  const values = new Float64Array(FEATURES + HIDDEN_UNITS * (FEATURES + 2)).map(() => (random() - 0.5) * 0.4)
  const [sums, mean, square] = [0, 1, 2].map(() => new Float64Array(values.length))
  const network = networkOf(values, FEATURES)
  const gradient = networkOf(sums, FEATURES)
  const steps = Math.ceil((EPOCHS * examples.length) / BATCH)
  for (let step = 1; step <= steps; step++) {
    sums.fill(0)
    for (let taken = 0; taken < BATCH; taken++)
      addGradient(gradient, network, examples[Math.floor(random() * examples.length)])
    const rate = RATE * (1 - step / steps)
    const warmth = 1 - 0.999 ** step
    for (let at = 0; at < values.length; at++) {
      const slope = sums[at] / BATCH + values[at] * (at < FEATURES ? DECAY.linear : DECAY.hidden)
      mean[at] = 0.9 * mean[at] + 0.1 * slope
      square[at] = 0.999 * square[at] + 0.001 * slope * slope
      values[at] -= (rate * mean[at]) / (Math.sqrt(square[at] / warmth) + 1e-8)
    }
  }
  return values.map((value) => Number(value.toFixed(3)))
}
