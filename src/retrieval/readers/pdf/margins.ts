import { type Box, heightOf } from './geometry.ts'
import type { Line } from './lines.ts'

const PAGE_NUMBER = /^[-–] ?\d{1,4} ?[-–]$/
/** With fewer lines of running text a page may be a form or a bill, whose first line matters. */
const MIN_RUNNING_LINES = 20

const textOf = ({ words }: Line) => words.map(({ text }) => text).join(' ')

export const isInMargin = (line: Box, page: Box) =>
  Math.min(line.bottom - page.top, page.bottom - line.top) < 0.1 * heightOf(page)

export const isPageNumber = (line: Line, page: Box) => isInMargin(line, page) && PAGE_NUMBER.test(textOf(line))

/** A book's running head: a page number, and apart from it a title in smaller type than the text below. */
export function isRunningHead(row: Line[], running: Set<Line>, page: Box): boolean {
  if (running.size < MIN_RUNNING_LINES || row.some(({ bottom }) => bottom - page.top > 0.07 * heightOf(page)))
    return false
  const bodySize = [...running].map(({ size }) => size).sort((a, b) => a - b)[running.size >> 1] ?? 0
  const number = [row[0], row.at(-1)].find((phrase) => phrase && /^\d{1,3}$/.test(textOf(phrase)))
  return (
    number !== undefined && row.length <= 4 && row.every((phrase) => phrase === number || phrase.size < 0.95 * bodySize)
  )
}
