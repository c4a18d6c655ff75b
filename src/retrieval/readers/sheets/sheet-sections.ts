import { ascending, type Block, checkTableSize, renderBlocks } from '../document/blocks.ts'
import { plainText } from '../document/paragraph.ts'
import type { FileSection, ReadOptions } from '../file-reader.ts'
import { findTables, type SheetTable } from './find-tables.ts'
import type { Row, Sheet } from './sheet.ts'

/** A column's name and a table's titles are repeated in each indexed row, so they are cut to this. */
const MAX_REPEATED_LENGTH = 200

const cellsOf = ({ cells }: Row) => [...cells].sort(([a], [b]) => a - b)
const lineOf = (row: Row) =>
  cellsOf(row)
    .map(([, text]) => text)
    .join(' ')
const shortened = (text: string) => text.slice(0, MAX_REPEATED_LENGTH).toWellFormed()

function filledColumns(rows: Row[]): Set<number> {
  const filled = new Set<number>()
  for (const { cells } of rows) for (const column of cells.keys()) filled.add(column)
  return filled
}

/** A pipe table whose first column is the row's number in the sheet. */
function tableBlocks({ titles, labels, rows }: SheetTable): Block[] {
  if (labels.size === 0) return rows.map((row) => ({ text: lineOf(row) }))
  const columns = ascending([...labels.keys(), ...filledColumns(rows)])
  checkTableSize(columns.length * rows.length)
  const line = (first: string, cells: Map<number, string>) => [
    first,
    ...columns.map((column) => cells.get(column) ?? ''),
  ]
  const lines = [line('Row', labels), ...rows.map(({ number, cells }) => line(String(number), cells))]
  return [...titles.map((row) => ({ text: lineOf(row) })), { rows: lines }]
}

/** Each value stands beside its column's name, so that a row, or a part of a long one, can be quoted alone. */
function rowSections(sheet: string | undefined, { titles, header, labels, rows }: SheetTable): FileSection[] {
  const headings = sheet === undefined ? [] : [sheet]
  const context = shortened(titles.map(lineOf).join(' / ')) || undefined
  const prefixes = new Map([...labels].map(([column, label]) => [column, label && `${shortened(label)}: `]))
  const bare = (row: Row) => ({ place: { sheet, row: row.number }, headings, text: lineOf(row) })
  let characters = 0
  const labelled = (row: Row) => {
    const text = cellsOf(row)
      .map(([column, value]) => (prefixes.get(column) ?? '') + value.replaceAll('\n', ' '))
      .join(' | ')
    characters += text.length
    checkTableSize(0, characters)
    return { place: { sheet, row: row.number }, headings, context, text }
  }
  // A header is found through its rows, unless it names a column that none of them fills.
  const filled = filledColumns(rows)
  const isShown = (column: number) => filled.has(column)
  return [...titles.map(bare), ...([...labels.keys()].every(isShown) ? [] : header.map(bare)), ...rows.map(labelled)]
}

/** A fetched sheet is one section of tables. An indexed one has a section for each row. */
export function sheetSections(sheet: Sheet, { url }: ReadOptions): FileSection[] {
  if (sheet.rows.length === 0) return []
  const tables = findTables(sheet)
  if (!url) return tables.flatMap((table) => rowSections(sheet.name, table))
  const heading = sheet.name === undefined ? [] : [{ text: `Sheet: ${plainText(sheet.name)}`, headingLevel: 2 }]
  return [{ text: renderBlocks([...heading, ...tables.flatMap(tableBlocks)]) }]
}
