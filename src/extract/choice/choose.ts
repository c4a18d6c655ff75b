import type { Block } from '../blocks.ts'
import type { Head } from '../metadata.ts'
import type { Outline } from '../outline.ts'
import { decide } from './decide.ts'
import { Layout } from './layout.ts'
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
