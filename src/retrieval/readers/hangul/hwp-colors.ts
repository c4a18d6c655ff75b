import { type Appearance, colorAt, type Fill, isBlank, WHITE } from '../document/visibility.ts'
import { borderShade, type HangulStyles } from './hangul-document.ts'
import { controlIdOf, type HwpRecord, isInline, TAG } from './hwp-records.ts'

type FillOf = HangulStyles['fillOf']

/** Outline, shadow, emboss and engrave. */
const TEXT_EFFECTS = 0x7f00
const SOLID = 1
const NO_PATTERN = -1
/** From this way of wrapping on, a table lies behind the text or in front of it. */
const BEHIND_TEXT = 2

/** Records of older versions end early. */
export const idAt = (data: Buffer, at: number) => (at + 2 <= data.length ? data.readUInt16LE(at) : 0)
const shadeAt = (data: Buffer, at: number) => (data[at + 3] === 0xff ? 'transparent' : colorAt(data, at))

export function borderFillOf(data: Buffer): Fill {
  const type = idAt(data, 32)
  if (type === 0) return 'transparent'
  const isPlain = type === SOLID && data.length >= 48 && data.readInt32LE(44) === NO_PATTERN
  return isPlain ? shadeAt(data, 36) : 'unknown'
}

export const appearanceOf = (shape: Buffer, fillOf: FillOf): Appearance => ({
  color: shape.readUInt32LE(46) & TEXT_EFFECTS ? 'unknown' : colorAt(shape, 52),
  size: shape.readInt32LE(42) / 100,
  fills: [shadeAt(shape, 60), borderShade(fillOf(idAt(shape, 68)))],
})

/** The fill of a whole table. Its zones, which fill ranges of cells, are not worked out. */
export function tableFillOf(table: Buffer | undefined, fillOf: FillOf): Fill {
  if (!table) return 'unknown'
  const at = 18 + 2 * idAt(table, 4)
  return idAt(table, at + 2) > 0 ? 'unknown' : fillOf(idAt(table, at))
}

/** White, unless the page has a fill or a master page, or an object floats and so may be behind any text. */
export function pageColorOf(section: HwpRecord[], fillOf: FillOf): Fill {
  function mayColor(record: HwpRecord): boolean {
    const { tag, data, children } = record
    if (tag === TAG.PAGE_BORDER_FILL) return !isBlank(fillOf(idAt(data, 12)))
    const id = tag === TAG.CTRL_HEADER && data.length >= 8 ? controlIdOf(record) : ''
    const mayOverlap = id === 'gso' || (id === 'tbl' && ((data.readUInt32LE(4) >> 21) & 7) >= BEHIND_TEXT)
    const hasMasterPage = id === 'secd' && children.some((inner) => inner.tag === TAG.LIST_HEADER)
    return (mayOverlap && !isInline(record)) || hasMasterPage || children.some(mayColor)
  }
  return section.some(mayColor) ? 'unknown' : WHITE
}
