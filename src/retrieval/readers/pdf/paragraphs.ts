import { columnStarts, isLong } from './columns.ts'
import { type Box, boundsOf, centerX, extend, overlapX, widthOf } from './geometry.ts'
import { commonest, runsOf, shareOf } from './grouping.ts'
import { joinLines, type Line } from './lines.ts'
import { isListMarker, isSureMarker } from './list-marker.ts'
import { type Style, type Word, wordsIn } from './page-content.ts'
import type { Table } from './table.ts'

export interface Paragraph {
  type: 'paragraph'
  lines: Line[]
  /** Of a heading. */
  level?: number
}

export type Part = Paragraph | Table

/** Lines that stand one under the other with no wide gap, in one size of type. */
export interface TextBlock extends Box {
  type: 'text'
  lines: Line[]
  order: number
}

/** The most that baselines within a block are apart. Double spacing is within it. */
const MAX_LEADING = 2.5
const MAX_OPEN_BLOCKS = 50

/** Joins the phrases of each row into lines, except across a gutter between columns of text. */
export function textLines(rows: Line[][], running: Set<Line>): Line[] {
  const isGutter = (a: Line, b: Line) => {
    if (a.words.length === 1 && isListMarker(a.words[0]?.text ?? '')) return b.left - a.right > 4 * b.size
    if (a.words[0]?.turned || b.words[0]?.turned) return true
    const isNext = Math.abs(b.order - a.lastOrder) <= 1
    if (!isNext) return running.has(a) || running.has(b) || b.left - a.right > 3 * b.size
    return (running.has(b) || isLong(b)) && (running.has(a) || b.left - a.right > 2 * b.size) && startsColumn(b)
  }
  const starts = columnStarts(running)
  const startsColumn = ({ left }: Line) => starts.some((start) => Math.abs(start - left) <= 1)
  return rows.flatMap((row) => runsOf(row, (a, b) => !isGutter(a, b)).map(joinLines))
}

export function blocksOf(lines: Line[]): TextBlock[] {
  const blocks: TextBlock[] = []
  for (const line of lines.toSorted((a, b) => a.baseline - b.baseline)) {
    const near = blocks.slice(-MAX_OPEN_BLOCKS).filter((block) => isRightAbove(block.lines.at(-1), line))
    const above = near.filter(({ bottom }) => near.every((other) => other.bottom < bottom + line.size / 2))
    const [block] = above
    if (block && above.length === 1 && continuesBlock(block, line)) {
      block.lines.push(line)
      block.order = Math.min(block.order, line.order)
      extend(block, line)
    } else blocks.push({ type: 'text', ...boundsOf([line]), lines: [line], order: line.order })
  }
  return blocks
}

const isRightAbove = (upper: Line | undefined, line: Line) =>
  upper !== undefined &&
  overlapX(upper, line) > 0 &&
  line.baseline - upper.baseline < MAX_LEADING * Math.min(line.size, upper.size) &&
  line.baseline - upper.baseline > 0.5 * line.size &&
  Math.abs(upper.size - line.size) <= 0.12 * line.size

/** A line that is drawn long after a block is part of something else, unless the page is drawn row by row. */
function continuesBlock({ lines }: TextBlock, line: Line): boolean {
  const last = lines.at(-1) ?? line
  if (last.left - line.left > 6 * line.size && line.baseline - last.baseline > 1.6 * line.size) return false
  const drawnBetween = (a: Line | undefined, b: Line) => (a ? b.order - a.lastOrder - 1 : Infinity)
  // A sidebar that is drawn between two paragraphs belongs there.
  if (endsSentence(last) && drawnBetween(last, line) > 8 && drawnBetween(lines.at(-2), last) === 0) return false
  const isNext = line.order > last.order && line.order - last.lastOrder < 60
  return isNext || (Math.abs(last.left - line.left) < line.size && line.baseline - last.baseline < 1.5 * line.size)
}

/** The style of most of the text. */
export function styleOf(lines: { words: Word[] }[]): Style | undefined {
  const words = wordsIn(lines)
  let last: { style: Style; name: string } | undefined
  function styleName({ style }: Word): string {
    if (last?.style !== style) last = { style, name: nameOf(style) }
    return last.name
  }
  const usual = commonest(words, styleName)
  return words.find((word) => styleName(word) === usual)?.style
}

export const nameOf = ({ font, size, bold, color }: Style) => `${font} ${Math.round(size)} ${bold} ${color}`

/** Splits a block where a gap, an indent, a short line, a list marker or a change of style starts a paragraph. */
export function paragraphsOf(block: TextBlock): Paragraph[] {
  const leadings = block.lines.slice(1).map((line, index) => line.baseline - (block.lines[index]?.baseline ?? 0))
  const usual = leadings.sort((a, b) => a - b)[leadings.length >> 2] ?? 0
  const continues = (above: Line, line: Line, run: Line[]) => {
    const leading = line.baseline - above.baseline
    if (leading > usual + 0.25 * line.size || (leadings.length < 3 && leading > 2 * line.size)) return false
    const [first] = line.words
    if (!first || isSureMarker(first.text) || changesStyle(above, line)) return false
    const isCentered =
      Math.abs(centerX(above) - centerX(line)) < 0.3 * line.size && Math.abs(above.left - line.left) > 1
    if (isListMarker(first.text) && (startsItem(run[0]) || endsSentence(above) || !isLong(above))) return false
    if (isCentered && above.left - block.left > 1 === block.right - above.right > 1) return !endsSentence(above)
    const room = block.right - above.right
    if (room > widthOf(first) + 2 * line.size && !(isLong(above) && /^\p{Ll}/u.test(first.text))) return false
    return !(line.left - above.left > 0.8 * line.size && endsSentence(above) && !startsItem(run[0]))
  }
  return runsOf(block.lines, continues).map((lines) => ({ type: 'paragraph', lines }))
}

/** Joins the two parts of a paragraph that runs on in the next column. */
export function joinAcrossColumns(parts: Part[]): Part[] {
  return joinParagraphs(parts, (a, b) => {
    const [above, line] = [a.lines.at(-1), b.lines[0]]
    if (!above || !line || line.top >= above.top || line.size !== above.size) return false
    return isLong(above) && !endsSentence(above) && /^\p{Ll}/u.test(line.words[0]?.text ?? '')
  })
}

export function joinParagraphs(parts: Part[], continues: (a: Paragraph, b: Paragraph) => boolean): Part[] {
  const runs = runsOf(parts, (a, b) => a.type === 'paragraph' && b.type === 'paragraph' && continues(a, b))
  return runs.flatMap((run) => {
    const [first] = run
    if (first?.type !== 'paragraph') return run
    return { ...first, lines: run.flatMap((part) => (part.type === 'paragraph' ? part.lines : [])) }
  })
}

const startsItem = (line: Line | undefined) => isListMarker(line?.words[0]?.text ?? '')
const endsSentence = ({ words }: Line) => /[.:;!?。][”’")]?$/.test(words.at(-1)?.text ?? '')

/** A heading may sit tight above its text. It shares no style with it. */
function changesStyle(above: Line, line: Line): boolean {
  const look = ({ font, bold, color }: Style) => `${font} ${bold} ${color}`
  const [last, first] = [above.words.at(-1), line.words[0]]
  if (!last || !first || look(last.style) === look(first.style) || /^\p{Ll}/u.test(first.text)) return false
  const isUniform = ({ words }: Line, style: Style) => shareOf(words, (word) => look(word.style) === look(style)) > 0.9
  return isUniform(above, last.style) && (last.style.bold !== first.style.bold || isUniform(line, first.style))
}
