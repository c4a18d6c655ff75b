import { tooLarge } from '../read-errors.ts'
import { MAX_HEADING_LENGTH } from '../sections.ts'

/** What the readers of documents produce. All text in it is Markdown. */
export type Block = { text: string; headingLevel?: number | undefined; indent?: number | undefined } | Table

export interface Table {
  rows: string[][]
}

export interface TableCell {
  row: number
  column: number
  rowSpan?: number
  blocks: Block[]
}

/** Empty cells count, and so do the repeats of a merged cell. */
export const MAX_TABLE_CELLS = 20_000_000
export const MAX_TABLE_CHARACTERS = 200_000_000

/** Throws where a table, written out, would be far larger than the file that holds it. */
export function checkTableSize(cells: number, characters = 0): void {
  if (cells > MAX_TABLE_CELLS || characters > MAX_TABLE_CHARACTERS) {
    throw tooLarge(
      `It has a table of over ${MAX_TABLE_CELLS / 1e6} million cells or ${MAX_TABLE_CHARACTERS / 1e6} million characters.`,
    )
  }
}

/** A pipe table cannot nest, so an inner table becomes one line for each row. */
const cellText = (blocks: Block[]) =>
  blocks.flatMap((block) => ('rows' in block ? block.rows.map((row) => row.join(' ; ')) : block.text)).join('\n')

export const ascending = (numbers: Iterable<number>) => [...new Set(numbers)].sort((a, b) => a - b)

/**
 * Lays cells out in a grid, without its empty rows and columns. A cell that spans rows is repeated in each, so that a
 * row can be read alone. A table of one column is only a frame, and gives its content.
 */
export function tableOf(cells: TableCell[]): Block[] {
  const filled = cells.filter(({ blocks }) => blocks.length > 0)
  const columns = new Map(ascending(filled.map(({ column }) => column)).map((column, at) => [column, at]))
  if (columns.size <= 1) return filled.flatMap(({ blocks }) => blocks)
  const rowNumbers = ascending(filled.map(({ row }) => row))
  const rowIndexes = new Map(rowNumbers.map((row, at) => [row, at]))
  checkTableSize(rowNumbers.length * columns.size)
  const rows = rowNumbers.map(() => new Array<string>(columns.size).fill(''))
  let characters = 0
  for (const { row, column, rowSpan = 1, blocks } of filled) {
    const text = cellText(blocks)
    const end = row + Math.max(rowSpan, 1)
    for (let at = rowIndexes.get(row) ?? 0; (rowNumbers[at] ?? end) < end; at++) {
      ;(rows[at] as string[])[columns.get(column) ?? 0] = text
      characters += text.length
    }
    checkTableSize(0, characters)
  }
  return [{ rows }]
}

/** For Word's formats, where a cell that spans rows is followed by cells that say that they continue it. */
export function joinContinuedCells<Cell extends Omit<TableCell, 'blocks'> & { continues?: boolean | undefined }>(
  cells: Cell[],
): Cell[] {
  const above = new Map<number, Cell>()
  return cells.filter((cell) => {
    const origin = cell.continues ? above.get(cell.column) : undefined
    if (origin) origin.rowSpan = cell.row - origin.row + 1
    else above.set(cell.column, cell)
    return !origin
  })
}

const renderRow = (cells: string[]) =>
  `| ${cells.map((cell) => cell.replace(/[|\n]/g, (found) => (found === '|' ? '\\|' : '<br>'))).join(' | ')} |`

/** A typed "1." or "-" stays as it is: it means in Markdown what it means on the page. */
const escapeLineStarts = (text: string) => text.replace(/^(?=#{1,6}(?: |$)|[>|]|[-=]+$|~~~)/gm, '\\')

function renderBlock(block: Block): string {
  if ('rows' in block) {
    const [header = [], ...rows] = block.rows
    return [renderRow(header), `|${' --- |'.repeat(header.length)}`, ...rows.map(renderRow)].join('\n')
  }
  const { text, headingLevel, indent = 0 } = block
  if (headingLevel && text.length < MAX_HEADING_LENGTH - 10) {
    return `${'#'.repeat(Math.min(headingLevel, 6))} ${text.replaceAll('\n', ' ')}`
  }
  // Four spaces would start a code block.
  return ' '.repeat(Math.min(indent * 2, 3)) + escapeLineStarts(text)
}

export const renderBlocks = (blocks: Block[]) => blocks.map(renderBlock).join('\n\n')

/** Page headers and footers come first. They repeat for each section, so each is kept once. */
export const renderDocument = (margins: Block[], body: Block[]) =>
  renderBlocks([...new Map(margins.map((one) => [renderBlock(one), one])).values(), ...body])
