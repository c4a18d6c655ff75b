// The shapes of DOC and PPT files, after Microsoft's specification [MS-ODRAW].
import { colorAt, type Fill, WHITE } from '../document/visibility.ts'
import { type PptRecord, recordsOf } from './ppt-records.ts'

const RECORD = { Shape: 0xf004, ShapeType: 0xf00a, Options: 0xf00b, MoreOptions: 0xf122 }
const OPTION = { picture: 0x104, fillType: 0x180, fillColor: 0x181, fillFlags: 0x1bf, table: 0x39f, flags: 0x3bf }
const [GROUP, BACKGROUND] = [0x1, 0x400]
const [FILLED, HIDDEN] = [0x10, 0x2]
const SCHEME_COLOR = 8
const OPTION_BYTES = 6

export const shapesIn = (parent: PptRecord | undefined) => recordsOf(parent, RECORD.Shape)

function optionOf(shape: PptRecord | undefined, id: number): Buffer | undefined {
  for (const { type, instance, data } of shape?.children ?? []) {
    if (type !== RECORD.Options && type !== RECORD.MoreOptions) continue
    for (let at = 0; at < instance * OPTION_BYTES && at + OPTION_BYTES <= data.length; at += OPTION_BYTES)
      if ((data.readUInt16LE(at) & 0x3fff) === id) return data.subarray(at + 2, at + OPTION_BYTES)
  }
  return undefined
}

/** A flag counts only if the same bit of the upper half is set. */
function flagOf(shape: PptRecord, id: number, bit: number): boolean | undefined {
  const flags = optionOf(shape, id)
  return flags && flags.readUInt16LE(2) & bit ? (flags.readUInt16LE() & bit) > 0 : undefined
}

const isOfKind = (shape: PptRecord, bit: number) =>
  recordsOf(shape, RECORD.ShapeType).some(({ data }) => data.length >= 8 && data.readUInt32LE(4) & bit)

export const isBackground = (shape: PptRecord) => isOfKind(shape, BACKGROUND)
export const isHidden = (shape: PptRecord) => flagOf(shape, OPTION.flags, HIDDEN) === true
/** Of a group's first shape. */
export const isTable = (shape: PptRecord | undefined) => optionOf(shape, OPTION.table) !== undefined

/** `scheme` holds the slide's colours, four bytes each. */
export function shapeFillOf(shape: PptRecord, scheme?: Buffer): Fill {
  if (optionOf(shape, OPTION.picture)) return 'unknown'
  if (isOfKind(shape, GROUP) || flagOf(shape, OPTION.fillFlags, FILLED) === false) return 'transparent'
  if (optionOf(shape, OPTION.fillType)?.readUInt32LE()) return 'unknown'
  const color = optionOf(shape, OPTION.fillColor)
  if (!color) return WHITE
  if (color[3] === SCHEME_COLOR) return colorAt(scheme, 4 * color.readUInt8())
  return color[3] === 0 ? colorAt(color) : 'unknown'
}
