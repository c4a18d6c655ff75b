import { centerX, overlapX } from './geometry.ts'
import { groupBy, shareOf } from './grouping.ts'
import { isRaised } from './line-text.ts'
import type { Line } from './lines.ts'
import { isInMargin } from './margins.ts'
import { type Style, type Word, wordsIn } from './page-content.ts'
import type { PageLayout } from './page-layout.ts'
import { joinParagraphs, type Paragraph, type Part, styleOf } from './paragraphs.ts'

const MAX_LINES = 3
const MAX_LENGTH = 160
const CAPTION =
  /^[<[(〈【]?\s*(table|figure|fig\.|exhibit|chart|graph|box|source|notes?|표|그림|단위|자료|출처)(\s*[\d:.]|\s+[A-Z]{1,3}[\d.:-])/i
const SECTION_NUMBER = /^(\d{1,2}(\.\d{1,2})*\.?\s|[IVXⅠ-Ⅻ]+\s?\.|제\s?\d+\s?[편장절관조])/
const ITEM = /^[•●▪◦\-–*※○ㅇ]/

interface Candidate {
  paragraph: Paragraph
  text: string
  style: Style
  next: Part | undefined
  inMargin: boolean
}

const textOf = ({ lines }: Paragraph) =>
  wordsIn(lines)
    .map(({ text }) => text)
    .join(' ')

/** Gives a level to each short paragraph that stands out from the document's body text. */
export function markHeadings(pages: PageLayout[]): void {
  const paragraphs = pages.flatMap(({ parts }) => parts.filter((part) => part.type === 'paragraph'))
  const inTables = pages.flatMap(({ parts }) => parts.flatMap((part) => (part.type === 'table' ? part.cells : [])))
  const long = paragraphs.filter(({ lines }) => lines.length > 1).flatMap(({ lines }) => lines)
  const body = styleOf(long.length >= 6 ? long : [...paragraphs.flatMap(({ lines }) => lines), ...inTables])
  if (!body) return

  const candidates = pages.flatMap(({ box, parts }) =>
    parts.flatMap((paragraph, index): Candidate[] => {
      if (paragraph.type !== 'paragraph' || paragraph.lines.length > MAX_LINES) return []
      const style = styleOf([{ words: titleWords(paragraph) }])
      const inMargin = paragraph.lines.every((line) => isInMargin(line, box))
      return style ? [{ paragraph, text: textOf(paragraph), style, next: parts[index + 1], inMargin }] : []
    }),
  )
  const inMargins = groupBy(
    candidates.filter(({ inMargin }) => inMargin),
    ({ text }) => text.replace(/\d/g, ''),
  )
  const isRunningHead = ({ text, inMargin }: Candidate) =>
    inMargin && (inMargins.get(text.replace(/\d/g, ''))?.length ?? 0) > 1
  const numbered = new Set(numberedTitles(candidates, body))
  const headings = candidates.filter(
    (candidate) =>
      readsAsTitle(candidate) && (standsOut(candidate, body) || numbered.has(candidate)) && !isRunningHead(candidate),
  )

  const rank = ({ style }: Candidate) => Math.round(style.size) + (style.bold ? 0.5 : 0)
  const ranks = [...new Set(headings.map(rank))].sort((a, b) => b - a)
  for (const heading of headings) heading.paragraph.level = Math.min(ranks.indexOf(rank(heading)) + 1, 6)
  for (const page of pages) page.parts = joinParagraphs(page.parts, continuesHeading)
}

/** A title may be broken into lines by hand. */
function continuesHeading(a: Paragraph, b: Paragraph): boolean {
  if (!a.level || a.level !== b.level) return false
  const [above, line] = [a.lines.at(-1), b.lines[0]]
  if (!above || !line || SECTION_NUMBER.test(textOf(b)) || overlapX(above, line) <= 0) return false
  return line.baseline > above.baseline && line.baseline - above.baseline < 1.4 * line.size
}

/** Contracts and notices number their sections in plain type. Unlike the items of a list, each has text under it. */
function numberedTitles(candidates: Candidate[], body: Style): Candidate[] {
  const numbered = candidates.filter(({ text, style }) => SECTION_NUMBER.test(text) && style.size >= 0.95 * body.size)
  const titles = numbered.filter(
    ({ text, paragraph, next }) =>
      paragraph.lines.length === 1 &&
      paragraph.lines.every(({ words }) => words.length <= 8) &&
      !/[:\d]$|: /.test(text) &&
      !(next?.type === 'paragraph' && SECTION_NUMBER.test(textOf(next))),
  )
  return titles.length >= 3 && titles.length >= 0.6 * numbered.length ? titles : []
}

const isTurnedOrNote = (line: Line | undefined) =>
  line?.words[0] && (line.words[0].turned || isRaised(line.words[0], line))

function readsAsTitle({ text, paragraph }: Candidate): boolean {
  if (text.length > MAX_LENGTH || !/\p{L}.*\p{L}/u.test(text) || isTurnedOrNote(paragraph.lines[0])) return false
  return !CAPTION.test(text) && !ITEM.test(text) && !/^\p{Ll}|[\p{Ll}다][.,;]$|^[(<].*[)>]$/u.test(text)
}

/** Without a closing remark in brackets, which is often in plain type. */
function titleWords({ lines }: Paragraph): Word[] {
  const words = wordsIn(lines)
  const remark = words.at(-1)?.text.endsWith(')') ? words.findLastIndex(({ text }) => text.startsWith('(')) : -1
  return remark > 0 ? words.slice(0, remark) : words
}

/** Short centred lines, as under the name of an author. */
function isAddress(part: Part): boolean {
  const [first, second] = part.type === 'paragraph' ? part.lines : []
  return (
    first !== undefined &&
    second !== undefined &&
    first.words.length < 8 &&
    Math.abs(centerX(first) - centerX(second)) < 1 &&
    Math.abs(first.left - second.left) > 1
  )
}

function standsOut({ paragraph, style, text, next, inMargin }: Candidate, body: Style): boolean {
  const scale = Math.max(style.size, ...paragraph.lines.map(({ size }) => size)) / body.size
  if (scale < 1.5 && !style.bold && next && isAddress(next)) return false
  if (scale >= 1.3) return true
  if (scale < 0.88 || !next) return false
  const following = next.type === 'paragraph' ? styleOf(next.lines) : undefined
  if (following && following.size < 0.85 * body.size) return false
  const words = titleWords(paragraph).filter((word) => /\p{L}/u.test(word.text) && word.style.size >= 0.9 * style.size)
  const isBold = !body.bold && shareOf(words, (word) => word.style.bold) > 0.9
  const isOtherFont = words.length > 0 && words.every((word) => word.style.font !== body.font) && !style.italic
  const isNumbered = SECTION_NUMBER.test(text)
  if (inMargin && scale < 1.1 && !isNumbered && !isBold) return false
  if (isBold) return scale >= 0.97 || isNumbered || isOtherFont
  if (scale >= 1.14) return paragraph.lines.length < 3
  // An item of a list has another font where it is in another script. The next item follows it at once.
  if (
    next.type === 'paragraph' &&
    /^\d+\. /.test(text) &&
    textOf(next).startsWith(`${Number.parseInt(text, 10) + 1}. `)
  )
    return false
  return isOtherFont && scale >= 0.97 && paragraph.lines.length === 1 && (isNumbered || style.color !== body.color)
}
