import type { Box } from './geometry.ts'
import type { Word } from './page-content.ts'

export interface Cell {
  row: number
  column: number
  rowSpan: number
  columnSpan: number
  words: Word[]
}

/** Its cells are in reading order. An empty one may be left out. */
export interface Table extends Box {
  type: 'table'
  cells: Cell[]
  order: number
}

export const firstOrder = (words: Word[]) => words.reduce((first, { order }) => Math.min(first, order), Infinity)
