import { groupBy } from './grouping.ts'
import type { Cell, Table } from './table.ts'

/** A merged cell is repeated in each of its rows, so that a row can be read alone, unless it is a header or longer than this. */
const MAX_REPEATED_LENGTH = 200

/** Rows and columns in which no text starts are left out: they are spacing, or come from borders that do not line up. */
export function tableMarkdown({ cells }: Table, textOf: (cell: Cell) => string): string {
  const filled = cells.filter(({ words }) => words.length > 0)
  const ascending = (values: Iterable<number>) => [...values].sort((a, b) => a - b)
  const columns = ascending(groupBy(filled, ({ column }) => column).keys())
  const rows = new Map(ascending(new Set(filled.map(({ row }) => row))).map((row) => [row, columns.map(() => '')]))
  for (const cell of filled) {
    const text = textOf(cell)
    const isHeader = cell.row === filled[0]?.row && cell.rowSpan === 2 && rows.size > 4
    const end = cell.row + (isHeader || text.length > MAX_REPEATED_LENGTH ? 1 : cell.rowSpan)
    for (let row = cell.row; row < end; row++) rows.get(row)?.splice(columns.indexOf(cell.column), 1, text)
  }
  const [header, ...body] = [...rows.values()].map((row) => `| ${row.join(' | ')} |`)
  return [header, `|${' --- |'.repeat(columns.length)}`, ...body].join('\n')
}
