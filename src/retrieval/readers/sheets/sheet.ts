import { ascending, checkTableSize } from '../document/blocks.ts'
import { plainText, tidySpaces } from '../document/paragraph.ts'
import type { Unread } from '../document/unread.ts'

/** Rows count from 1, as the sheet shows them, and columns from 0. The ends are included. */
export interface Merge {
  top: number
  bottom: number
  left: number
  right: number
}

export interface Row {
  number: number
  /** Markdown by column, for the cells that are not empty. */
  cells: Map<number, string>
}

export interface Sheet {
  /** A CSV file's one sheet has none. */
  name: string | undefined
  rows: Row[]
  merges: Merge[]
}

export const MAX_COLUMNS = 16_384

export type SheetBuilder = ReturnType<typeof createSheet>

/** Collects a sheet's cells in any order. */
export function createSheet(name: string | undefined, unread: Unread) {
  const rows = new Map<number, Map<number, string>>()
  const hiddenRows = new Set<number>()
  const hiddenColumns = new Uint8Array(MAX_COLUMNS)
  const merges: Merge[] = []
  let cellCount = 0
  let characters = 0

  function set(row: number, column: number, markdown: string) {
    characters += markdown.length
    checkTableSize(++cellCount, characters)
    rows.set(row, (rows.get(row) ?? new Map()).set(column, markdown))
  }

  /** A cell that spans rows is repeated in each that has other cells, so that a row can be read alone. */
  function repeatMerged({ top, bottom, left }: Merge) {
    const text = rows.get(top)?.get(left)
    if (text === undefined) return
    cellCount += Math.max(0, bottom - top)
    checkTableSize(cellCount)
    for (let row = top + 1; row <= bottom; row++) if (rows.has(row)) set(row, left, text)
  }

  function visibleRow(number: number): Row[] {
    const cells = rows.get(number) ?? new Map<number, string>()
    if (hiddenRows.has(number)) {
      unread.count('hidden row')
      return []
    }
    for (const column of cells.keys()) {
      if (!hiddenColumns[column]) continue
      unread.name(`the hidden columns of the sheet "${name}"`)
      cells.delete(column)
    }
    return cells.size > 0 ? [{ number, cells }] : []
  }

  return {
    put(row: number, column: number, text: string) {
      const markdown = text && tidySpaces(plainText(text))
      if (markdown) set(row, column, markdown)
    },
    merge: (range: Merge) => void merges.push(range),
    hideRow: (row: number) => void hiddenRows.add(row),
    hideColumns: (first: number, last: number) => void hiddenColumns.fill(1, first, last + 1),
    finish(): Sheet {
      for (const merge of merges) repeatMerged(merge)
      return { name, rows: ascending(rows.keys()).flatMap(visibleRow), merges }
    },
  }
}
