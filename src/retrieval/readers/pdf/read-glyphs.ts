import { type Box, type Matrix, multiply, transformBox, transformY } from './geometry.ts'
import type { Style } from './page-content.ts'
import type { Pdfium } from './pdfium.ts'
import { fillColor } from './read-graphics.ts'

/** What the glyphs of one text object share. */
export interface TextRun {
  style: Style
  upright: boolean
  /** Drawn with no ink, as is the text behind a scan. */
  invisible: boolean
}

export interface Glyph extends Box {
  text: string
  baseline: number
  run: TextRun
  /** The font has no Unicode value for it, so `text` is only its code in the font. */
  unmapped: boolean
}

const RENDER_MODE = { fillAndStroke: 2, invisible: 3 }
const FONT_FLAG = { italic: 1 << 6, forceBold: 1 << 18 }
const BOLD_NAME = /[Bb]old|BOLD|Black|Heavy|Demi(?!Light)|[-.]Bd|[-.]BI?$|CMBX|SFBX|-Medi\b|TBI?$|[a-z]E?B$/
const ITALIC_NAME = /italic|oblique|-(Bold)?It$|CMTI/i
/** PDFium's code for a hyphen at the end of a line. */
const LINE_END_HYPHEN = 2
const DIRECTION_SAMPLES = 60

/** For text that runs right, up, left and down in PDF's own coordinates. */
const UPRIGHT: Matrix[] = [
  [1, 0, 0, -1, 0, 0],
  [0, 1, 1, 0, 0, 0],
  [-1, 0, 0, 1, 0, 0],
  [0, -1, -1, 0, 0, 0],
]

/** The matrix that makes most of a page's text upright, whatever rotation the page declares. */
export function uprightMatrix({ api, out, float }: Pdfium, textPage: number): Matrix {
  const count = api.FPDFText_CountChars(textPage)
  const votes = [0, 0, 0, 0]
  for (let index = 0; index < count; index += Math.ceil(count / DIRECTION_SAMPLES)) {
    if (api.FPDFText_IsGenerated(textPage, index) || !api.FPDFText_GetMatrix(textPage, index, out)) continue
    const direction = Math.round(Math.atan2(float(1), float(0)) / (Math.PI / 2)) & 3
    votes[direction] = (votes[direction] ?? 0) + 1
  }
  return UPRIGHT[votes.indexOf(Math.max(...votes))] ?? [1, 0, 0, -1, 0, 0]
}

/** A page's glyphs, in the order in which they are drawn. */
export function readGlyphs(pdfium: Pdfium, textPage: number, toPage: Matrix): Glyph[] {
  const { api, out, float, double } = pdfium
  const fonts = new Map<number, ReturnType<typeof describeFont>>()

  function readRun(object: number, index: number): TextRun {
    const handle = api.FPDFTextObj_GetFont(object)
    const font = fonts.get(handle) ?? describeFont(pdfium, handle)
    fonts.set(handle, font)
    api.FPDFText_GetMatrix(textPage, index, out)
    const [a, b, c, d] = multiply(pdfium.matrix(), toPage)
    const scale = Math.abs(a * d - b * c) / (Math.hypot(a, b) || 1)
    const fontSize = api.FPDFText_GetFontSize(textPage, index)
    const mode = api.FPDFTextObj_GetTextRenderMode(object)
    const color = fillColor(pdfium, object)
    return {
      style: {
        font: font.name,
        size: Math.round(Math.abs(fontSize) * scale * 10) / 10,
        bold: font.bold || mode === RENDER_MODE.fillAndStroke,
        italic: font.italic,
        struck: false,
        color: color ?? 0,
      },
      upright: a * Math.sign(fontSize) > 10 * Math.abs(b),
      invisible: mode === RENDER_MODE.invisible || (color === undefined && mode === 0),
    }
  }

  const glyphs: Glyph[] = []
  const count = api.FPDFText_CountChars(textPage)
  let current: { object: number; run: TextRun } | undefined
  for (let index = 0; index < count; index++) {
    // Spaces and line breaks that PDFium guessed are left out: words and lines are found from positions.
    if (api.FPDFText_IsGenerated(textPage, index)) continue
    const object = api.FPDFText_GetTextObject(textPage, index)
    if (current?.object !== object) current = { object, run: readRun(object, index) }
    const code = api.FPDFText_GetUnicode(textPage, index)
    const isHyphen = code === LINE_END_HYPHEN && api.FPDFText_IsHyphen(textPage, index) === 1
    api.FPDFText_GetLooseCharBox(textPage, index, out)
    const { left, top, right, bottom } = transformBox(toPage, float(0), float(1), float(2), float(3))
    api.FPDFText_GetCharOrigin(textPage, index, out, out + 8)
    glyphs.push({
      left,
      top,
      right,
      bottom,
      text: isHyphen ? '-' : String.fromCodePoint(Math.min(code >>> 0, 0x10ffff)),
      baseline: transformY(toPage, double(0), double(1)),
      run: current.run,
      unmapped: api.FPDFText_HasUnicodeMapError(textPage, index) === 1,
    })
  }
  return glyphs
}

function describeFont({ api, text }: Pdfium, font: number) {
  const fullName = text((address, length) => api.FPDFFont_GetBaseFontName(font, address, length), 'utf8')
  const name = fullName.replace(/^[A-Z]{6}\+/, '')
  const flags = Math.max(api.FPDFFont_GetFlags(font), 0)
  return {
    name,
    bold: BOLD_NAME.test(name) || (flags & FONT_FLAG.forceBold) !== 0,
    italic: ITALIC_NAME.test(name) || (flags & FONT_FLAG.italic) !== 0,
  }
}
