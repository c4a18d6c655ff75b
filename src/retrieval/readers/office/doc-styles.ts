import { createListCounters, type ListLevel } from '../document/numbering.ts'
import type { ParagraphStyle } from '../document/paragraph.ts'
import { appearanceOf, paragraphFillOf, rowFillsOf } from './doc-colors.ts'
import { type DocFile, type Properties, propertiesOf, SPRM, TABLE } from './doc-file.ts'

interface Style {
  /** The number of a built-in style: 1 to 9 are the headings. */
  builtIn: number
  base: number
  properties: Properties
}

const FORMATS: Record<number, string> = {
  1: 'upperRoman',
  2: 'lowerRoman',
  3: 'upperLetter',
  4: 'lowerLetter',
  5: 'ordinal',
  18: 'decimalEnclosedCircle',
  22: 'decimalZero',
  23: 'bullet',
  24: 'ganada',
  25: 'chosung',
  41: 'koreanDigital',
  42: 'koreanCounting',
  43: 'koreanLegal',
  44: 'koreanDigital2',
  255: 'none',
}
const LEVELS = 9
const TITLE_STYLE = 62
const MAX_STYLE_DEPTH = 20
const [PARAGRAPH_STYLE, CHARACTER_STYLE] = [1, 2]
/** A switch is 0 or 1, or else says "as the style" or "against the style". */
const [AS_STYLE, AGAINST_STYLE] = [0x80, 0x81]

function styleOf(data: Buffer, headBytes: number): Style {
  const kind = data.readUInt16LE(2) & 0xf
  let at = headBytes + 4 + 2 * data.readUInt16LE(headBytes)
  const next = (skip: number) => {
    const size = at + 2 <= data.length ? data.readUInt16LE(at) : 0
    const properties = propertiesOf(data.subarray(at + 2 + skip, at + 2 + size))
    at += 2 + size + (size % 2)
    return [...properties]
  }
  const own = kind === PARAGRAPH_STYLE ? [...next(2), ...next(0)] : kind === CHARACTER_STYLE ? next(0) : []
  return { builtIn: data.readUInt16LE() & 0xfff, base: data.readUInt16LE(2) >> 4, properties: new Map(own) }
}

function readStyles(sheet: Buffer): (Style | undefined)[] {
  let at = 2 + sheet.readUInt16LE()
  return Array.from({ length: sheet.readUInt16LE(2) }, () => {
    const data = sheet.subarray(at + 2, at + 2 + sheet.readUInt16LE(at))
    at += 2 + data.length
    return data.length > 0 ? styleOf(data, sheet.readUInt16LE(4)) : undefined
  })
}

/** In a level's text, the characters 0 to 8 stand for the numbers of the levels. */
function levelAt(data: Buffer, at: number): { level: ListLevel; end: number } {
  const textAt = at + 30 + data.readUInt8(at + 24) + data.readUInt8(at + 25)
  const end = textAt + 2 * data.readUInt16LE(textAt - 2)
  const template = [...data.toString('utf16le', textAt, end)]
    .map((one) => (one < '\t' ? `%${one.charCodeAt(0) + 1}` : one))
    .join('')
  const [format = 'decimal', flags] = [FORMATS[data.readUInt8(at + 4)], data.readUInt8(at + 5)]
  return {
    level: { format, template, start: data.readInt32LE(at), legal: (flags & 4) > 0, continuous: (flags & 8) > 0 },
    end,
  }
}

function readDefinitions(data: Buffer): Map<number, ListLevel[]> {
  const count = data.length > 0 ? data.readUInt16LE() : 0
  let at = 2 + 28 * count
  const nextLevel = () => {
    const { level, end } = levelAt(data, at)
    at = end
    return level
  }
  const levelsOf = (head: number) => Array.from({ length: data.readUInt8(head + 26) & 1 ? 1 : LEVELS }, nextLevel)
  return new Map(
    Array.from({ length: count }, (_, list) => [data.readUInt32LE(2 + 28 * list), levelsOf(2 + 28 * list)]),
  )
}

/** Each use of a list definition, with the levels that it changes or starts again. */
function readLists(file: DocFile) {
  const definitions = readDefinitions(file.table(TABLE.lists, true))
  const data = file.table(TABLE.listUses)
  const count = data.length > 0 ? Math.min(data.readUInt32LE(), data.length) : 0
  let at = 4 + 16 * count
  return Array.from({ length: count }, (_, use) => {
    const id = data.readUInt32LE(4 + 16 * use)
    const list = { id, levels: [...(definitions.get(id) ?? [])], restarts: new Map<number, number>() }
    at += 4
    for (let left = data.readUInt8(16 + 16 * use); left > 0; left--) {
      const flags = data.readUInt8(at + 4)
      const { level, end } = flags & 0x20 ? levelAt(data, at + 8) : { level: undefined, end: at + 8 }
      if (level) list.levels[flags & 0xf] = level
      if (flags & 0x10) list.restarts.set(flags & 0xf, level?.start ?? data.readInt32LE(at))
      at = end
    }
    return list
  })
}

/** Resolves the file's styles and lists. It counts list items, so paragraphs must come in order. */
export function createDocStyles(file: DocFile) {
  const styles = readStyles(file.table(TABLE.styles))
  const lists = readLists(file)
  const counterOf = createListCounters()

  const styleIn = (properties: Properties | undefined, code: number) =>
    styles[properties?.get(code)?.readUInt16LE() ?? -1]
  function chainOf(first: Style | undefined): Properties[] {
    const chain: Properties[] = []
    for (let style = first; style && chain.length < MAX_STYLE_DEPTH; style = styles[style.base])
      chain.push(style.properties)
    return chain
  }
  const operandsOf = (sets: (Properties | undefined)[], code: number) => sets.flatMap((set) => set?.get(code) ?? [])

  return {
    paragraph(properties: Properties | undefined): ParagraphStyle {
      const style = styleIn(properties, SPRM.paragraphStyle)
      const nearest = (code: number) => operandsOf([properties, ...chainOf(style)], code)[0]
      const { builtIn = 0 } = style ?? {}
      const level =
        builtIn === TITLE_STYLE
          ? 1
          : builtIn > 0 && builtIn <= LEVELS
            ? builtIn
            : (nearest(SPRM.outlineLevel)?.[0] ?? LEVELS) + 1
      const headingLevel = level <= LEVELS ? level : undefined
      const list = lists[(nearest(SPRM.list)?.readInt16LE() ?? 0) - 1]
      if (!list) return { headingLevel }
      const indent = nearest(SPRM.listLevel)?.[0] ?? 0
      const start = list.restarts.get(indent)
      if (start !== undefined && list.restarts.delete(indent)) counterOf(list.id).restart(indent, start)
      return { headingLevel, indent, label: counterOf(list.id).next(list.levels, indent) }
    },

    paragraphFill: (properties: Properties | undefined) =>
      paragraphFillOf([properties, ...chainOf(styleIn(properties, SPRM.paragraphStyle))]),

    rowFills: (row: Properties) => rowFillsOf(row, (code) => styleIn(row, code)?.builtIn),

    run(properties: Properties | undefined, paragraph: Properties | undefined) {
      const sets = [
        properties,
        ...chainOf(styleIn(properties, SPRM.characterStyle)),
        ...chainOf(styleIn(paragraph, SPRM.paragraphStyle)),
      ]
      const isOn = (code: number) =>
        operandsOf(sets, code).reduceRight(
          (on, [value]) => (value === AS_STYLE ? on : value === AGAINST_STYLE ? !on : value === 1),
          false,
        )
      const script = ([undefined, 'sup', 'sub'] as const)[operandsOf(sets, SPRM.script)[0]?.[0] ?? 0]
      const appearance = appearanceOf(sets)
      return { appearance, hidden: isOn(SPRM.hidden), deleted: isOn(SPRM.deleted), struck: isOn(SPRM.struck), script }
    },
  }
}
