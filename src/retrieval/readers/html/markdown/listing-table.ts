import type { Block } from '../blocks.ts'
import { collapseWhitespace, type FlatDom, type Node } from '../flat-dom.ts'
import { isNumberCell } from '../listings.ts'
import { ATTRIBUTE, CELL, TEXT } from '../tags.ts'
import { dropInvisible } from './escape.ts'

const ADDED = /(?:^|[\s_-])(?:add(?:ition|ed)?|ins(?:ert(?:ed)?)?|new)(?:[\s_-]|$)/
const REMOVED = /(?:^|[\s_-])(?:del(?:etion|eted?)?|removed?|old)(?:[\s_-]|$)/
const PATHS = [ATTRIBUTE['data-path'], ATTRIBUTE['data-tagsearch-path'], ATTRIBUTE['data-file-path']]
/** How far above a diff's table its file is named. */
const PATH_LEVELS = 6

interface Line {
  cell: Node
  sign: '+' | '-' | ' '
  text: string
}

/** The lines of a listing that has a row for each. A diff gets its signs, and the path of its file. */
export function readListingTable(dom: FlatDom, { pieces, owner }: Block) {
  const cells: Line[] = []
  for (const piece of pieces) {
    const last = cells.at(-1)
    if (piece.tag.flags & CELL) cells.push({ cell: piece, sign: signOf(dom, piece), text: '' })
    else if (last && piece.tag === TEXT) last.text += dom.text(piece).replace(/\r?\n(?:\s*$)?/g, '')
  }
  const isFiller = ({ cell, text }: Line) =>
    isNumberCell(dom, cell) || (!text.trim() && /empty|type-marker/.test(dom.className(cell)))
  // A side-by-side diff has each unchanged line twice in its row.
  const lines = cells
    .filter((line) => !isFiller(line))
    .filter((line, at, all) => {
      const before = all[at - 1]
      return !before || before.cell.parent !== line.cell.parent || line.sign !== ' ' || before.text !== line.text
    })
  const changed = lines.filter(({ sign }) => sign !== ' ')
  const isDiff = changed.length > 0
  const drawsSigns = dom
    .subtree(changed[0]?.cell ?? owner, 6)
    .some((node) => dom.has(node, ATTRIBUTE['data-code-marker']))
  const needsSigns = isDiff && (drawsSigns || changed.some(({ sign, text }) => !text.startsWith(sign)))
  const text = lines.map((line) =>
    (needsSigns && !line.text.startsWith('@@ ') ? line.sign + line.text : line.text).trimEnd(),
  )
  return { text: text.join('\n'), isDiff, path: isDiff ? pathOf(dom, owner) : undefined }
}

function signOf(dom: FlatDom, cell: Node): Line['sign'] {
  for (const node of [cell, dom.nodes[cell.index + 1], cell.parent]) {
    const name = node && (cell.contains(node) || node === cell.parent) ? dom.className(node) : ''
    if (ADDED.test(name)) return '+'
    if (REMOVED.test(name)) return '-'
  }
  return ' '
}

function pathOf(dom: FlatDom, table: Node): string | undefined {
  let node: Node | undefined = table
  for (let level = 0; node && level < PATH_LEVELS; level++, node = node.parent) {
    const path = [node, node.previous]
      .flatMap((near) => (near ? PATHS.map((key) => dom.attribute(near, key, 300)) : []))
      .find(Boolean)
    if (path) return collapseWhitespace(dropInvisible(path))
  }
  return undefined
}
