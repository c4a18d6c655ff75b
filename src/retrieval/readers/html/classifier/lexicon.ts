import type { Layout, ScoredTokens } from './layout.ts'
import type { TokenTable } from './token-table.ts'

/**
 * Each known token has one weight for each of these linear models:
 * - `path`: is a block content, given its words and those of every element above it?
 * - `inner`: the same, but only among the blocks in and just around the content, such as captions and bylines;
 * - `own`: is it content, given the words of one element or block alone?
 * - the rest: is the page an article, a forum thread, a list of things or one product?
 */
export const WEIGHT = { path: 0, inner: 1, own: 2, article: 3, forum: 4, list: 5, product: 6 } as const
export const WEIGHTS_PER_TOKEN = 7
export const PAGE_KINDS = [WEIGHT.article, WEIGHT.forum, WEIGHT.list, WEIGHT.product]

/** In units of `WEIGHT_STEP`. They ship as bytes, a quarter of the size of floats, and so stay in the CPU's cache. */
export type Weights = Int8Array | Float32Array
export const WEIGHT_STEP = 1 / 24

export interface Lexicon {
  table: TokenTable
  /** A token's offset is its number times `WEIGHTS_PER_TOKEN`. Offset 0 is for unknown tokens, and is all zero. */
  weights: Weights
}

/** A page's tokens as offsets into the lexicon's weights. */
export interface WeightOffsets {
  tokens: number[]
  /** The offsets of the page's own tokens, and of each distinct token of its elements. */
  page: number[]
}

export function lookUp(layout: Layout, table: TokenTable): WeightOffsets {
  const tokens = layout.tokens.slice()
  for (let at = 0; at < tokens.length; at++) tokens[at] = table.numberOf(tokens[at] ?? 0) * WEIGHTS_PER_TOKEN
  const page = layout.pageTokens.map((token) => table.numberOf(token) * WEIGHTS_PER_TOKEN)
  const seen = new Uint8Array(table.tokens.length + 1)
  for (const { tokensFrom, tokensTo } of layout.names.values()) {
    for (let at = tokensFrom; at < tokensTo; at++) {
      const offset = tokens[at] ?? 0
      if (seen[offset / WEIGHTS_PER_TOKEN]) continue
      seen[offset / WEIGHTS_PER_TOKEN] = 1
      page.push(offset)
    }
  }
  return { tokens, page }
}

/** Length normalisation: a sum of weights is divided by the square root of their count. */
export const lengthNorm = (count: number): number => 1 / Math.sqrt(count + 1)

/** Sets the token scores of every box and item, and returns the page's score for each of `PAGE_KINDS`. */
export function scoreTokens(layout: Layout, offsets: WeightOffsets, weights: Weights): number[] {
  for (const name of layout.names.values()) sumWeights(name, offsets.tokens, weights)
  for (const box of layout.boxes) {
    const { parent, name } = box
    if (!parent) continue
    box.worst = Math.min(parent.worst, box.own)
    box.best = Math.max(parent.best, box.own)
    box.worstInner = Math.min(parent.worstInner, name.inner)
    box.worstNamed = Math.min(parent.worstNamed, box.named === box ? box.own : 0)
    box.recent = 0.6 * parent.recent + box.own
    box.path = parent.path + name.path
    box.inner = parent.inner + name.inner
  }
  for (const item of layout.items) sumWeights(item, offsets.tokens, weights)
  return PAGE_KINDS.map((kind) => {
    let sum = 0
    for (const offset of offsets.page) sum += weights[offset + kind] ?? 0
    return sum * WEIGHT_STEP * lengthNorm(offsets.page.length)
  })
}

function sumWeights(target: ScoredTokens, offsets: number[], weights: Weights): void {
  const { tokensFrom, tokensTo } = target
  let path = 0
  let inner = 0
  let own = 0
  for (let at = tokensFrom; at < tokensTo; at++) {
    const offset = offsets[at] ?? 0
    path += weights[offset + WEIGHT.path] ?? 0
    inner += weights[offset + WEIGHT.inner] ?? 0
    own += weights[offset + WEIGHT.own] ?? 0
  }
  const scale = WEIGHT_STEP * lengthNorm(tokensTo - tokensFrom)
  target.path = path * scale
  target.inner = inner * scale
  target.own = own * scale
}

export const sigmoid = (score: number): number => 1 / (1 + Math.exp(-score))

/** The first estimate that each block is content, from words alone. */
export const firstEstimate = (layout: Layout): number[] =>
  layout.items.map((item) => sigmoid(item.box.path + item.path))
