import { type Appearance, colorAt, type Fill, isBlank, WHITE } from '../document/visibility.ts'
import { type DocFile, type Properties, TABLE } from './doc-file.ts'
import { isBackground, shapeFillOf, shapesIn } from './office-art.ts'
import { recordAt } from './ppt-records.ts'

/** Word writes a colour or a shading twice: in full, and by its number in the palette of Word 97. */
const SPRM = {
  color: 0x6870,
  paletteColor: 0x2a42,
  size: 0x4a43,
  highlight: 0x2a0c,
  runShading: 0xca71,
  runPaletteShading: 0x4866,
  paragraphShading: 0xc64d,
  paragraphPaletteShading: 0x442d,
  tableStyle: 0x563a,
  cellPaletteShadings: 0xd609,
}
/** Outline, shadow, imprint and emboss. */
const TEXT_EFFECTS = [0x0838, 0x0839, 0x0854, 0x0858]
const CELL_SHADINGS = [0xd612, 0xd616, 0xd60c, 0xd670, 0xd671, 0xd672, 0xd660]
/** These shade ranges of cells, or keep the row's properties elsewhere. */
const OTHER_ROW_PROPERTIES = [0xd62d, 0xd62e, 0x7627, 0x7628, 0x646b]
const PLAIN_TABLE_STYLES = new Set([105, 154])
const PALETTE: Record<number, Fill> = { 0: 'transparent', 1: 0, 7: 0xff_ff00, 8: WHITE }
const SHADING_BYTES = 10
const [AUTOMATIC, NO_SHADING] = [0xff, 0xffff]

const nearestIn = (sets: (Properties | undefined)[]) => (code: number) => sets.find((set) => set?.has(code))?.get(code)

const paletteColor = (number = 0) => PALETTE[number] ?? 'unknown'

function shadingAt(data: Buffer, at: number): Fill {
  if (at + SHADING_BYTES > data.length) return 'unknown'
  const pattern = data.readUInt16LE(at + 8)
  if (pattern === NO_SHADING || (pattern === 0 && data[at + 7] === AUTOMATIC)) return 'transparent'
  return pattern === 0 ? colorAt(data, at + 4) : 'unknown'
}

function paletteShading(bits: number): Fill {
  if (bits === NO_SHADING) return 'transparent'
  return bits >> 10 === 0 ? paletteColor((bits >> 5) & 0x1f) : 'unknown'
}

const shadingOf = (full: Buffer | undefined, short: Buffer | undefined) =>
  full ? shadingAt(full, 1) : paletteShading(short?.readUInt16LE() ?? 0)

/** `sets` has the run's own properties first, and then those of its styles. */
export function appearanceOf(sets: (Properties | undefined)[]): Appearance {
  const nearest = nearestIn(sets)
  const colored = sets.find((set) => set?.has(SPRM.color) || set?.has(SPRM.paletteColor))
  const full = colored?.get(SPRM.color)
  const color = full ? colorAt(full) : paletteColor(colored?.get(SPRM.paletteColor)?.[0])
  const isAutomatic = full?.[3] === AUTOMATIC || color === 'transparent'
  return {
    color: isAutomatic || TEXT_EFFECTS.some((code) => nearest(code)?.[0]) ? 'unknown' : color,
    size: (nearest(SPRM.size)?.readUInt16LE() ?? 0) / 2,
    fills: [
      paletteColor(nearest(SPRM.highlight)?.[0]),
      shadingOf(nearest(SPRM.runShading), nearest(SPRM.runPaletteShading)),
    ],
  }
}

export function paragraphFillOf(sets: (Properties | undefined)[]): Fill {
  const nearest = nearestIn(sets)
  return shadingOf(nearest(SPRM.paragraphShading), nearest(SPRM.paragraphPaletteShading))
}

const entriesOf = (list: Buffer | undefined, size: number, read: (list: Buffer, at: number) => Fill) =>
  list ? Array.from({ length: Math.floor((list.length - 1) / size) }, (_, at) => read(list, 1 + at * size)) : []

/** The fills of all cells of a row. `builtInOf` gives the number of the built-in style that a property names. */
export function rowFillsOf(row: Properties, builtInOf: (code: number) => number | undefined): Fill[] {
  const isStyled = row.has(SPRM.tableStyle) && !PLAIN_TABLE_STYLES.has(builtInOf(SPRM.tableStyle) ?? 0)
  if (isStyled || OTHER_ROW_PROPERTIES.some((code) => row.has(code))) return ['unknown']
  return [
    ...CELL_SHADINGS.flatMap((code) => entriesOf(row.get(code), SHADING_BYTES, shadingAt)),
    ...entriesOf(row.get(SPRM.cellPaletteShadings), 2, (list, at) => paletteShading(list.readUInt16LE(at))),
  ]
}

/** White, unless the page has a colour, or a drawing floats somewhere and so may be behind any text. */
export function pageColorOf(file: DocFile): Fill {
  if (file.text.includes('\x08')) return 'unknown'
  const drawings = file.table(TABLE.drawings)
  try {
    // The settings of all drawings come first. Then each drawing follows a byte that names its story.
    for (let at = 0; at < drawings.length; ) {
      const record = recordAt(drawings, at)
      const fills = shapesIn(record)
        .filter(isBackground)
        .map((shape) => shapeFillOf(shape))
      if (!fills.every(isBlank)) return 'unknown'
      at += record.data.length + 9
    }
    return WHITE
  } catch {
    // The text does not depend on the drawings.
    return 'unknown'
  }
}
