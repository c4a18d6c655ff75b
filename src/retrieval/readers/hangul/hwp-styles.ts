import type { ListLevel } from '../document/numbering.ts'
import type { RunStyle } from '../document/paragraph.ts'
import { fillLookup, type HangulStyles } from './hangul-document.ts'
import { appearanceOf, borderFillOf, idAt } from './hwp-colors.ts'
import { type HwpRecord, stringAt, TAG } from './hwp-records.ts'
import { createParagraphStyles, type Head, listLevelOf } from './paragraph-styles.ts'

const HEAD_TYPES = ['NONE', 'OUTLINE', 'NUMBER', 'BULLET']
const LEVELS = 7
/** Shapes from this code on are 3D effects. Hangul writes one of them for text that has no line through it. */
const FIRST_3D_LINE = 13

const bits = (value: number, first: number, count: number) => (value >>> first) & ((1 << count) - 1)

function runStyleOf(data: Buffer): RunStyle {
  const flags = data.readUInt32LE(46)
  return {
    script: bits(flags, 15, 1) ? 'sup' : bits(flags, 16, 1) ? 'sub' : undefined,
    struck: bits(flags, 18, 3) > 0 && bits(flags, 26, 4) < FIRST_3D_LINE,
  }
}

function headOf(data: Buffer): Head {
  const flags = data.readUInt32LE()
  return { type: HEAD_TYPES[bits(flags, 23, 2)] ?? 'NONE', level: bits(flags, 25, 3), id: data.readUInt16LE(30) }
}

function levelsOf(data: Buffer): ListLevel[] {
  let at = 0
  const levels = Array.from({ length: LEVELS }, () => {
    const level = { format: bits(data.readUInt32LE(at), 5, 4), template: stringAt(data, at + 12) }
    at += 14 + 2 * level.template.length
    return level
  })
  // Older versions have one start, for the first level. Newer ones add one for each.
  const hasStarts = data.length >= at + 2 + 4 * LEVELS
  const startOf = (level: number) =>
    hasStarts ? data.readUInt32LE(at + 2 + 4 * level) : level ? 1 : data.readUInt16LE(at)
  return levels.map(({ template, format }, level) => listLevelOf(template, format, startOf(level), level))
}

/** The styles in an HWP file's `DocInfo`. Shapes count from 0, and numberings and border fills from 1. */
export function readHwpStyles(docInfo: HwpRecord[]): HangulStyles {
  const records = docInfo.flatMap((record) => [record, ...record.children])
  const dataOf = (tag: number) => records.filter((record) => record.tag === tag).map(({ data }) => data)
  const heads = new Map(dataOf(TAG.PARA_SHAPE).map(headOf).entries())
  const numberings = new Map(dataOf(TAG.NUMBERING).map((data, at) => [at + 1, levelsOf(data)]))
  const fillOf = fillLookup(new Map(dataOf(TAG.BORDER_FILL).map((data, at) => [at + 1, borderFillOf(data)])))
  return {
    fillOf,
    paragraphFills: new Map(dataOf(TAG.PARA_SHAPE).map((data, at) => [at, fillOf(idAt(data, 32))])),
    runStyles: new Map(
      dataOf(TAG.CHAR_SHAPE).map((data, at) => [at, { ...runStyleOf(data), appearance: appearanceOf(data, fillOf) }]),
    ),
    paragraphStyles: createParagraphStyles(heads, numberings),
  }
}
