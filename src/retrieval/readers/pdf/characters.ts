import { groupBy, shareOf } from './grouping.ts'
import { UNKNOWN } from './page-content.ts'
import type { Glyph } from './read-glyphs.ts'

/** Word gives the Symbol font's characters as private-use codes, 0xF000 above their own. These start at 0x41 and 0x61. */
const GREEK = { upper: 'ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ', lower: 'αβχδεφγηιϕκλμνοπθρστυϖωξψζ' }
/** And these at 0xA3. */
const SIGNS = '≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…'
/** Windows draws a check box in layers, of which these are the frame and the tick. */
const MARLETT: Record<number, string> = { 97: '✓', 98: '✓', 99: '☐' }
const WINGDINGS: Record<number, string> = {
  32: ' ',
  168: '☐',
  111: '☐',
  251: '✗',
  252: '✓',
  253: '☒',
  254: '☑',
  224: '→',
}

function symbolOf(code: number): string {
  const letter = GREEK.upper[code - 0x41] ?? GREEK.lower[code - 0x61]
  return letter ?? SIGNS[code - 0xa3] ?? (code >= 0x20 && code < 0x40 ? String.fromCharCode(code) : UNKNOWN)
}

/**
 * Old TeX fonts have no Unicode map, but number their letters as ASCII does. Under any other numbering the commonest
 * letters of Latin scripts would be rare.
 */
const readsAsLatin = (glyphs: Glyph[]) =>
  glyphs.length >= 20 && shareOf(glyphs, ({ text }) => 'etaoinsr'.includes(text)) > 0.4

/** Gives each glyph the text that it shows, or `UNKNOWN` where its font does not tell. */
export function resolveCharacters(glyphs: Glyph[]): void {
  const unmapped = glyphs.filter((glyph) => glyph.unmapped)
  for (const ofFont of groupBy(unmapped, ({ run }) => run.style.font).values()) {
    const isLatin = readsAsLatin(ofFont)
    for (const glyph of ofFont) if (!isLatin || !/[ -~]/.test(glyph.text)) glyph.text = UNKNOWN
  }
  for (const glyph of glyphs) {
    const code = glyph.text.codePointAt(0) ?? 0
    const { font } = glyph.run.style
    if (font === 'Marlett') glyph.text = MARLETT[code & 0xff] ?? ' '
    else if (font.startsWith('Wingdings') && (code < 0x100 || code >> 8 === 0xf0))
      glyph.text = WINGDINGS[code & 0xff] ?? '•'
    else if (code < 0x20 || code >= 0x7f) glyph.text = resolve(glyph.text, code, font)
  }
}

function resolve(text: string, code: number, font: string): string {
  if (code >= 0xac00 && code <= 0xd7a3) return text
  if (/\s/.test(text)) return ' '
  if (text === '\xad') return '-'
  if (code >> 8 === 0xf0 && /symbol/i.test(font)) return symbolOf(code & 0xff)
  if (/[\p{Co}\p{Cc}]/u.test(text)) return UNKNOWN
  // Ligatures, the joined forms of Arabic letters, and radicals that stand for Chinese characters.
  return /[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]/.test(text) ? text.normalize('NFKC') : text
}
