import { dot, type Network, scoreOf } from '../../src/evidence/passages/network.ts'
import type { Example } from './examples.ts'

const HIDDEN_UNITS = 12
const EPOCHS = 20
const BATCH = 8
const RATE = 0.01
const SEED = 1
/** The pull of each weight towards zero. */
const DECAY = { linear: 0.002, hidden: 0.006 }
/** `nq-pages` is small, and the nearest to real use. */
const SET_WEIGHTS: Record<string, number> = { 'nq-pages': 3, korquad: 0.5 }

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

/** For each row, the slope of the loss: minus the log of the chance of picking any one marked place. */
function slopesOf(network: Network, { rows, places }: Example): number[] {
  const scores = rows.map((row) => scoreOf(network, row))
  const slopes = softmax(scores)
  const chances = softmax(places.map((place) => place.reduce((sum, { row, share }) => sum + share * scores[row], 0)))
  for (const [index, place] of places.entries())
    for (const { row, share } of place) slopes[row] -= chances[index] * share
  return slopes
}

function addScaled(sum: number[], row: number[], scale: number): void {
  for (let at = 0; at < row.length; at++) sum[at] += scale * row[at]
}

function addGradient(gradient: Network, network: Network, example: Example): void {
  for (const [index, slope] of slopesOf(network, example).entries()) {
    if (Math.abs(slope) < 2e-4) continue
    const row = example.rows[index]
    const scale = slope * (SET_WEIGHTS[example.set] ?? 1)
    addScaled(gradient.linear, row, scale)
    for (const [unit, { weights, bias, out }] of network.hidden.entries()) {
      const active = bias + dot(weights, row)
      if (active <= 0) continue
      gradient.hidden[unit].out += scale * active
      gradient.hidden[unit].bias += scale * out
      addScaled(gradient.hidden[unit].weights, row, scale * out)
    }
  }
}

const flatten = ({ linear, hidden }: Network) =>
  linear.concat(...hidden.map(({ weights, bias, out }) => [...weights, bias, out]))

function unflatten(values: number[], width: number): Network {
  const hidden = Array.from({ length: HIDDEN_UNITS }, (_, unit) => {
    const from = width + unit * (width + 2)
    return { weights: values.slice(from, from + width), bias: values[from + width], out: values[from + width + 1] }
  })
  return { linear: values.slice(0, width), hidden }
}

/** Trains a ranker with Adam. The same examples give the same weights. */
export function learn(all: Example[]): Network {
  const examples = all.filter(({ places }) => places.length > 0)
  const random = randomFrom(SEED)
  const width = examples[0].rows[0].length
  const values = Array.from({ length: width + HIDDEN_UNITS * (width + 2) }, () => (random() - 0.5) * 0.4)
  const [mean, square] = [values.map(() => 0), values.map(() => 0)]
  const steps = Math.ceil((EPOCHS * examples.length) / BATCH)
  for (let step = 1; step <= steps; step++) {
    const network = unflatten(values, width)
    const gradient = unflatten(
      values.map(() => 0),
      width,
    )
    for (let taken = 0; taken < BATCH; taken++)
      addGradient(gradient, network, examples[Math.floor(random() * examples.length)])
    const rate = RATE * (1 - step / steps)
    for (const [at, sum] of flatten(gradient).entries()) {
      const slope = sum / BATCH + values[at] * (at < width ? DECAY.linear : DECAY.hidden)
      mean[at] = 0.9 * mean[at] + 0.1 * slope
      square[at] = 0.999 * square[at] + 0.001 * slope * slope
      values[at] -= (rate * mean[at]) / (Math.sqrt(square[at] / (1 - 0.999 ** step)) + 1e-8)
    }
  }
  return unflatten(
    values.map((value) => Number(value.toFixed(3))),
    width,
  )
}
