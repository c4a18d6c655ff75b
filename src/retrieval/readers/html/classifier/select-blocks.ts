import type { Block } from '../blocks.ts'
import type { FlatDom } from '../flat-dom.ts'
import type { Head } from '../metadata.ts'
import { FEW_BLOCKS, Layout } from './layout.ts'
import { type ExtractionModel, estimate } from './model.ts'
import { postProcess } from './post-process.ts'

/** A page with more blocks is a data dump or a book. It is not scored: all of it is kept but its menus and foot. */
export const MAX_SCORED_BLOCKS = 20_000

/** For each block, whether it is what a reader came for. None is, on a page that is all frame. */
export function selectBlocks(dom: FlatDom, head: Head, blocks: Block[], model: ExtractionModel): boolean[] {
  if (blocks.length > MAX_SCORED_BLOCKS) return blocks.map((block) => !block.owner.inBoilerplate)
  const layout = new Layout(dom, head, blocks)
  const kept = layout.items.length > 0 ? postProcess(layout, estimate(layout, model)) : []
  let next = 0
  return blocks.map((block) => layout.items[next]?.block === block && kept[next++] === true)
}

/** For a page that is all frame. A site's menus are no content, but a snippet is, and so is prose in a stray `<nav>`. */
export function isBoilerplateWorthKeeping(blocks: Block[]): boolean {
  const lengthOf = (some: Block[]) => some.reduce((sum, { text }) => sum + text.length, 0)
  const prose = blocks.filter(({ text, linked }) => text.length > 80 && linked < 0.3)
  return blocks.length <= FEW_BLOCKS || 2 * lengthOf(prose) > lengthOf(blocks)
}
