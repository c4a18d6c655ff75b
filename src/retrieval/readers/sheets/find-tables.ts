import { ascending } from '../document/blocks.ts'
import type { Merge, Row, Sheet } from './sheet.ts'

export interface SheetTable {
  /** The lines above the header: a title, a date, a unit. */
  titles: Row[]
  /** One row, or several where merged cells group the columns. None for a sheet of one column. */
  header: Row[]
  /** The name of each column. */
  labels: Map<number, string>
  rows: Row[]
}

const MAX_TITLE_ROWS = 12
const MAX_HEADER_ROWS = 4
const NUMBER = /^[-+(△▲▼\p{Sc} ]*\d[\d,./:%)\- ]*(원|명|개|건)?$/u
const YEAR = /^(19|20)\d\d$/

const isValue = (text = '') => NUMBER.test(text) && !YEAR.test(text)
const hasValues = ({ cells }: Row) => [...cells.values()].some(isValue)

/** The index of the header among rows: the first that is over half as wide as those below it. */
function headerIndex(rows: Row[]): number {
  const width = Math.max(...rows.slice(0, 2 * MAX_TITLE_ROWS).map(({ cells }) => cells.size))
  const isHeader = (row: Row) => row.cells.size > 1 && (row.cells.size * 2 > width || hasValues(row))
  return rows.slice(0, MAX_TITLE_ROWS + 1).findIndex(isHeader)
}

/** Empty rows often only group the rows of one table. Words in a column of numbers, or other columns, start a new one. */
function startsTable(block: Row[], previous: Row[]): boolean {
  const at = headerIndex(block)
  const header = block[at]
  const above = previous.findLast(({ cells }) => cells.size > 1)
  if (!header || !above || at === block.length - 1 || hasValues(header)) return false
  const isLabel = (text: string) => /\p{L}{2}/u.test(text) || (at > 0 && YEAR.test(text))
  if ([...header.cells].some(([column, text]) => isValue(above.cells.get(column)) && isLabel(text))) return true
  return at > 0 && header.cells.size !== above.cells.size
}

function splitAtHeaders(rows: Row[]): Row[][] {
  const blocks: Row[][] = []
  rows.forEach((row, at) => {
    const before = rows[at - 1]
    // Titles stay with the rows below them, even across empty rows.
    const isTitles = (block: Row[] = []) =>
      block.length <= MAX_TITLE_ROWS && block.every(({ cells }) => cells.size === 1)
    if (before && (row.number === before.number + 1 || isTitles(blocks.at(-1)))) blocks.at(-1)?.push(row)
    else blocks.push([row])
  })
  const tables: Row[][] = []
  for (const block of blocks) {
    const previous = tables.at(-1)
    if (!previous || startsTable(block, previous)) tables.push(block)
    else for (const row of block) previous.push(row)
  }
  return tables
}

/** The merges that start in a row. */
type MergesIn = (row: Row | undefined) => Merge[]

function labelsOf(header: Row[], mergesIn: MergesIn): Map<number, string> {
  const parts = new Map<number, Set<string>>()
  const add = (column: number, text: string) =>
    parts.set(column, (parts.get(column) ?? new Set()).add(text.replaceAll('\n', ' ')))
  header.forEach((row, at) => {
    for (const [column, text] of row.cells) add(column, text)
    const below = ascending(header.slice(at + 1).flatMap(({ cells }) => [...cells.keys()]))
    for (const { left, right } of mergesIn(row)) {
      const text = row.cells.get(left)
      for (const column of below) if (text && column > left && column <= right) add(column, text)
    }
  })
  return new Map([...parts].map(([column, texts]) => [column, [...texts].join(' ')]))
}

function tableOf(rows: Row[], mergesIn: MergesIn): SheetTable {
  let start = headerIndex(rows)
  if (start < 0) return { titles: [], header: [], labels: new Map(), rows }
  const groupsColumns = (at: number) => {
    const [row, next] = [rows[at], rows[at + 1]]
    if (!row || !next || next.number !== row.number + 1 || row.cells.size < 2 || hasValues(next)) return false
    return mergesIn(row).some(({ left, right }) =>
      [...next.cells.keys()].some((column) => column > left && column <= right),
    )
  }
  let end = start + 1
  while (end - start < MAX_HEADER_ROWS && groupsColumns(start - 1)) start--
  while (end - start < MAX_HEADER_ROWS && groupsColumns(end - 1)) end++
  const header = rows.slice(start, end)
  return { titles: rows.slice(0, start), header, labels: labelsOf(header, mergesIn), rows: rows.slice(end) }
}

/** The tables of a sheet, from top to bottom, each with its header. Every row is in one of them. */
export function findTables({ name, rows, merges }: Sheet): SheetTable[] {
  const byRow = new Map<number, Merge[]>()
  for (const merge of merges) if (byRow.get(merge.top)?.push(merge) === undefined) byRow.set(merge.top, [merge])
  const mergesIn: MergesIn = (row) => (row && byRow.get(row.number)) ?? []
  const isCsv = name === undefined
  return (isCsv ? [rows] : splitAtHeaders(rows)).map((some) => tableOf(some, mergesIn))
}
