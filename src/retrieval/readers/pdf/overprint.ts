import { widthOf } from './geometry.ts'
import type { Glyph } from './read-glyphs.ts'

const MAX_REACH = 4
const MAX_COMPARED = 16

/** A hash of a character and of the cell that it is in. A cell is twice `MAX_REACH` wide and high. */
const hashOf = (text: string, x: number, y: number) => text.charCodeAt(0) * 7919 + (x >> 3) + (y >> 3) * 131

/** Text is drawn twice or more, slightly moved, to look bold or to cast a shadow. This keeps the first, as bold. */
export function withoutOverprint(glyphs: Glyph[]): Glyph[] {
  const kept: Glyph[] = []
  // A chained hash table of positions in `kept`, counted from 1. A map of lists took a tenth of a page's time.
  const heads = new Int32Array(2 ** (33 - Math.clz32(glyphs.length)))
  const chain = new Int32Array(glyphs.length + 1)
  const mask = heads.length - 1

  function originalAt(x: number, y: number, glyph: Glyph, reach: number): Glyph | undefined {
    let position = heads[hashOf(glyph.text, x, y) & mask] ?? 0
    for (let compared = 0; position > 0 && compared < MAX_COMPARED; compared++) {
      const other = kept[position - 1]
      if (other && isCopy(glyph, other, reach)) return other
      position = chain[position] ?? 0
    }
    return undefined
  }

  for (const glyph of glyphs) {
    const { left, top, text } = glyph
    if (text === ' ') {
      kept.push(glyph)
      continue
    }
    const reach = Math.min(0.12 * glyph.run.style.size, 0.4 * widthOf(glyph), MAX_REACH)
    const original =
      originalAt(left - reach, top - reach, glyph, reach) ??
      originalAt(left + reach, top + reach, glyph, reach) ??
      originalAt(left + reach, top - reach, glyph, reach) ??
      originalAt(left - reach, top + reach, glyph, reach)
    if (original) {
      original.run.style.bold = true
      continue
    }
    const slot = hashOf(text, left, top) & mask
    chain[kept.push(glyph)] = heads[slot] ?? 0
    heads[slot] = kept.length
  }
  return kept
}

/** Both letters of a ligature have one box, and belong to one run. */
const isCopy = (glyph: Glyph, other: Glyph, reach: number) =>
  other.run !== glyph.run &&
  other.text === glyph.text &&
  Math.abs(other.left - glyph.left) <= reach &&
  Math.abs(other.top - glyph.top) <= reach
