import type { Block } from '../blocks.ts'
import type { FlatDom } from '../flat-dom.ts'
import type { Head } from '../metadata.ts'
import { FEW_BLOCKS, Layout } from './layout.ts'
import { type ExtractionModel, estimate } from './model.ts'
import { postProcess } from './post-process.ts'

/** A page with more blocks is a data dump or a book. It is not scored, and only its boilerplate is dropped. */
export const MAX_SCORED_BLOCKS = 20_000

/** For each block, whether it is main content. All are false on a page that has only boilerplate. */
export function selectBlocks(dom: FlatDom, head: Head, blocks: Block[], model: ExtractionModel): boolean[] {
  if (blocks.length > MAX_SCORED_BLOCKS) return blocks.map((block) => !block.owner.inBoilerplate)
  const layout = new Layout(dom, head, blocks)
  const kept = layout.items.length > 0 ? postProcess(layout, estimate(layout, model)) : []
  let next = 0
  return blocks.map((block) => layout.items[next]?.block === block && kept[next++] === true)
}

/** For a page with no main content: keeps a short fragment, or prose inside an unclosed `<nav>`, but not menus. */
export function isBoilerplateWorthKeeping(blocks: Block[]): boolean {
  const lengthOf = (some: Block[]) => some.reduce((sum, { text }) => sum + text.length, 0)
  const prose = blocks.filter(({ text, linked }) => text.length > 80 && linked < 0.3)
  return blocks.length <= FEW_BLOCKS || 2 * lengthOf(prose) > lengthOf(blocks)
}
