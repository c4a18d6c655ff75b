import { areaOf, type Box, hasCenterOf } from './geometry.ts'
import { boundsOfRules, type GridCell, gridCells } from './grid.ts'
import { groupBy, shareOf } from './grouping.ts'
import { guttersOf } from './gutters.ts'
import { isNumber, type Line, linesOf, phrasesOf, rowsOf } from './lines.ts'
import type { Word } from './page-content.ts'
import { connectedRules, type Rule, type Rules } from './rules.ts'
import { firstOrder, type Table } from './table.ts'

const MAX_GRIDS = 300

/** Finds the tables that are drawn with lines, and gives the words that lie outside them. */
export function findRuledTables(rules: Rules, all: Word[]): { tables: Table[]; words: Word[] } {
  const grids = connectedRules(rules)
    .filter(({ horizontal, vertical }) => horizontal.length + vertical.length >= 3)
    .map((grid) => ({ grid, bounds: boundsOfRules(grid) }))
    .sort((a, b) => areaOf(a.bounds) - areaOf(b.bounds))
  const tables: Table[] = []
  let words = all
  for (const { grid, bounds } of grids.slice(-MAX_GRIDS)) {
    // Markdown has no table within a table. The outer one only lays the page out.
    if (tables.some((inner) => hasCenterOf(bounds, inner))) continue
    const inside = words.filter((word) => hasCenterOf(bounds, word))
    const cells = inside.length >= 2 ? cellsOf(grid, bounds, inside) : []
    if (!isTable(cells)) continue
    tables.push({ type: 'table', ...bounds, cells, order: firstOrder(inside) })
    words = words.filter((word) => !hasCenterOf(bounds, word))
  }
  return { tables, words }
}

/** Many tables rule only some of their rows and columns. The rest show in how the text lines up. */
function cellsOf(grid: Rules, bounds: Box, words: Word[]): GridCell[] {
  const drawn = gridCells(grid, words)
  if (!drawn.some(({ column }) => column > 0)) return []
  const withRows = { ...grid, horizontal: [...grid.horizontal, ...unruledRows(drawn, bounds)] }
  const split = withRows.horizontal.length > grid.horizontal.length ? gridCells(withRows, words) : drawn
  const columns = unruledColumns(split)
  return columns.length > 0 ? gridCells({ ...withRows, vertical: [...grid.vertical, ...columns] }, words) : split
}

const isFigures = (line: Line) => line.words.every(({ text }) => isNumber(text) || /^[-–—]+$/.test(text))

/** Where several cells of a row each hold a stack of numbers, every line of them is a row. */
function unruledRows(cells: GridCell[], bounds: Box): Rule[] {
  return [...groupBy(cells, ({ row, rowSpan }) => `${row} ${rowSpan}`).values()].flatMap((band) => {
    const stacks = band.map((cell) => ({ cell, lines: linesOf(cell.words) })).filter(({ lines }) => lines.length > 0)
    const numeric = stacks.filter(({ lines }) => lines.length > 1 && shareOf(lines, isFigures) > 0.7)
    const rows = rowsOf(numeric.flatMap(({ lines }) => lines))
    if (stacks.length < 2 || rows.length < 2 || (rows.length < 3 && numeric.length < 2)) return []
    // A cell with fewer lines is a label for them all.
    const split = stacks.filter((stack) => numeric.includes(stack) || stack.lines.length >= rows.length)
    const isWhole = split.length === stacks.length
    if (rows.length < 3 && !isWhole && stacks.length - split.length > 1) return []
    return rows.slice(0, -1).flatMap(([line]) => {
      const at = (line?.bottom ?? 0) + 0.5
      return isWhole && band.length === cells.length
        ? { at, from: bounds.left, to: bounds.right }
        : split.map(({ cell }) => ({ at, from: cell.left, to: cell.right }))
    })
  })
}

/** Where most cells of a column hold numbers side by side, the gaps between them are borders. */
function unruledColumns(cells: GridCell[]): Rule[] {
  return [...groupBy(cells, ({ column, columnSpan }) => `${column} ${columnSpan}`).values()].flatMap((column) => {
    const filled = column.filter(({ words }) => words.length > 0).map((cell) => ({ cell, row: phrasesOf(cell.words) }))
    const spread = filled.filter(({ row }) => row.length > 1 && row.every(isFigures) && rowsOf(row).length === 1)
    if (spread.length < 3 || spread.length < filled.length / 2) return []
    return guttersOf(spread.map(({ row }) => row)).flatMap((gutter) => {
      const at = (gutter.left + gutter.right) / 2
      const clear = filled.filter(({ row }) => !row.some(({ left, right }) => left < at && at < right))
      return clear.map(({ cell }) => ({ at, from: cell.top, to: cell.bottom }))
    })
  })
}

/** Frames, charts and diagrams are drawn with lines too. */
function isTable(cells: GridCell[]): boolean {
  const filled = cells.filter(({ words }) => words.length > 0)
  const rows = groupBy(filled, ({ row }) => row)
  const widest = Math.max(0, ...[...rows.values()].map((row) => row.length))
  if (widest < 2 || (rows.size < 2 && widest < 3) || filled.length < cells.length / 8) return false
  const fits = (cell: GridCell) =>
    cell.words.every((word) => word.left > cell.left - word.style.size && word.right < cell.right + word.style.size)
  const isAstray = (cell: GridCell) => cell.words.some((word) => !hasCenterOf(cell, word))
  return shareOf(filled, (cell) => fits(cell) && !isAstray(cell)) > 0.75
}
