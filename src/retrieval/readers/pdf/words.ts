import { boundsOf, centerX, centerY, overlapX, overlapY, widthOf } from './geometry.ts'
import { runsOf } from './grouping.ts'
import { withoutOverprint } from './overprint.ts'
import { ASCENT, DESCENT, type Word } from './page-content.ts'
import type { Glyph } from './read-glyphs.ts'

export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]/
/** A wider gap between glyphs is a space. In units of the font size, as are the like figures in this folder. */
export const SPACE_WIDTH = 0.15

const USUAL_WIDTHS: [RegExp, number][] = [
  [/[ .,:;'!]/, 0.38],
  [/[()[\]/ijlI]/, 0.46],
  [/[\d*a-ln-vx-z-]/, 0.6],
  [/[A-LN-VX-Z]/, 0.75],
]

const isSpace = (glyph: Glyph) => glyph.text === ' '
// These run for every glyph, where comparing numbers costs less than comparing strings or a regular expression.
const isAscii = ({ text }: Glyph) => text.charCodeAt(0) < 0x7f
const isWide = ({ text }: Glyph) => text.charCodeAt(0) >= 0x3000
const isLatinLetter = ({ text }: Glyph) => (text.charCodeAt(0) | 0x20) >= 0x61 && (text.charCodeAt(0) | 0x20) <= 0x7a
const runsLeft = ({ text }: Glyph) => text.charCodeAt(0) >= 0x590 && RIGHT_TO_LEFT.test(text)

/** Joins glyphs into words. */
export function wordsOf(drawn: Glyph[]): Word[] {
  correctWidths(drawn)
  markVerticalText(drawn)
  const words: Word[] = []
  for (const glyphs of runsOf(withoutOverprint(drawn), continuesLine)) {
    if (!glyphs[0]?.run.upright) {
      addWord(words, glyphs, true)
      continue
    }
    const spacing = letterSpacing(glyphs)
    for (const word of runsOf(glyphs, (previous, glyph) => continuesWord(previous, glyph, spacing)))
      addWord(words, word)
  }
  return words
}

/** Hancom Office declares Latin characters as wide as Korean ones, which would hide the space after them. */
function correctWidths(glyphs: Glyph[]): void {
  const isSquare = (glyph: Glyph) => isAscii(glyph) && glyph.run.upright && widthOf(glyph) > 0.85 * glyph.run.style.size
  const overlapsNext = (glyph: Glyph, index: number) => {
    const next = glyphs[index + 1]
    return (
      next &&
      next.left > glyph.left &&
      next.left < glyph.right - 0.25 * widthOf(glyph) &&
      next.baseline === glyph.baseline
    )
  }
  const fonts = new Set(
    glyphs.filter((glyph, index) => isSquare(glyph) && overlapsNext(glyph, index)).map(({ run }) => run.style.font),
  )
  if (fonts.size === 0) return
  for (const glyph of glyphs) {
    if (!fonts.has(glyph.run.style.font) || !isSquare(glyph)) continue
    const share = USUAL_WIDTHS.find(([characters]) => characters.test(glyph.text))?.[1] ?? 1
    glyph.right = glyph.left + share * widthOf(glyph)
  }
}

/** Chinese, Japanese and Korean may run down the page, with each character upright. */
function markVerticalText(glyphs: Glyph[]): void {
  const isBelow = (above: Glyph, glyph: Glyph) => {
    const step = (centerY(glyph) - centerY(above)) / glyph.run.style.size
    return isWide(glyph) && step > 0.3 && step < 1.25 && overlapX(above, glyph) > 0
  }
  if (!glyphs.some(isWide)) return
  for (const column of runsOf(glyphs, isBelow).filter(({ length }) => length >= 4))
    for (const glyph of column) glyph.run = { ...glyph.run, upright: false }
}

function continuesLine(previous: Glyph, glyph: Glyph): boolean {
  const { upright, style } = glyph.run
  if (upright !== previous.run.upright) return false
  if (!upright) return gapBetween(previous, glyph) < 0.6 * style.size && isInLine(previous, glyph)
  return Math.abs(glyph.baseline - previous.baseline) < 0.15 * style.size && -overlapX(previous, glyph) < style.size
}

const gapBetween = (a: Glyph, b: Glyph) => -Math.min(overlapX(a, b), overlapY(a, b))
const isInLine = (a: Glyph, b: Glyph) => a.run === b.run || Math.max(overlapX(a, b), overlapY(a, b)) > 0

/** The gap that a line with spread letters has between all of them. It is no space. */
function letterSpacing(line: Glyph[]): number {
  const gaps: number[] = []
  let previous: Glyph | undefined
  for (const glyph of line) {
    if (previous && isLatinLetter(glyph) && !isSpace(previous)) gaps.push(glyph.left - previous.right)
    previous = glyph
  }
  // Most lines have no such gap, which shows without sorting.
  const touching = gaps.reduce((count, gap) => count + Number(gap <= 0), 0)
  const usual =
    gaps.length >= 4 && touching <= gaps.length >> 2 ? (Float64Array.from(gaps).sort()[gaps.length >> 2] ?? 0) : 0
  return usual > 0 && usual < 0.4 * (previous?.run.style.size ?? 0) ? usual : 0
}

function continuesWord(previous: Glyph, glyph: Glyph, spacing: number): boolean {
  if (isSpace(glyph)) return true
  const [a, b] = [previous.run.style, glyph.run.style]
  if (isSpace(previous) || a.bold !== b.bold || a.struck !== b.struck || Math.abs(a.size - b.size) > 0.1 * b.size)
    return false
  const isRightToLeft = runsLeft(glyph)
  if (isRightToLeft !== runsLeft(previous)) return false
  if (!isRightToLeft && glyph.right < previous.left) return false
  return -overlapX(previous, glyph) < SPACE_WIDTH * b.size + spacing
}

function addWord(words: Word[], glyphs: Glyph[], turned = false): void {
  const inked = glyphs.filter((glyph) => !isSpace(glyph))
  const [first] = inked
  if (!first) return
  if (!turned && runsLeft(first)) inked.sort((a, b) => centerX(b) - centerX(a))
  const { style } = first.run
  const box = boundsOf(inked)
  const baseline = turned ? centerY(box) : first.baseline
  words.push({
    left: box.left,
    right: box.right,
    top: turned ? box.top : baseline - ASCENT * style.size,
    bottom: turned ? box.bottom : baseline + DESCENT * style.size,
    text: turned ? turnedText(glyphs) : textOf(inked),
    baseline,
    style,
    order: words.length,
    spaceAfter: glyphs.at(-1)?.text === ' ',
    turned,
  })
}

function textOf(glyphs: Glyph[]): string {
  let text = ''
  for (const glyph of glyphs)
    text = glyph.text === '✓' && text.endsWith('☐') ? `${text.slice(0, -1)}☑` : text + glyph.text
  return text
}

const turnedText = (glyphs: Glyph[]) =>
  runsOf(glyphs, (previous, glyph) => gapBetween(previous, glyph) < SPACE_WIDTH * glyph.run.style.size)
    .map(textOf)
    .join(' ')
    .replace(/ +/g, ' ')
    .trim()
