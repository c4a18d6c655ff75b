import type { FlatDom, Node } from './flat-dom.ts'
import { ATTRIBUTE, BLOCK, CELL, HEADING, LIST } from './tags.ts'
import { isPostBody } from './threads/post-parts.ts'

/** A table with a larger cell than this is a layout table, not a data table. */
const MAX_CELL_SIZE = 1200
const MAX_CELL_BLOCKS = 12

/** Stops at the first table inside, so nested tables are not read twice. */
export function isDataTable(dom: FlatDom, table: Node): boolean {
  if (/^(?:presentation|none)$/.test(dom.attribute(table, ATTRIBUTE.role))) return false
  let rows = 0
  let cells = 0
  let headers = 0
  let blocksInCell = 0
  let isLong = false
  for (let at = table.index + 1; at < table.end; at++) {
    const node = dom.nodes[at]
    if (!node || !(node.tag.flags & BLOCK)) continue
    const { name, flags } = node.tag
    if (name === 'table') return false
    if (name === 'tr') rows++
    else if (flags & CELL) {
      cells++
      if (name === 'th') headers++
      isLong ||= node.size > MAX_CELL_SIZE
      blocksInCell = 0
    } else if (name === 'pre' || name === 'h1' || name === 'h2') isLong = true
    else if (!(flags & (LIST | HEADING))) isLong ||= ++blocksInCell > MAX_CELL_BLOCKS
  }
  if (headers < 2 && holdsPost(dom, table)) return false
  return headers > 1 ? !isLong || rows > 2 : !isLong && cells > rows
}

/** Older forums lay each post out as a table. */
const holdsPost = (dom: FlatDom, table: Node): boolean =>
  dom.subtree(table, 200).some((node) => node.tag.name === 'form' || (node.tag.name === 'div' && isPostBody(dom, node)))
