import type { Block } from '../blocks.ts'
import { KEYWORD_GROUP_COUNT } from './class-keywords.ts'
import { type Box, LANDMARKS, type Layout, type LayoutBlock } from './layout.ts'
import { TextStats } from './text-stats.ts'

export const BLOCK_FEATURES = 108 + KEYWORD_GROUP_COUNT
export const CONTEXT_FEATURES = 42
export const SECTION_FEATURES = 25
export const FEATURES = BLOCK_FEATURES + CONTEXT_FEATURES + SECTION_FEATURES

const FIGURE_DEPTH = 12
const TAG_RANKS = new Map(
  ['p', 'li', 'div', 'td', 'tr', 'pre', 'dd', 'dt', 'summary', 'figcaption'].map((name, at) => [name, at + 1]),
)

/** Writes the features that do not depend on the first estimate. Trees need no scaling, so counts are raw. */
export function writeBlockFeatures(layout: Layout, rows: Float32Array): void {
  const { items, root, head } = layout
  const title = new Set(new TextStats(head.meta.get('og:title') || head.title).words)
  const summary = new Set(new TextStats(head.meta.get('description') || head.meta.get('og:description') || '').words)
  const inTitle = items.map((item) => similarity(item.stats.words, title))
  const inSummary = items.map((item) => similarity(item.stats.words, summary))
  const titleAt = indexOfBest(
    items,
    (item, at) => (inTitle[at] ?? 0) + (item.block.level === 1 ? 0.6 : item.block.level ? 0.15 : 0),
  )
  const summaryAt = indexOfBest(items, (_, at) => inSummary[at] ?? 0)
  const sharedWithTitle = commonBoxes(items, titleAt)
  const copies = new Map<number, { count: number; first: number }>()
  const copyOf = items.map(({ stats }, at) => {
    const copy = copies.get(stats.key) ?? { count: 0, first: at }
    if (copy.count++ === 0) copies.set(stats.key, copy)
    return copy
  })
  const [article = 0, forum = 0, list = 0, product = 0] = layout.kinds
  const isNews = Number(head.linked.types.some((type) => type.includes('News')))
  let lengthBefore = 0
  let lengthToTitle = 0
  for (let at = 0; at < titleAt; at++) lengthToTitle += items[at]?.stats.length ?? 0
  let heading: LayoutBlock | undefined
  let worstSinceTitle = 0
  let laterTitles = 0

  items.forEach((item, at) => {
    const { block, box, stats, group } = item
    if (block.level) heading = item
    if (block.level && at > titleAt) worstSinceTitle = Math.min(worstSinceTitle, item.own)
    if (block.level === 1 && at > titleAt && stats.key !== items[titleAt]?.stats.key) laterTitles++
    let column = at * FEATURES

    // The block itself.
    rows[column++] = stats.length
    rows[column++] = stats.commas
    rows[column++] = stats.stops
    rows[column++] = stats.digits
    rows[column++] = stats.capitals
    rows[column++] = stats.symbols
    rows[column++] = stats.ending
    rows[column++] = Number(stats.hasPrice)
    rows[column++] = block.linked
    rows[column++] = block.links
    rows[column++] = block.strong
    rows[column++] = block.italic
    rows[column++] = block.level
    rows[column++] = block.images.length
    rows[column++] = block.pieces.length
    rows[column++] = TAG_RANKS.get(block.owner.tag.name) ?? 0
    rows[column++] = block.holder.depth - block.owner.depth
    rows[column++] = copyOf[at]?.count ?? 1
    rows[column++] = at - (copyOf[at]?.first ?? at)
    for (let bit = 0; bit < LANDMARKS.length; bit++) rows[column++] = (box.landmarks >> bit) & 1
    for (let bit = 0; bit < KEYWORD_GROUP_COUNT; bit++) rows[column++] = (box.keywordGroups >> bit) & 1
    rows[column++] = shareOfFigure(block)

    // Lexicon scores of the block and its ancestors.
    rows[column++] = item.path
    rows[column++] = item.inner
    rows[column++] = item.own
    rows[column++] = box.path
    rows[column++] = box.inner
    rows[column++] = box.path + item.path
    rows[column++] = box.inner + item.inner
    rows[column++] = box.own
    rows[column++] = box.worst
    rows[column++] = box.best
    rows[column++] = box.worstInner
    rows[column++] = box.recent
    rows[column++] = box.inner - group.inner
    rows[column++] = heading?.own ?? 0
    rows[column++] = heading?.block.level ?? 0
    rows[column++] = worstSinceTitle

    // Its position on the page.
    rows[column++] = at / items.length
    rows[column++] = lengthBefore / root.length
    rows[column++] = at - titleAt
    rows[column++] = lengthBefore - lengthToTitle
    rows[column++] = at - summaryAt
    rows[column++] = laterTitles
    rows[column++] = Number(at > titleAt) + Number(at >= titleAt)
    rows[column++] = inTitle[at] ?? 0
    rows[column++] = inSummary[at] ?? 0
    rows[column++] = (sharedWithTitle[at]?.length ?? 0) / root.length
    rows[column++] = box.node.depth - (sharedWithTitle[at]?.node.depth ?? 0)
    lengthBefore += stats.length

    column = writeNeighbour(rows, column, item, items[at - 1] ?? item)
    column = writeNeighbour(rows, column, item, items[at + 1] ?? item)
    column = writeBox(rows, column, group, at)
    column = writeBox(rows, column, group.wider, at)
    column = writeCard(rows, column, item, at, root)

    // The page as a whole.
    rows[column++] = article
    rows[column++] = forum
    rows[column++] = list
    rows[column++] = product
    rows[column++] = isNews
    rows[column++] = root.linked / root.length
    rows[column] = root.prices / root.count
  })
}

/** The block's share of the text in the smallest element that also holds the image before it: 1 for a caption. */
function shareOfFigure({ images, holder }: Block): number {
  const image = images.at(-1)
  if (!image) return -1
  let figure = holder
  for (let steps = 0; steps < FIGURE_DEPTH && figure.parent && !figure.contains(image); steps++) figure = figure.parent
  return holder.size / (figure.size + 1)
}

function writeNeighbour(rows: Float32Array, start: number, item: LayoutBlock, other: LayoutBlock): number {
  let column = start
  rows[column++] = other.stats.length
  rows[column++] = other.block.linked
  rows[column++] = other.block.level
  rows[column++] = other.own
  rows[column++] = Number(other.box.kind === item.box.kind) + 2 * Number(other.group === item.group)
  rows[column++] = Math.abs(other.block.holder.index - item.block.holder.index)
  rows[column++] = other.block.owner.depth - item.block.owner.depth
  return column
}

/** Features of repeated structure: product cards, forum posts, teasers under an article. */
function writeCard(rows: Float32Array, start: number, { box, stats }: LayoutBlock, at: number, root: Box): number {
  const { card } = box
  let column = start
  rows[column++] = box.alike
  rows[column++] = card?.alike ?? 0
  rows[column++] = card?.count ?? 0
  rows[column++] = card?.length ?? 0
  rows[column++] = card ? card.linked / card.length : -1
  rows[column++] = card ? stats.length / card.length : -1
  rows[column++] = card ? at - card.first : -1
  rows[column++] = card ? card.images + 2 * card.prices : -1
  rows[column++] = card ? card.wider.length / root.length : -1
  return column
}

function writeBox(rows: Float32Array, start: number, box: Box, at: number): number {
  let column = start
  rows[column++] = box.count
  rows[column++] = box.length / box.count
  rows[column++] = box.linked / box.length
  rows[column++] = box.headings / box.count
  rows[column++] = box.images / box.count
  rows[column++] = box.length / (box.node.end - box.node.index)
  rows[column++] = box.own
  rows[column++] = at - box.first
  rows[column++] = box.last - at
  return column
}

/** The word overlap, from 0 to 1. */
function similarity(words: number[], others: Set<number>): number {
  if (words.length * 4 < others.size) return 0
  const count = Math.min(words.length, others.size + 8)
  let shared = 0
  for (let at = 0; at < count; at++) if (others.has(words[at] ?? 0)) shared++
  return shared / Math.max(count, others.size, 1)
}

function indexOfBest(items: LayoutBlock[], scoreOf: (item: LayoutBlock, at: number) => number): number {
  let best = 0
  let bestScore = 0.3
  items.forEach((item, at) => {
    const score = scoreOf(item, at)
    if (score <= bestScore) return
    best = at
    bestScore = score
  })
  return best
}

/** For each block, the smallest box that holds both it and the block at `anchor`. */
export function commonBoxes(items: LayoutBlock[], anchor: number): (Box | undefined)[] {
  const common = new Array<Box | undefined>(items.length).fill(undefined)
  for (const step of [-1, 1]) {
    let box = items[anchor]?.box
    for (let at = anchor; at >= 0 && at < items.length; at += step) {
      while (box && !box.holds(at)) box = box.parent
      common[at] = box
    }
  }
  return common
}
