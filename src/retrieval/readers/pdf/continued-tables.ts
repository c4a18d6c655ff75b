import { type Box, boundsOf, heightOf, overlapX } from './geometry.ts'
import { groupBy } from './grouping.ts'
import { isNumber } from './lines.ts'
import { isInMargin } from './margins.ts'
import { wordsIn } from './page-content.ts'
import type { PageLayout } from './page-layout.ts'
import type { Part } from './paragraphs.ts'
import type { Cell, Table } from './table.ts'

/** A table that ends farther from the foot of its page, as a share of the page's height, had room to go on. */
const MAX_ROOM = 0.25

const filledCells = ({ cells }: Table) => cells.filter(({ words }) => words.length > 0)
const isBold = (row: Cell[]) => row.every(({ words }) => words.every(({ style }) => style.bold))
const isFigure = ({ words }: Cell) => words.every(({ text }) => isNumber(text))
const isYear = ({ words }: Cell) => words.every(({ text }) => /^(19|20)\d\d$/.test(text))

/** Whether a part is more than a page's header, footer or number. */
const isBody = (part: Part, page: Box) =>
  part.type === 'table' ||
  !part.lines.every(
    (line) => isInMargin(line, page) || (line.words.length === 1 && /^\d+$/.test(line.words[0]?.text ?? '')),
  )

/** Gives a table that goes on from the page before its header, since a page is read and cited by itself. */
export function repeatTableHeader(before: PageLayout, page: PageLayout): void {
  const start = before.parts.findLast((part) => isBody(part, before.box))
  const rest = page.parts.find((part) => isBody(part, page.box))
  if (start?.type !== 'table' || rest?.type !== 'table') return
  if (before.box.bottom - start.bottom > MAX_ROOM * heightOf(before.box)) return
  const columns = matchColumns(rest, start)
  if (!columns) return

  const cells = filledCells(rest).map((cell) => ({ ...cell, column: columns.get(cell.column) ?? cell.column }))
  const header = headerOf(filledCells(start))
  const firstRow = cells.filter(({ row }) => row === cells[0]?.row)
  if (!isDataUnder(header, firstRow)) return
  const height = (header.at(-1)?.row ?? 0) + 1
  rest.cells = [...header, ...cells.map((cell) => ({ ...cell, row: cell.row + height }))]
}

/** The first row, with the rows that its cells span. */
function headerOf(cells: Cell[]): Cell[] {
  const end = Math.max(...cells.filter(({ row }) => row === cells[0]?.row).map(({ row, rowSpan }) => row + rowSpan))
  return cells
    .filter(({ row }) => row < end)
    .map((cell) => ({ ...cell, rowSpan: Math.min(cell.rowSpan, end - cell.row) }))
}

/** Otherwise the row may be a header itself: the same one printed again, or that of a new table. */
function isDataUnder(header: Cell[], row: Cell[]): boolean {
  if (isBold(header) !== isBold(row)) return isBold(header)
  const isAmount = (cell: Cell) => isFigure(cell) && !isYear(cell)
  return !header.some(isAmount) && row.some(isAmount)
}

function columnsOf(table: Table): [number, Box][] {
  const single = filledCells(table).filter(({ columnSpan }) => columnSpan === 1)
  return [...groupBy(single, ({ column }) => column)].map(([column, cells]) => [column, boundsOf(wordsIn(cells))])
}

/** For each column of `rest`, the column of `start` that stands in the same place. */
function matchColumns(rest: Table, start: Table): Map<number, number> | undefined {
  const above = columnsOf(start)
  const matches = new Map<number, number>()
  for (const [column, box] of columnsOf(rest)) {
    const [match, second] = above.filter(([, other]) => overlapX(box, other) > 0)
    if (!match || second) return undefined
    matches.set(column, match[0])
  }
  const isOneToOne = new Set(matches.values()).size === matches.size
  const isWhole = filledCells(rest).every(({ column }) => matches.has(column))
  return isOneToOne && isWhole && matches.size > above.length / 2 ? matches : undefined
}
