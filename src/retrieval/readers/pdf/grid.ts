import { type Box, boundsOf, centerX, centerY } from './geometry.ts'
import { countUpTo, groupBy, runsOf, unionFind } from './grouping.ts'
import type { Word } from './page-content.ts'
import { type Rule, type Rules, SNAP } from './rules.ts'
import type { Cell } from './table.ts'

export type GridCell = Cell & Box

/** A grid with more squares is graph paper. */
export const MAX_GRID_SQUARES = 20_000

export const boundsOfRules = ({ horizontal, vertical }: Rules): Box =>
  boundsOf([
    ...horizontal.map(({ at, from, to }) => ({ left: from, right: to, top: at, bottom: at })),
    ...vertical.map(({ at, from, to }) => ({ left: at, right: at, top: from, bottom: to })),
  ])

/** The positions of a grid's lines, each with its rules. A table often has no rule on its outer edges. */
function gridLines(rules: Rule[], start: number, end: number) {
  const edges = [start, end].map((at) => ({ at, from: 0, to: 0 }))
  const sorted = [...rules, ...edges].sort((a, b) => a.at - b.at)
  const levels = runsOf(sorted, (previous, rule) => rule.at - previous.at <= SNAP * 1.5)
  return {
    positions: levels.map((level) => level[0]?.at ?? 0),
    isRuled: (line: number, at: number) => levels[line]?.some(({ from, to }) => from <= at && at <= to),
  }
}

/** The cells that rules enclose, with the words in each. Squares with no rule between them are one merged cell. */
export function gridCells(rules: Rules, words: Word[]): GridCell[] {
  const bounds = boundsOfRules(rules)
  const down = gridLines(rules.vertical, bounds.left, bounds.right)
  const across = gridLines(rules.horizontal, bounds.top, bounds.bottom)
  const [xs, ys] = [down.positions, across.positions]
  const [columns, rows] = [xs.length - 1, ys.length - 1]
  if (columns * rows === 0 || columns * rows > MAX_GRID_SQUARES) return []
  const middle = (positions: number[], index: number) => ((positions[index] ?? 0) + (positions[index + 1] ?? 0)) / 2

  const squares = Array.from({ length: rows * columns }, (_, index) => index)
  const merged = unionFind(squares.length)
  for (const square of squares) {
    const [row, column] = [Math.floor(square / columns), square % columns]
    if (column > 0 && !down.isRuled(column, middle(ys, row))) merged.union(square, square - 1)
    if (row > 0 && !across.isRuled(row, middle(xs, column))) merged.union(square, square - columns)
  }

  const indexOf = (positions: number[], at: number) =>
    Math.min(Math.max(countUpTo(positions, at) - 1, 0), positions.length - 2)
  const squareOf = (word: Word) => indexOf(ys, centerY(word)) * columns + indexOf(xs, centerX(word))
  const wordsIn = groupBy(words, (word) => merged.find(squareOf(word)))
  return [...new Set(squares.map(merged.find))].map((region) => {
    const inside = wordsIn.get(region) ?? []
    const has = (r: number, c: number) =>
      c >= 0 && c < columns && r >= 0 && r < rows && merged.find(r * columns + c) === region
    const start = inside[0] ? squareOf(inside[0]) : region
    const { row, column, rowSpan, columnSpan } = rectangleAround(Math.floor(start / columns), start % columns, has)
    const [left = 0, right = 0, top = 0, bottom = 0] = [xs[column], xs[column + columnSpan], ys[row], ys[row + rowSpan]]
    return { row, column, rowSpan, columnSpan, left, right, top, bottom, words: inside }
  })
}

/** A region need not be a rectangle. Its cell is the rectangle in which its text starts. */
function rectangleAround(row: number, column: number, has: (row: number, column: number) => boolean) {
  let [left, right, top, bottom] = [column, column, row, row]
  while (has(row, left - 1)) left--
  while (has(row, right + 1)) right++
  while (has(top - 1, left) && has(top - 1, right)) top--
  while (has(bottom + 1, left) && has(bottom + 1, right)) bottom++
  return { row: top, column: left, rowSpan: bottom - top + 1, columnSpan: right - left + 1 }
}
