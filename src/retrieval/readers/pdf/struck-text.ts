import { type Box, boundsOf, centerX, centerY, heightOf, widthOf } from './geometry.ts'
import { countUpTo } from './grouping.ts'
import type { Glyph } from './read-glyphs.ts'

/** A page with more is a drawing. */
const MAX_RULES = 2000
/** In points above the baseline. It bounds the search for the glyphs of a line. */
const MAX_RISE = 16

function crosses(rule: Box, glyph: Glyph): boolean {
  const { upright, style } = glyph.run
  const rise = (glyph.baseline - centerY(rule)) / style.size
  const isAlong = centerX(glyph) > rule.left && centerX(glyph) < rule.right
  return upright && isAlong && rise > 0.18 && rise < 0.45 && heightOf(rule) < 0.15 * style.size
}

/** The line of a table or a chart that happens to cross text does not start and end with it. */
function fits(rule: Box, glyphs: Glyph[]): boolean {
  const slack = 0.4 * (glyphs[0]?.run.style.size ?? 0)
  const inked = glyphs.reduce((sum, glyph) => sum + widthOf(glyph), 0)
  return glyphs.length > 1 && widthOf(rule) - widthOf(boundsOf(glyphs)) < slack && inked > 0.6 * widthOf(rule)
}

/** Marks the glyphs that a line strikes through, and returns the other lines. */
export function markStruckText(glyphs: Glyph[], rules: Box[]): Box[] {
  if (rules.length === 0 || rules.length > MAX_RULES) return rules
  const sorted = glyphs.toSorted((a, b) => a.baseline - b.baseline)
  const baselines = sorted.map(({ baseline }) => baseline)
  return rules.filter((rule) => {
    if (heightOf(rule) > widthOf(rule)) return true
    const near = sorted.slice(countUpTo(baselines, centerY(rule)), countUpTo(baselines, centerY(rule) + MAX_RISE))
    const crossed = near.filter((glyph) => crosses(rule, glyph))
    if (!fits(rule, crossed)) return true
    for (const glyph of crossed) glyph.run = { ...glyph.run, style: { ...glyph.run.style, struck: true } }
    return false
  })
}
