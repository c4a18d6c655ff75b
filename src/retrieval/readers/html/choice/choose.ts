import type { Block } from '../blocks.ts'
import type { Head } from '../metadata.ts'
import type { Outline } from '../outline.ts'
import { decide } from './decide.ts'
import { FEW_BLOCKS, Layout } from './layout.ts'
import { estimate, type Model } from './model.ts'

/** A page with more blocks is a data dump or a book. It is not scored: all of it is kept but its menus and foot. */
export const MAX_SCORED_BLOCKS = 20_000

/** For each block, whether it is what a reader came for. None is, on a page that is all frame. */
export function chooseBlocks(outline: Outline, head: Head, blocks: Block[], model: Model): boolean[] {
  if (blocks.length > MAX_SCORED_BLOCKS) return blocks.map((block) => !block.owner.inChrome)
  const layout = new Layout(outline, head, blocks)
  const kept = layout.items.length > 0 ? decide(layout, estimate(layout, model)) : []
  let next = 0
  return blocks.map((block) => layout.items[next]?.block === block && kept[next++] === true)
}

/** For a page that is all frame. A site's menus are no content, but a snippet is, and so is prose in a stray `<nav>`. */
export function isFrameWorthReading(blocks: Block[]): boolean {
  const lengthOf = (some: Block[]) => some.reduce((sum, { text }) => sum + text.length, 0)
  const prose = blocks.filter(({ text, linked }) => text.length > 80 && linked < 0.3)
  return blocks.length <= FEW_BLOCKS || 2 * lengthOf(prose) > lengthOf(blocks)
}
