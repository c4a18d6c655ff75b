import { runsOf } from './grouping.ts'
import type { Line } from './lines.ts'
import type { Word } from './page-content.ts'
import { RIGHT_TO_LEFT, SPACE_WIDTH } from './words.ts'

const SUPERSCRIPTS: Record<string, string> = Object.fromEntries(
  [...'0123456789+-−'].map((character, index) => [character, '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻'.charAt(index)]),
)

/** Stands for `~~` until the text is escaped. It is a private-use character, which no word holds. */
export const STRIKE_MARK = '\ue000'
/** A line with more is no running text. */
const MAX_LINE_WORDS = 100
const ORDINAL_OR_MARK = /^(st|nd|rd|th|er|re|e|o|a|TM|SM)\b/

/** The text of a line, in the order in which it is read. `notes` are the marks of the page's footnotes. */
export function lineText(line: Line, notes: ReadonlySet<string>): string {
  if (isSpreadOut(line.words)) return line.words.map(({ text }) => text).join('')
  let text = ''
  let previous: Word | undefined
  for (const word of inLogicalOrder(line.words)) {
    if (previous?.style.struck && !word.style.struck) text += STRIKE_MARK
    if (previous && hasSpaceBetween(previous, word, line)) text += ' '
    const isScript = isRaised(word, line)
    if (previous && !isScript && isRaised(previous, line) && /^[\p{L}\d]/u.test(word.text) && /[\d\]]$/.test(text))
      text += ' '
    if (isLowered(word, line) && /^\d/.test(word.text) && /\d$/.test(text)) text += '_'
    if (word.style.struck && !previous?.style.struck) text += STRIKE_MARK
    text += isScript ? raisedText(word.text, text, notes) : word.text
    previous = word
  }
  if (previous?.style.struck) text += STRIKE_MARK
  // Files disagree on whether the brackets in right-to-left text are stored mirrored.
  const isMirrored = RIGHT_TO_LEFT.test(text) && /^[^(]*\).*\([^)]*$/.test(text)
  return isMirrored ? text.replace(/[()]/g, (bracket) => (bracket === '(' ? ')' : '(')) : text
}

function hasSpaceBetween(previous: Word, word: Word, line: Line): boolean {
  const gap = Math.max(word.left - previous.right, previous.left - word.right)
  const isStored = previous.spaceAfter && previous.order + 1 === word.order
  if (isStored && gap > -0.1 * line.size && !RIGHT_TO_LEFT.test(word.text)) return true
  return gap >= SPACE_WIDTH * Math.min(line.size, word.style.size * 1.3) && !isAutoSpace(previous, word, line)
}

const meeting = (a: Word, b: Word) => a.text.slice(-1) + b.text.charAt(0)

/** Word processors set digits a little apart from Korean letters. That gap is much narrower than the line's spaces. */
function isAutoSpace(previous: Word, word: Word, { words, size }: Line): boolean {
  const gap = word.left - previous.right
  if (
    previous.spaceAfter ||
    words.length > MAX_LINE_WORDS ||
    gap > 0.26 * size ||
    !/[가-힣]\d|\d[가-힣]/.test(meeting(previous, word))
  )
    return false
  const spaces = words.flatMap((left, at) => {
    const right = words[at + 1]
    return right && /[가-힣]{2}/.test(meeting(left, right)) ? right.left - left.right : []
  })
  return spaces.length > 0 && spaces.every((space) => space > 1.5 * gap && space < size)
}

/** Korean tables spread a short word over the width of its cell. */
const isSpreadOut = (words: Word[]) => words.every(({ text, spaceAfter }) => !spaceAfter && /^[가-힣·]$/.test(text))

export const isRaised = (word: Word, line: Line) =>
  !word.turned && word.style.size < 0.9 * line.size && line.baseline - word.baseline > 0.18 * line.size

const isLowered = (word: Word, line: Line) =>
  word.style.size < 0.9 * line.size && word.baseline - line.baseline > 0.1 * line.size

/** Raised digits must not run into the number before them: 10⁴ is not 104, and 480 with note 2 is not 4802. */
function raisedText(raised: string, before: string, notes: ReadonlySet<string>): string {
  if (!/^[-−+]?\d/.test(raised)) {
    const isAfterDigit = /\d$/.test(before) && /^[a-z]$/.test(raised)
    const isAfterVariable = /(^|\P{L})[A-Za-z]$|\d$/u.test(before.slice(-2)) && !ORDINAL_OR_MARK.test(raised)
    if (!isAfterDigit && !(isAfterVariable && /^[-−]?[A-Za-z]/.test(raised))) return raised
    return /.[-−+/]/.test(raised) ? `^(${raised})` : `^${raised}`
  }
  const base = /[\p{L}\d.,]*$/u.exec(before.slice(-20))?.[0] ?? ''
  if (/^[-−+]?\d+$/.test(raised) && /^\d*(\p{Script=Latin}|[kcmd]m|ft|in)$/u.test(base))
    return raised.replace(/./g, (character) => SUPERSCRIPTS[character] ?? character)
  const isPower = /(^|\D)10$/.test(base) || (/\d$/.test(base) && !notes.has(raised) && base.length < 3)
  return isPower || /^\D/.test(raised) ? `^${raised}` : raised.replace(/\d+/g, '[^$&]')
}

/** Words come from left to right. Arabic and Hebrew run the other way, but numbers and Latin words within them do not. */
function inLogicalOrder(words: Word[]): Word[] {
  const isRightToLeft = ({ text }: Word) => RIGHT_TO_LEFT.test(text)
  if (!words.some(isRightToLeft)) return words
  const isLeftToRight = (word: Word) => !isRightToLeft(word) && /\p{L}/u.test(word.text)
  if (words.filter(isRightToLeft).length < words.filter(isLeftToRight).length)
    return runsOf(words, (a, b) => isRightToLeft(a) && isRightToLeft(b)).flatMap((run) => run.reverse())
  const staysBefore = (a: Word, b: Word, run: Word[]) =>
    !isRightToLeft(b) && !isRightToLeft(a) && run.some(isLeftToRight)
  return runsOf(words, staysBefore).reverse().flat()
}
