import { isLong } from './columns.ts'
import { type Box, boundsOf, extend, overlapX, widthOf } from './geometry.ts'
import { countUpTo, groupBy, runsOf, shareOf } from './grouping.ts'
import { guttersOf } from './gutters.ts'
import { isNumber, type Line } from './lines.ts'
import { isListMarker } from './list-marker.ts'
import { wordsIn } from './page-content.ts'
import type { Rule } from './rules.ts'
import { type Cell, firstOrder, type Table } from './table.ts'

interface Row extends Box {
  phrases: Line[]
  size: number
}

/** A phrase, and the columns that it covers. */
interface Placed {
  phrase: Line
  first: number
  last: number
}

const MAX_HEADER_ROWS = 2
const MAX_ROW_GAP = 2.2
/** Lines with one phrase that may come between two rows: wrapped cells and labels of groups. */
const MAX_LONE_LINES = 4

/** Finds tables by how their text lines up. Gives the rows that belong to none. */
export function findUnruledTables(all: Line[][], running: Set<Line>, rules: Rule[]) {
  const rows = all.map((phrases): Row => ({ ...boundsOf(phrases), phrases, size: phrases[0]?.size ?? 0 }))
  const tables: Table[] = []
  const taken = new Set<Row>()
  const tried = new Set<Row>()
  for (const [index, row] of rows.entries()) {
    if (tried.has(row) || !hasCells(row)) continue
    const candidate = rowsFrom(rows, index, taken)
    const table = tableOf(candidate, running, rules)
    // A long candidate is not tried again from each of its rows.
    for (const member of table ? candidate : candidate.slice(3, -3)) tried.add(member)
    if (!table) continue
    tables.push(table)
    for (const member of candidate) taken.add(member)
  }
  return { tables, rows: rows.filter((row) => !taken.has(row)).map(({ phrases }) => phrases) }
}

const isMarker = ({ words }: Line) => words.length === 1 && isListMarker(words[0]?.text ?? '')

function hasCells({ phrases }: Row): boolean {
  if (phrases.length < (phrases[0] && isMarker(phrases[0]) ? 3 : 2)) return false
  const words = wordsIn(phrases)
  if (words.every(({ turned }) => turned)) return false
  const gaps = phrases.slice(1).map((phrase, index) => (phrase.left - (phrases[index]?.right ?? 0)) / phrase.size)
  if (Math.max(...gaps) > 1.9 || shareOf(words, ({ text }) => isNumber(text)) > 0.4) return true
  // A justified line has wide gaps too. They are all alike, or fall in the middle of a sentence.
  const areAlike = gaps.length > 2 && words.length === phrases.length && Math.max(...gaps) - Math.min(...gaps) < 0.05
  return (
    !areAlike && !(words.length > 3 && phrases.slice(1).some((phrase) => /^\p{Ll}/u.test(phrase.words[0]?.text ?? '')))
  )
}

/** The rows under a first one, up to a wide gap or a line of text that runs across the columns. */
function rowsFrom(rows: Row[], start: number, taken: Set<Row>): Row[] {
  const found: Row[] = []
  const bounds = boundsOf(rows.slice(start, start + 1))
  let lone = 0
  for (let index = start; index < rows.length; index++) {
    const row = rows[index]
    if (!row || row.top - bounds.bottom > MAX_ROW_GAP * row.size) break
    if (taken.has(row) || overlapX(row, bounds) <= 0) continue
    if (startsAnother(row, found)) break
    if (hasCells(row)) lone = 0
    else if (++lone > MAX_LONE_LINES || crossesColumns(row, found.findLast(hasCells))) break
    found.push(row)
    extend(bounds, row)
  }
  const last = found.findLastIndex(hasCells)
  // The last row's cells may wrap too, in any column but the first.
  const wraps = (row: Row, index: number) =>
    row.left > (found[last]?.phrases[0]?.right ?? 0) && row.top - (found[index - 1]?.bottom ?? 0) < 0.5 * row.size
  const end = found.findIndex((row, index) => index > last && !wraps(row, index))
  return end < 0 ? found : found.slice(0, end)
}

/** A heading, or after a wide gap, a row that does not fit the columns above it. */
function startsAnother(row: Row, found: Row[]): boolean {
  const recent = [...found.slice(-8), row]
  const last = recent.at(-2)
  if (!last) return false
  if (row.phrases.length === 1) return row.size > 1.05 * last.size && row.top - last.bottom > 0.5 * row.size
  const gaps = recent.slice(1).map(({ top }, index) => (top - (recent[index]?.bottom ?? 0)) / row.size)
  const sinceFullRow = Math.max(recent.slice(0, -1).findLastIndex(hasCells), 0)
  if (sinceFullRow === 0 || Math.max(...gaps.slice(sinceFullRow)) < Math.max(...gaps.slice(0, sinceFullRow)) + 0.4)
    return false
  const fullest = found.slice(-8).reduce((best, other) => (other.phrases.length >= best.phrases.length ? other : best))
  const covered = row.phrases.map((phrase) => fullest.phrases.filter((above) => overlapX(above, phrase) > 0))
  return covered.some(({ length }) => length !== 1) || new Set(covered.flat()).size < covered.length
}

function crossesColumns(row: Row, above: Row | undefined): boolean {
  const covered = above?.phrases.filter((phrase) => overlapX(phrase, row) > 0) ?? []
  return covered.length > 1 && covered[0] === above?.phrases[0]
}

/** A phrase that stands over two of the next row spans their columns, and would hide the gutter between them. */
function withoutSpans({ phrases }: Row, index: number, rows: Row[]): Line[] {
  const below = index < MAX_HEADER_ROWS ? (rows[index + 1]?.phrases ?? []) : []
  return phrases.filter((phrase) => below.filter((lower) => overlapX(phrase, lower) > 0).length < 2)
}

function tableOf(rows: Row[], running: Set<Line>, rules: Rule[]): Table | undefined {
  const full = rows.filter(({ phrases }) => phrases.length > 1)
  const borders = guttersOf(full.map(withoutSpans)).map(({ left, right }) => (left + right) / 2)
  if (borders.length === 0 || full.length < (borders.length > 1 ? 2 : 3)) return undefined
  const placed = rows.map(({ phrases }) =>
    phrases.map((phrase) => ({
      phrase,
      first: countUpTo(borders, phrase.left),
      last: countUpTo(borders, phrase.right),
    })),
  )
  if (!linesUp(placed.flat(), full.length, running) || !readsAcross(full, borders.length + 1)) return undefined
  const bounds = boundsOf(rows)
  const cells = mergeWrapped(placed, rows, rules, bounds).flatMap((row, index) => cellsOf(row, index))
  return { type: 'table', ...bounds, cells, order: firstOrder(wordsIn(cells)) }
}

/** Columns of running text and the labels of a chart have gaps between them too. */
function linesUp(placed: Placed[], rows: number, running: Set<Line>): boolean {
  const single = placed.filter(({ first, last }) => first === last)
  const columns = [...groupBy(single, ({ first }) => first).values()].map((column) =>
    column.map(({ phrase }) => phrase),
  )
  const isText = (column: Line[]) => shareOf(column, (line) => running.has(line) || isLong(line)) > 0.6
  const content = columns.filter((column) => shareOf(column, isMarker) < 0.7 || columns.length > 2)
  if (content.length < 2 || content.every(isText)) return false
  const aligned = columns.filter((column) => column.length >= Math.max(2, rows / 2) && isAligned(column))
  return aligned.length >= Math.max(2, columns.length / 2)
}

/** Blocks that only stand side by side, such as the addresses of authors, are drawn one after the other. */
function readsAcross(rows: Row[], columns: number): boolean {
  const phrases = rows.flatMap((row) => row.phrases)
  if (shareOf(phrases, ({ words }) => words.every(({ text }) => isNumber(text))) > 0.25)
    return phrases.length > 0.3 * rows.length * columns
  const drawn = rows
    .flatMap((row, index) => row.phrases.map(({ order }) => ({ index, order })))
    .sort((a, b) => a.order - b.order)
  const isRowByRow = runsOf(drawn, (a, b) => a.index === b.index).length < 0.85 * phrases.length
  const isEven = rows.every(
    (row) =>
      row.phrases.length === columns &&
      row.phrases.every(({ baseline }) => Math.abs(baseline - (row.phrases[0]?.baseline ?? 0)) < 0.5),
  )
  return phrases.length > 0.55 * rows.length * columns && (isRowByRow || (isEven && columns > 2))
}

function isAligned(column: Line[]): boolean {
  const edges = [(line: Line) => line.left, (line: Line) => line.right, (line: Line) => (line.left + line.right) / 2]
  return edges.some((edgeOf) => {
    const usual = column.map(edgeOf).sort((a, b) => a - b)[column.length >> 1] ?? 0
    return shareOf(column, (line) => Math.abs(edgeOf(line) - usual) < 0.35 * line.size) > 0.55
  })
}

/** Joins the lines of a row whose cells wrap. Rules between the rows tell them apart; failing those, gaps and content. */
function mergeWrapped(placed: Placed[][], rows: Row[], rules: Rule[], bounds: Box): Placed[][] {
  const across = rules.filter(
    (rule) => overlapX({ ...bounds, left: rule.from, right: rule.to }, bounds) > 0.6 * widthOf(bounds),
  )
  const lines = rows.map((row, index) => {
    const above = rows[index - 1] ?? row
    const ruled = across.some(({ at }) => at > above.bottom - 0.3 * row.size && at < row.top + 0.3 * row.size)
    return { cells: placed[index] ?? [], ruled, gap: (row.top - above.bottom) / row.size }
  })
  const bands = runsOf(lines, (_, line) => !line.ruled)
  const hasFigures = (cells: Placed[]) =>
    cells.some(({ phrase, first }) => first > 0 && phrase.words.every(({ text }) => isNumber(text)))
  const isEachRuled =
    bands.length > 3 && bands.every((band) => band.filter(({ cells }) => hasFigures(cells)).length < 2)
  const widestGap =
    lines
      .slice(1)
      .map(({ gap }) => gap)
      .sort((a, b) => a - b)[Math.floor(lines.length * 0.75) - 1] ?? 0
  const continues = (_: unknown, { cells, ruled, gap }: (typeof lines)[number], run: typeof lines) => {
    if (ruled || isEachRuled) return !ruled
    const above = run.flatMap((line) => line.cells)
    if (gap > 0.8 || (hasFigures(cells) && hasFigures(above))) return false
    const startsLower = /^[\p{Ll}(]/u.test(cells[0]?.phrase.words[0]?.text ?? '')
    if (hasFigures(cells)) return startsLower && above.every(({ first }) => first === 0)
    const fitsUnder = cells.every(({ first, last }) => above.some((cell) => cell.first === first && cell.last === last))
    return (
      fitsUnder && (cells[0]?.first !== 0 || gap < widestGap - 0.15 || (startsLower && cells.length < above.length))
    )
  }
  return runsOf(lines, continues).map((run) => run.flatMap(({ cells }) => cells))
}

function cellsOf(placed: Placed[], row: number): Cell[] {
  const sorted = placed.toSorted((a, b) => a.first - b.first)
  return runsOf(sorted, (_, next, run) => run.some(({ last }) => last >= next.first)).map((run) => {
    const column = run[0]?.first ?? 0
    const columnSpan = Math.max(...run.map(({ last }) => last)) - column + 1
    return { row, column, rowSpan: 1, columnSpan, words: run.flatMap(({ phrase }) => phrase.words) }
  })
}
