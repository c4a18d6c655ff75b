import { hasCenterOf, heightOf, widthOf } from './geometry.ts'
import { WHITE } from './page-content.ts'
import type { Glyph } from './read-glyphs.ts'
import type { Graphics } from './read-graphics.ts'

const MAX_BACKGROUNDS = 2000
/** In points. Some fonts declare a wrong size, so the glyph's own box must be as small. */
const MIN_LEGIBLE_SIZE = 1

const isTiny = (glyph: Glyph) =>
  glyph.run.style.size <= MIN_LEGIBLE_SIZE && Math.max(widthOf(glyph), heightOf(glyph)) < 2 * MIN_LEGIBLE_SIZE

/** Tells whether someone who looks at the page can see a glyph. */
export function visibilityOn({ backgrounds, bars, fills }: Graphics): (glyph: Glyph) => boolean {
  const isPlain = backgrounds.length + fills.length <= MAX_BACKGROUNDS
  const barColors = new Set(bars.map(({ color }) => color))

  /** As where a name is blacked out. With any other shape there, the glyph may show against that. */
  const isOnOwnColor = (glyph: Glyph, color: number) =>
    bars.some((bar) => bar.color === color && hasCenterOf(bar, glyph)) &&
    backgrounds.filter((background) => hasCenterOf(background, glyph)).length === 1 &&
    fills.findLast((fill) => hasCenterOf(fill, glyph))?.color === color

  return (glyph) => {
    const { color } = glyph.run.style
    if (glyph.run.invisible || isTiny(glyph)) return false
    if (!isPlain) return true
    if (color === WHITE) return backgrounds.some((background) => hasCenterOf(background, glyph))
    return !barColors.has(color) || !isOnOwnColor(glyph, color)
  }
}
