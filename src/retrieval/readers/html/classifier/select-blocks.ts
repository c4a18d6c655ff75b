import type { Block } from '../blocks.ts'
import type { FlatDom } from '../flat-dom.ts'
import type { Head } from '../metadata.ts'
import { KEYWORD_GROUP } from './class-keywords.ts'
import { FEW_BLOCKS, Layout, lengthOf } from './layout.ts'
import { type ExtractionModel, estimate } from './model.ts'
import { postProcess } from './post-process.ts'

/** A page with more blocks is a data dump or a book. It is not scored, and only its boilerplate is dropped. */
export const MAX_SCORED_BLOCKS = 20_000

const FORUM_URL =
  /\b(?:forums?|boards?|bbs|threads?|(?:view|show)?topic|showthread|discuss(?:ions?)?|comments|issues|questions)\b/i

export interface Selection {
  /** For each block, whether it is main content. All are false on a page that has only boilerplate. */
  kept: boolean[]
  /** The lexicon takes the page for a forum's. */
  isForum: boolean
  /** False for most pages, which spares them the search for posts. */
  mayBeThread: boolean
}

export function selectBlocks(dom: FlatDom, head: Head, blocks: Block[], model: ExtractionModel): Selection {
  if (blocks.length > MAX_SCORED_BLOCKS)
    return { kept: blocks.map((block) => !block.owner.inBoilerplate), isForum: false, mayBeThread: false }
  const layout = new Layout(dom, head, blocks)
  const { items, root } = layout
  const chosen = items.length > 0 ? postProcess(layout, estimate(layout, model)) : []
  let next = 0
  const kept = blocks.map((block) => items[next]?.block === block && chosen[next++] === true)
  const [article = 0, forum = 0] = layout.kinds
  const isNamedSo = FORUM_URL.test(head.url ?? '')
  const comments = lengthOf(items.filter(({ box }) => box.keywordGroups & KEYWORD_GROUP.comment))
  return {
    kept,
    isForum: (isNamedSo ? forum > -2 : forum > 0) && forum > article && !layout.isPlain,
    mayBeThread: isNamedSo || forum > -1 || blocks.length <= 2 * FEW_BLOCKS || comments > root.length / 2,
  }
}

/** For a page with no main content: keeps a short fragment, or prose inside an unclosed `<nav>`, but not menus. */
export function isBoilerplateWorthKeeping(blocks: Block[]): boolean {
  const sizeOf = (some: Block[]) => some.reduce((sum, { text }) => sum + text.length, 0)
  const prose = blocks.filter(({ text, linked }) => text.length > 80 && linked < 0.3)
  const links = blocks.reduce((sum, block) => sum + block.links, 0)
  return Math.max(blocks.length, links) <= FEW_BLOCKS || 2 * sizeOf(prose) > sizeOf(blocks)
}
