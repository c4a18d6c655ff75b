import { type Box, centerY, heightOf, overlapX, overlapY, widthOf } from './geometry.ts'
import { groupBy, shareOf } from './grouping.ts'
import { wordsIn } from './page-content.ts'
import type { TextBlock } from './paragraphs.ts'
import type { Table } from './table.ts'
import { RIGHT_TO_LEFT } from './words.ts'

export type Block = TextBlock | Table

/** Sorting takes the square of their number. A page with more is a map or a drawing. */
export const MAX_SORTED_BLOCKS = 250

const isColumn = (block: Block): block is TextBlock =>
  block.type === 'text' && block.lines.length >= 3 && widthOf(block) > 8 * (block.lines[0]?.size ?? 0)
const sizeOf = (block: Block) => (block.type === 'text' ? (block.lines[0]?.size ?? 0) : Infinity)
const lastOrder = (block: TextBlock) => block.lines.at(-1)?.order ?? 0

/**
 * Most programs draw a page in reading order, which places sidebars and captions better than their positions can. That
 * order holds unless positions contradict it: the upper block comes first, and so does the earlier of two columns.
 */
export function inReadingOrder(blocks: Block[]): Block[] {
  const drawn = blocks.toSorted((a, b) => a.order - b.order)
  return drawn.length > MAX_SORTED_BLOCKS ? drawn : sortTopologically(drawn, orderRule(drawn))
}

/** Keeps the order in which blocks are drawn, as far as `precedes` allows. */
export function sortTopologically<T>(drawn: T[], precedes: (a: T, b: T) => boolean): T[] {
  const waiting = new Map(drawn.map((block) => [block, drawn.filter((other) => precedes(other, block)).length]))
  const sorted: T[] = []
  while (waiting.size > 0) {
    // The first block that waits for no other. Where blocks wait for each other, the one that waits least.
    const [next] = [...waiting].reduce((best, entry) => (entry[1] < best[1] ? entry : best))
    sorted.push(next)
    waiting.delete(next)
    for (const [block, count] of waiting) if (precedes(next, block)) waiting.set(block, count - 1)
  }
  return sorted
}

const isFull = (block: TextBlock) => shareOf(block.lines, (line) => widthOf(line) > 0.8 * widthOf(block)) > 0.6

export const isAbove = (a: Box, b: Box) =>
  overlapX(a, b) > 0 && a.top < b.top && overlapY(a, b) < 0.5 * Math.min(heightOf(a), heightOf(b))

/** Whether one block must come before another. */
function orderRule(blocks: Block[]): (a: Block, b: Block) => boolean {
  const columns = blocks.filter(isColumn)
  if (columns.length < 2) return isAbove
  const words = wordsIn(columns.flatMap(({ lines }) => lines))
  const isRightToLeft = shareOf(words, ({ text }) => RIGHT_TO_LEFT.test(text)) > 0.5
  const isEarlier = (a: Box, b: Box) => (isRightToLeft ? a.left >= b.right : a.right <= b.left)
  const pairs = columns.flatMap((a) =>
    columns.filter((b) => isEarlier(a, b) && overlapY(a, b) > 0).map((b) => ({ a, b })),
  )
  if (pairs.length === 0) return isAbove

  const bodySize = sizeOf(columns.reduce((a, b) => (b.lines.length > a.lines.length ? b : a)))
  const isAside = (block: Block) => sizeOf(block) < 0.92 * bodySize
  const columnsTop = Math.min(...columns.filter(isFull).map(({ top }) => top))
  const misdrawn = pairs.filter(
    ({ a, b }) => b.order < lastOrder(a) && !isAside(a) && Math.abs(sizeOf(a) - sizeOf(b)) < 0.5,
  )
  const gutters = [
    ...groupBy(misdrawn, ({ a, b }) => `${Math.round(a.left / 20)} ${Math.round(b.left / 20)}`).values(),
  ].flatMap((alike) => alike.slice(0, 1))
  const isSeparated = (a: Box, b: Box) =>
    blocks.some(
      (c) => overlapX(c, a) > 0 && overlapX(c, b) > 0 && (centerY(c) - centerY(a)) * (centerY(c) - centerY(b)) < 0,
    )

  return (a, b) => {
    // What stands well above all columns, such as a paper's authors, belongs to none of them.
    if (a.bottom < columnsTop - 2 * bodySize && b.top >= columnsTop && !isAside(a)) return true
    if (overlapX(a, b) > 0) return isAbove(a, b) && (isAside(b) || !isAside(a))
    return (
      isEarlier(a, b) &&
      gutters.some((pair) => overlapX(pair.a, a) > 0 && overlapX(pair.b, b) > 0) &&
      !isSeparated(a, b)
    )
  }
}
