import { type Box, boundsOf, heightOf, overlapX, overlapY, widthOf } from './geometry.ts'
import { commonest, runsOf } from './grouping.ts'
import { type Word, wordsIn } from './page-content.ts'

/** Words on one baseline, from left to right. */
export interface Line extends Box {
  words: Word[]
  baseline: number
  /** The font size of most of it. */
  size: number
  /** When its first and last words are drawn. */
  order: number
  lastOrder: number
  /** How many characters it has. */
  length: number
}

const NUMBER = /^[(<>+\-−–△▲▽▼$€£₩]*\d[\d.,]*[%)*]*$/
export const isNumber = (text: string) => NUMBER.test(text)

export function lineOf(words: Word[]): Line {
  const size = commonest(words, ({ style }) => style.size) ?? 0
  const baseline = words.find(({ style }) => style.size === size)?.baseline ?? 0
  const { left, top, right, bottom } = boundsOf(words)
  const line = { left, top, right, bottom, words, baseline, size, order: Infinity, lastOrder: -Infinity, length: 0 }
  for (const { order, text } of words) {
    line.length += text.length
    // Bullets and icons are often drawn long before their lines.
    if (text === '•' && words.length > 1) continue
    line.order = Math.min(line.order, order)
    line.lastOrder = Math.max(line.lastOrder, order)
  }
  if (line.order === Infinity) line.order = line.lastOrder = words[0]?.order ?? 0
  return line
}

export const joinLines = (lines: Line[]) =>
  lines.length === 1 && lines[0] ? lines[0] : lineOf(wordsIn(lines).sort((a, b) => a.left - b.left))

const sharesHeight = (a: Box, b: Box) => overlapY(a, b) > 0.5 * Math.min(heightOf(a), heightOf(b))

/** Groups lines that stand side by side into rows: top to bottom, and each from left to right. */
export function rowsOf(lines: Line[]): Line[][] {
  const sorted = lines.toSorted((a, b) => a.baseline - b.baseline)
  const isBeside = (_: Line, line: Line, [first = line]: Line[]) =>
    line.baseline - first.baseline < 0.45 * Math.min(line.size, first.size)
  return runsOf(sorted, isBeside).map((row) => row.sort((a, b) => a.left - b.left))
}

/** Whether two words are near enough that no column can end between them. */
function isClose(left: Word, right: Word, drawnTogether: boolean): boolean {
  const size = Math.max(left.style.size, right.style.size)
  const gap = -overlapX(left, right)
  if (left.turned || right.turned || gap < -size) return false
  if (!drawnTogether || (gap > 0.45 * size && isNumber(left.text) && isNumber(right.text))) return gap < 0.45 * size
  // A typewriter font has wide spaces.
  const letter = Math.min(widthOf(left) / left.text.length, widthOf(right) / right.text.length, 0.62 * size)
  return gap < Math.max(0.75 * size, 1.6 * letter)
}

/** Joins words into phrases: lines that end at every wide gap, such as a gutter or the edge of a table's cell. */
export function phrasesOf(words: Word[]): Line[] {
  const drawn = runsOf(words, (a, b) => sharesHeight(a, b) && isClose(a, b, true))
  const pieces = drawn.map((run) => lineOf(run.sort((a, b) => a.left - b.left)))
  const touches = (a: Line, b: Line) => {
    const [left, right] = [a.words.at(-1), b.words[0]]
    return left !== undefined && right !== undefined && isClose(left, right, false)
  }
  return rowsOf(pieces).flatMap((row) => runsOf(row, touches).map(joinLines))
}

/** The lines of a region that has one column, such as a cell. */
export const linesOf = (words: Word[]): Line[] => rowsOf(phrasesOf(words)).map(joinLines)
