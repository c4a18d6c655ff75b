import { overlapX, widthOf } from './geometry.ts'
import { groupBy, runsOf } from './grouping.ts'
import { isNumber, type Line, rowsOf } from './lines.ts'

/** How many rows up and down a phrase's neighbours are looked for. Rows of other columns come between them. */
const NEAR_ROWS = 4
/** Phrases of one table row are drawn within this many words of each other. */
const NEAR_IN_ORDER = 40

/** Long enough to be a line of running text. */
export const isLong = (line: Line) =>
  line.words.length >= 4 && widthOf(line) > 9 * line.size && !line.words.every(({ text }) => isNumber(text))

/** The phrases that are lines of a paragraph: those that are stacked with a long one, and start where it does. */
export function runningText(rows: Line[][]): Set<Line> {
  const found = new Set<Line>()
  for (const [index, row] of rows.entries()) {
    const below = rows.slice(index + 1, index + 1 + NEAR_ROWS).flat()
    for (const upper of row.filter(isLong)) {
      const lower = below.find((line) => overlapX(upper, line) > 0)
      if (!lower || lower.baseline - upper.baseline > 1.9 * upper.size) continue
      if (Math.abs(lower.left - upper.left) < (isLong(lower) ? 3 : 0.3) * upper.size) found.add(upper).add(lower)
    }
  }
  return found
}

/** Where three or more lines of running text start. */
export function columnStarts(running: Set<Line>): number[] {
  return [...groupBy(running, ({ left }) => Math.round(left))].flatMap(([left, lines]) =>
    lines.length >= 3 ? left : [],
  )
}

/** Cells of a row share their size or their baseline. A caption beside a chart's labels shares neither. */
const isLevel = (a: Line, b: Line) => Math.abs(a.size - b.size) < 0.3 || Math.abs(a.baseline - b.baseline) < 0.5

/** Splits the rows of a page where they pass from one column of text into another. Rows of a table stay whole. */
export function rowsByColumn(phrases: Line[]): { rows: Line[][]; running: Set<Line> } {
  const rows = rowsOf(phrases)
  const running = runningText(rows)
  const starts = columnStarts(running)
  function together(a: Line, b: Line): boolean {
    const distance = Math.min(Math.abs(b.order - a.lastOrder), Math.abs(a.order - b.lastOrder))
    if (distance <= 1) return true
    const isGutter = starts.some((start) => start > a.right && start <= b.left + 1)
    if (distance <= NEAR_IN_ORDER && isLevel(a, b)) return true
    return !(isGutter || running.has(a) || running.has(b) || isLong(a) || isLong(b))
  }
  return { rows: rows.flatMap((row) => runsOf(row, together)), running }
}
