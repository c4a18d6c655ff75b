import type { ScoredTokens } from '../../src/retrieval/readers/html/classifier/layout.ts'
import {
  type Lexicon,
  lengthNorm,
  lookUp,
  PAGE_KINDS,
  scoreTokens,
  sigmoid,
  WEIGHT,
  WEIGHT_STEP,
  WEIGHTS_PER_TOKEN,
  type WeightOffsets,
} from '../../src/retrieval/readers/html/classifier/lexicon.ts'
import { TokenTable } from '../../src/retrieval/readers/html/classifier/token-table.ts'
import { type Example, randomNumbers } from './examples.ts'

/** A word that occurs on fewer sites would only overfit them. */
const MIN_SITES = 5
const EPOCHS = 8
/** Each step hides this share of a page's distinct tokens, so that the model leans on no single class name. */
const DROPOUT = 0.25
const RATE = 0.1
/** AdaGrad's initial accumulator. It keeps the first steps small, so that a rare word's weight stays near zero. */
const INITIAL_ACCUMULATOR = 0.005
const KIND_RATE = 0.3
/** The `inner` model also learns from this many blocks on either side of the content. */
const MARGIN = 4

const KIND_OF_TYPE: Record<string, number> = {
  article: WEIGHT.article,
  forum: WEIGHT.forum,
  collection: WEIGHT.list,
  listing: WEIGHT.list,
  product: WEIGHT.product,
}

/** The tokens that enough sites use, and each example's tokens as weight offsets. Labels are not used. */
export class Vocabulary {
  readonly table: TokenTable
  private readonly lookedUp = new Map<Example, WeightOffsets>()

  constructor(examples: Example[]) {
    const sites = new Map<number, { count: number; last: string }>()
    for (const { layout, site } of examples.toSorted((a, b) => (a.site < b.site ? -1 : Number(a.site > b.site)))) {
      for (const token of [...layout.tokens, ...layout.pageTokens]) {
        const seen = sites.get(token)
        if (seen?.last !== site) sites.set(token, { count: (seen?.count ?? 0) + 1, last: site })
      }
    }
    const common = [...sites].filter(([, { count }]) => count >= MIN_SITES).map(([token]) => token)
    this.table = new TokenTable(Int32Array.from(common).sort())
  }

  slotsOf(example: Example): WeightOffsets {
    const offsets = this.lookedUp.get(example) ?? lookUp(example.layout, this.table)
    this.lookedUp.set(example, offsets)
    return offsets
  }
}

/** Fits the linear models by AdaGrad, one page a step. */
export function fitLexicon(examples: Example[], vocabulary: Vocabulary): Lexicon {
  const { table } = vocabulary
  const weights = new Float32Array((table.tokens.length + 1) * WEIGHTS_PER_TOKEN)
  const gradient = new Float32Array(weights.length)
  const history = new Float32Array(weights.length).fill(INITIAL_ACCUMULATOR)
  const random = randomNumbers(1)
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const order = examples.map((example) => ({ example, rank: random() })).sort((a, b) => a.rank - b.rank)
    for (const { example } of order) {
      const pageSlots = withDropout(vocabulary.slotsOf(example), random())
      addGradient(example, pageSlots, weights, gradient)
      for (const touched of [pageSlots.tokens, pageSlots.page]) {
        for (const offset of touched) {
          for (let at = offset; offset > 0 && at < offset + WEIGHTS_PER_TOKEN; at++) {
            const slope = gradient[at]
            if (slope === 0) continue
            history[at] += slope * slope
            weights[at] -=
              ((at - offset < WEIGHT.article ? RATE : KIND_RATE) * slope) / Math.sqrt(history[at]) / WEIGHT_STEP
            gradient[at] = 0
          }
        }
      }
    }
  }
  const rounded = weights.map((weight, at) => {
    const scale = at % WEIGHTS_PER_TOKEN < WEIGHT.article ? 1 - DROPOUT : 1
    return Math.max(-127, Math.min(127, Math.round(weight * scale)))
  })
  return { table, weights: rounded }
}

function withDropout({ tokens, page }: WeightOffsets, seed: number): WeightOffsets {
  const salt = Math.floor(seed * 2 ** 31)
  const hash = (offset: number) => Math.imul(Math.imul(offset ^ salt, 0x9e3779b1) >>> 7, 0x85ebca6b) >>> 0
  return { tokens: tokens.map((offset) => (hash(offset) < DROPOUT * 2 ** 32 ? 0 : offset)), page }
}

function addGradient(example: Example, offsets: WeightOffsets, weights: Float32Array, gradient: Float32Array): void {
  const { layout, targets, truth } = example
  const kinds = scoreTokens(layout, offsets, weights)
  const spread = ({ tokensFrom, tokensTo }: ScoredTokens, path: number, inner: number, own: number) => {
    const scale = lengthNorm(tokensTo - tokensFrom)
    for (let at = tokensFrom; at < tokensTo; at++) {
      gradient[offsets.tokens[at] + WEIGHT.path] += path * scale
      gradient[offsets.tokens[at] + WEIGHT.inner] += inner * scale
      gradient[offsets.tokens[at] + WEIGHT.own] += own * scale
    }
  }

  // Running sums over the blocks: since a box holds a range of them, its share of each error is a difference.
  const [path, inner, weight, content] = [[0], [0], [0], [0]]
  const first = targets.findIndex((target) => target > 0.5) - MARGIN
  const last = targets.findLastIndex((target) => target > 0.5) + MARGIN
  layout.items.forEach((item, at) => {
    const [target, cost] = [targets[at], example.weights[at]]
    // Near the content every block counts about the same, so short captions and bylines are learned too.
    const evenCost = cost > 0 ? Math.sqrt(cost / (last - first)) : 0
    const pathError = cost * (sigmoid(item.box.path + item.path) - target)
    const innerError = at >= first && at <= last ? evenCost * (sigmoid(item.box.inner + item.inner) - target) : 0
    spread(item, pathError, innerError, (cost + (evenCost || 0) / 2) * (sigmoid(item.own) - target))
    path.push(path[at] + pathError)
    inner.push(inner[at] + innerError)
    weight.push(weight[at] + cost)
    content.push(content[at] + cost * target)
  })
  for (const box of layout.boxes.slice(1)) {
    const within = (sums: number[]) => sums[box.last + 1] - sums[box.first]
    const size = within(weight)
    const ownError = size > 1e-9 ? 0.2 * Math.sqrt(size) * (sigmoid(box.own) - within(content) / size) : 0
    spread(box.name, within(path), within(inner), ownError)
  }
  PAGE_KINDS.forEach((kind, at) => {
    const error = sigmoid(kinds[at]) - Number(KIND_OF_TYPE[truth.type] === kind)
    for (const offset of offsets.page) gradient[offset + kind] += error * lengthNorm(offsets.page.length)
  })
}
