import { resolveCharacters } from './characters.ts'
import { areaOf, type Box, hasCenterOf, overlapX, overlapY, transformBox, widthOf } from './geometry.ts'
import type { PageContent, Word } from './page-content.ts'
import type { Pdfium } from './pdfium.ts'
import { readFields } from './read-fields.ts'
import { readGlyphs, uprightMatrix } from './read-glyphs.ts'
import { readGraphics } from './read-graphics.ts'
import { markStruckText } from './struck-text.ts'
import { markUnknownText } from './unknown-text.ts'
import { visibilityOn } from './visible-text.ts'
import { wordsOf } from './words.ts'

/** Why some or all of a page's text cannot be taken from the file. */
export type UnreadCause = 'scanned' | 'pictured' | 'unmapped' | 'characters' | 'pictures' | 'damaged'

export interface ReadPage extends PageContent {
  unread?: UnreadCause | undefined
  /** It is a scan that came with its text. */
  ocr?: boolean
  hasHiddenText: boolean
}

/** A scan may have this much real text stamped on it: a page number, a date, the scanner's name. */
const MAX_STAMP_LENGTH = 200
/** Below this many characters, even a small image or drawing is all that the page has to say. */
const MIN_TEXT_LENGTH = 20
/** About a line of letters that are drawn as shapes. */
const MIN_OUTLINE_SEGMENTS = 1000
/** With more of its characters unknown, OCR reads a page better than its fonts tell. */
const MAX_UNKNOWN_SHARE = 0.05
/** Pictures that cover more of a page may well hold text. */
const MAX_DECORATION = 0.2
/** More dots are the points of a chart. */
const MAX_BULLETS = 200

export function readPage(pdfium: Pdfium, page: number, form: number): ReadPage {
  const { api, out, float } = pdfium
  const textPage = api.FPDFText_LoadPage(page)
  const toPage = uprightMatrix(pdfium, textPage)
  const drawn = readGlyphs(pdfium, textPage, toPage)
  api.FPDFText_ClosePage(textPage)
  api.FPDF_GetPageBoundingBox(page, out)
  const box = transformBox(toPage, float(0), float(1), float(2), float(3))
  const graphics = readGraphics(pdfium, page, toPage)

  const covered = graphics.images.reduce((sum, image) => sum + sharedArea(image, box), 0) / areaOf(box)
  const onPage = drawn.filter((glyph) => hasCenterOf(box, glyph))
  const visible = onPage.filter(visibilityOn(graphics))
  // A searchable scan has its text behind the image. Other text that nobody can see is dropped.
  const ocr = covered > 0.5 && visible.length < MAX_STAMP_LENGTH && onPage.length > visible.length + MIN_TEXT_LENGTH
  const glyphs = ocr ? onPage : visible
  const hasHiddenText = glyphs.length < drawn.length && countLetters(drawn) > countLetters(glyphs)
  resolveCharacters(glyphs)
  const rules = markStruckText(glyphs, graphics.rules)
  const { words: printed, share: unknown } = markUnknownText(wordsOf(glyphs))
  const words = [...printed, ...bulletsOf(graphics.dots, printed), ...readFields(pdfium, page, form, toPage, printed)]

  const length = words.reduce((sum, { text }) => sum + text.length, 0)
  const isPicture = covered > 0.1 || graphics.outlineSegments > MIN_OUTLINE_SEGMENTS
  let unread: UnreadCause | undefined
  if (unknown > MAX_UNKNOWN_SHARE) unread = 'unmapped'
  else if (!ocr && length < MAX_STAMP_LENGTH && covered > 0.6) unread = 'scanned'
  else if (length < MIN_TEXT_LENGTH && isPicture) unread = 'pictured'
  else if (unknown > 0) unread = 'characters'
  else if (!ocr && covered > MAX_DECORATION) unread = 'pictures'
  return { box, words, rules, fills: graphics.fills, unread, ocr, hasHiddenText }
}

const countLetters = (glyphs: { text: string }[]) => glyphs.filter(({ text }) => /[\p{L}\d]/u.test(text)).length

/** Browsers draw a list's bullets as shapes. */
function bulletsOf(dots: Box[], words: Word[]): Word[] {
  const bullets = new Map<Word, Word>()
  for (const dot of dots.length > MAX_BULLETS ? [] : dots) {
    const [next, other] = words.filter(
      (word) =>
        overlapY(word, dot) > 1.5 &&
        word.left < dot.right + 1.2 * word.style.size &&
        word.right > dot.left - word.style.size,
    )
    if (
      !next ||
      next.left < dot.right + 2 ||
      (other && other.left < next.left) ||
      widthOf(dot) > 0.45 * next.style.size
    )
      continue
    bullets.set(next, { ...next, text: '•', left: dot.left, right: dot.right, order: next.order - 0.5 })
  }
  return [...bullets.values()]
}

const sharedArea = (a: Box, b: Box) => Math.max(overlapX(a, b), 0) * Math.max(overlapY(a, b), 0)
