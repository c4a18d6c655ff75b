import { ascending, type Block, joinContinuedCells, tableOf } from '../document/blocks.ts'

/** Where a cell starts, in twentieths of a point, and whether it continues the cell above it. */
export interface CellLayout {
  left: number
  continues: boolean
}

type Row = (Partial<CellLayout> & { blocks: Block[] })[]

interface OpenTable {
  rows: Row[]
  cells: Block[][]
  blocks: Block[]
}

const MAX_TABLE_DEPTH = 16
/** Edges that are closer than this are one column's. */
const EDGE_TOLERANCE = 120

function tableBlocks(rows: Row[]): Block[] {
  const isRegular =
    rows.every((row) => row.length === rows[0]?.length) || rows.flat().some(({ left }) => left === undefined)
  const columns = new Map<number | undefined, number>()
  let start = Number.NEGATIVE_INFINITY
  for (const edge of ascending(rows.flat().map(({ left = 0 }) => left))) {
    if (edge - start > EDGE_TOLERANCE) start = edge
    columns.set(edge, start)
  }
  const cells = rows.flatMap((own, row) => {
    let column = Number.NEGATIVE_INFINITY
    return own.map(({ left, continues, blocks }, at) => {
      column = Math.max(column + 1, isRegular ? at : (columns.get(left) ?? at))
      return { row, column, continues, blocks }
    })
  })
  return tableOf(joinContinuedCells(cells))
}

export type TextFlow = ReturnType<typeof createTextFlow>

/** DOC and RTF have no element for a table. Each paragraph says how deep in tables it is, and marks end cells and rows. */
export function createTextFlow() {
  const body: OpenTable = { rows: [], cells: [], blocks: [] }
  const open = [body]

  function at(depth: number): OpenTable {
    const wanted = Math.min(Math.max(depth, 0), MAX_TABLE_DEPTH) + 1
    while (open.length > wanted) {
      const { rows, cells, blocks } = open.pop() as OpenTable
      for (const block of [...tableBlocks(rows), ...cells.flat(), ...blocks]) open.at(-1)?.blocks.push(block)
    }
    while (open.length < wanted) open.push({ rows: [], cells: [], blocks: [] })
    return open.at(-1) ?? body
  }

  return {
    add(blocks: Block[], depth: number) {
      const table = at(depth)
      for (const block of blocks) table.blocks.push(block)
    },
    endCell(depth: number) {
      const table = at(Math.max(depth, 1))
      table.cells.push(table.blocks.splice(0))
    },
    endRow(depth: number, layout: CellLayout[]) {
      const table = at(Math.max(depth, 1))
      table.rows.push(table.cells.splice(0).map((blocks, cell) => ({ ...layout[cell], blocks })))
    },
    finish: () => at(0).blocks,
  }
}
