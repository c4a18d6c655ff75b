import type { Block } from '../blocks.ts'
import type { Node } from '../flat-dom.ts'
import { ATTRIBUTE, CELL, STRONG } from '../tags.ts'
import { type RenderContext, renderInline } from './inline.ts'

/** A span is cut to this many columns. */
export const MAX_COLUMN_SPAN = 64
/** Spans and padding may add this many characters for each one in the table's own cells; then they add no more. */
export const MAX_SPAN_GROWTH = 8
const SPARE_CHARACTERS = 10_000

interface Cell {
  element: Node
  markdown: string
}

/**
 * Renders rows as a pipe table. Markdown has no spans: a cell that spans rows is repeated in each, so that every row
 * can be read alone, and one that spans columns is followed by empty cells.
 */
export function renderTable(page: RenderContext, rows: Block[]): string {
  const cellsByRow = rows.map((row) => cellsOf(page, row))
  const own = cellsByRow.flat().reduce((sum, cell) => sum + cell.markdown.length + 3, 0)
  let budget = SPARE_CHARACTERS + MAX_SPAN_GROWTH * own
  const rowSpans: { markdown: string; rows: number; section: Node | undefined }[] = []
  const span = (cell: Cell, key: number) => Number.parseInt(page.dom.attribute(cell.element, key), 10) || 1

  const grid = cellsByRow.map((cells, at) => {
    const line: string[] = []
    const section = rows[at]?.owner.parent
    const skipped = rowsBetween(rows[at - 1]?.owner, rows[at]?.owner)
    const fillRowSpans = () => {
      for (let above = rowSpans[line.length]; above && budget > 0; above = rowSpans[line.length]) {
        above.rows -= skipped + 1
        if (above.rows < 0 || above.section !== section) return
        budget -= above.markdown.length + 3
        line.push(above.markdown)
      }
    }
    for (const cell of cells) {
      fillRowSpans()
      const columns = budget > 0 ? Math.min(Math.max(span(cell, ATTRIBUTE.colspan), 1), MAX_COLUMN_SPAN) : 1
      budget -= 3 * (columns - 1)
      for (let column = 0; column < columns; column++) {
        const markdown = column === 0 ? cell.markdown : ''
        rowSpans[line.length] = { markdown, rows: span(cell, ATTRIBUTE.rowspan) - 1, section }
        line.push(markdown)
      }
    }
    fillRowSpans()
    return line
  })

  const width = grid.reduce((widest, line) => Math.max(widest, line.length), 1)
  const lines = grid.map((line, at) => {
    const padding = at === 0 || budget > 0 ? width - line.length : 0
    budget -= 3 * padding
    return `| ${line.join(' | ')} |${'  |'.repeat(padding)}`
  })
  return [lines[0], `|${' --- |'.repeat(width)}`, ...lines.slice(1)].join('\n')
}

/** Rows with no text make no block, but a span still passes through them. */
function rowsBetween(above: Node | undefined, row: Node | undefined): number {
  if (!above) return 0
  let count = 0
  for (let node = row?.previous; node && node.index > above.index; node = node.previous) count++
  return count
}

function cellsOf(page: RenderContext, row: Block): Cell[] {
  const groups: { element: Node; pieces: Node[] }[] = []
  for (const piece of row.pieces) {
    if (piece.tag.flags & CELL) groups.push({ element: piece, pieces: [] })
    else if (groups.length === 0) groups.push({ element: row.owner, pieces: [piece] })
    else groups.at(-1)?.pieces.push(piece)
  }
  return groups.map(({ element, pieces }) => ({
    element,
    markdown: renderInline(page, pieces, element.tag.name === 'th' ? STRONG : 0).replace(/[|\n]/g, (found) =>
      found === '|' ? '\\|' : '<br>',
    ),
  }))
}
