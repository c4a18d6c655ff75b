import { ascending } from '../document/blocks.ts'
import { MAX_COLUMNS, type Merge, type Row, type Sheet } from './sheet.ts'

export interface SheetTable {
  /** The lines above the header: a title, a date, a unit. */
  titles: Row[]
  /** One row, or several where merged cells group the columns. None where the first row is data, or has one column. */
  header: Row[]
  /** The name of each column. It is empty where the table has no header. */
  labels: Map<number, string>
  rows: Row[]
}

const MAX_TITLE_ROWS = 12
const MAX_HEADER_ROWS = 4
const NUMBER = /^[-+(△▲▼\p{Sc} ]*\d[\d,./:%)\- ]*(원|명|개|건)?$/u
const YEAR = /^(19|20)\d\d$/

const DATE = /^\d{4}[-./] ?\d|^\d\d?[-./]\d\d?[-./]|^\d\d?[/:]\d/

const isValue = (text = '') => NUMBER.test(text) && !YEAR.test(text)
const hasValues = ({ cells }: Row) => [...cells.values()].some(isValue)

/** The index of the header: the first row that is over half as wide as the table, unless that is a note above a full one. */
function headerIndex(rows: Row[]): number {
  const width = Math.max(...rows.slice(0, 2 * MAX_TITLE_ROWS).map(({ cells }) => cells.size))
  const top = rows.slice(0, MAX_TITLE_ROWS + 1)
  const wide = top.findIndex(({ cells }) => cells.size > 1 && cells.size * 2 > width)
  const full = top.findIndex(({ cells }) => cells.size === width)
  const [first, firstFull] = [top[wide], top[full]]
  if (!first || !firstFull || hasValues(firstFull)) return wide
  const isNote = hasValues(first) || firstFull.number - first.number > full - wide
  return isNote ? full : wide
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

/**
 * CSV keeps no merges. A header was merged where the row below it has no first cell and no numbers, and names a column
 * that the header leaves empty. Each of its cells then reaches to the next.
 */
function impliedMerges([header, below]: Row[]): Merge[] {
  if (!header || !below) return []
  const columns = ascending(header.cells.keys())
  if (below.cells.has(columns[0] ?? 0) || [...below.cells.keys()].every((column) => header.cells.has(column))) return []
  const { number } = header
  return columns.map((left, at) => ({ top: number, bottom: number, left, right: (columns[at + 1] ?? MAX_COLUMNS) - 1 }))
}

/** As in a form's labels and values. A header may have numbers too, but then several, or dates. */
function isData(row: Row | undefined, next: Row | undefined): boolean {
  const [value, second] = [...(row?.cells ?? [])].filter(([, text]) => isValue(text))
  if (!value || second || DATE.test(value[1])) return false
  return row?.cells.size === 2 ? next?.cells.size === 2 : isValue(next?.cells.get(value[0]))
}

function tableOf(rows: Row[], stated: MergesIn): SheetTable {
  let start = headerIndex(rows)
  const implied = stated(rows[start]).length > 0 ? [] : impliedMerges(rows.slice(start, start + 2))
  const mergesIn: MergesIn = (row) => (row && row.number === implied[0]?.top ? implied : stated(row))
  if (start < 0) return { titles: [], header: [], labels: new Map(), rows }
  if (mergesIn(rows[start]).length === 0 && isData(rows[start], rows[start + 1])) {
    const labels = new Map([...(rows[start]?.cells.keys() ?? [])].map((column) => [column, '']))
    return { titles: rows.slice(0, start), header: [], labels, rows: rows.slice(start) }
  }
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
