import { openCompoundFile } from '../containers/compound-file.ts'
import { createUnpackLimit } from '../containers/unpack-limit.ts'
import { createUnread, type Unread } from '../document/unread.ts'
import type { FileReader } from '../file-reader.ts'
import { hasPassword } from '../read-errors.ts'
import { builtInFormat, formatCell } from './format-cell.ts'
import { createSheet, type Sheet, type SheetBuilder } from './sheet.ts'
import { sheetSections } from './sheet-sections.ts'
import { recordsAt, shortNumber, stringsOf, type XlsRecord } from './xls-records.ts'

/** The record types, by their names in Microsoft's specification [MS-XLS]. */
const RECORD = {
  Formula: 0x06,
  Note: 0x1c,
  Date1904: 0x22,
  FilePass: 0x2f,
  Obj: 0x5d,
  ColInfo: 0x7d,
  BoundSheet8: 0x85,
  MulRk: 0xbd,
  XF: 0xe0,
  MergeCells: 0xe5,
  SST: 0xfc,
  LabelSst: 0xfd,
  Number: 0x203,
  Label: 0x204,
  BoolErr: 0x205,
  String: 0x207,
  Row: 0x208,
  RK: 0x27e,
  Format: 0x41e,
}
const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
}
const OBJECTS: Record<number, string> = { 5: 'chart', 6: 'text frame', 8: 'picture' }
const HIDDEN_ROW = 0x20

type Workbook = ReturnType<typeof readWorkbook>

function readWorkbook(stream: Buffer) {
  const patterns = new Map<number, string>()
  const formatIds: number[] = []
  const strings: string[] = []
  const sheets: { name: string; start: number; hidden: boolean }[] = []
  let from1904 = false
  for (const record of recordsAt(stream, 0)) {
    const { type, data } = record
    if (type === RECORD.FilePass) throw hasPassword()
    if (type === RECORD.Date1904) from1904 = data[0] === 1
    if (type === RECORD.Format) patterns.set(data.readUInt16LE(), stringsOf(record, 2)())
    if (type === RECORD.XF) formatIds.push(data.readUInt16LE(2))
    if (type === RECORD.BoundSheet8) {
      sheets.push({ name: stringsOf(record, 6)(1), start: data.readUInt32LE(), hidden: (data.readUInt8(4) & 3) > 0 })
    }
    if (type !== RECORD.SST) continue
    const next = stringsOf(record, 8)
    for (let left = data.readUInt32LE(4); left > 0; left--) strings.push(next())
  }
  const formats = formatIds.map((id) => patterns.get(id) ?? builtInFormat(id))
  return { strings, sheets, formats, from1904 }
}

const booleanOrError = (value: number, isError: boolean) =>
  isError ? (ERRORS[value] ?? '#N/A') : value ? 'TRUE' : 'FALSE'

/** Undefined for a record that is no cell, and for a formula whose text is in the next record. */
function cellValue(record: XlsRecord, { strings }: Workbook): string | number | undefined {
  const { type, data } = record
  if (type === RECORD.LabelSst) return strings[data.readUInt32LE(6)]
  if (type === RECORD.Label) return stringsOf(record, 6)()
  if (type === RECORD.RK) return shortNumber(data, 6)
  if (type === RECORD.BoolErr) return booleanOrError(data.readUInt8(6), data[7] === 1)
  if (type !== RECORD.Number && type !== RECORD.Formula) return undefined
  if (data.readUInt16LE(12) !== 0xffff) return data.readDoubleLE(6)
  return data[6] === 1 || data[6] === 2 ? booleanOrError(data.readUInt8(8), data[6] === 2) : undefined
}

function readLayout({ type, data }: XlsRecord, sheet: SheetBuilder, unread: Unread): void {
  const word = (at: number) => data.readUInt16LE(at)
  if (type === RECORD.Row && word(12) & HIDDEN_ROW) sheet.hideRow(word(0) + 1)
  if (type === RECORD.ColInfo && word(8) & 1) sheet.hideColumns(word(0), word(2))
  if (type === RECORD.Note) unread.count('comment')
  const object = type === RECORD.Obj && OBJECTS[word(4)]
  if (object) unread.count(object)
  if (type !== RECORD.MergeCells) return
  for (let at = 2; at + 8 <= data.length; at += 8) {
    sheet.merge({ top: word(at) + 1, bottom: word(at + 2) + 1, left: word(at + 4), right: word(at + 6) })
  }
}

function readSheet(records: Iterable<XlsRecord>, name: string, workbook: Workbook, unread: Unread): Sheet {
  const sheet = createSheet(name, unread)
  /** A cell's record starts with its row, column and style. `nth` counts the cells of a record that has several. */
  const put = (data: Buffer, value: string | number, nth = 0) => {
    const text = formatCell(value, workbook.formats[data.readUInt16LE(4 + 6 * nth)], workbook.from1904)
    sheet.put(data.readUInt16LE() + 1, data.readUInt16LE(2) + nth, text)
  }
  let formula: Buffer | undefined
  for (const record of records) {
    const { type, data } = record
    const value = cellValue(record, workbook)
    if (value !== undefined) put(data, value)
    else if (type === RECORD.Formula) formula = data
    else if (type === RECORD.String && formula) put(formula, stringsOf(record, 0)())
    else if (type !== RECORD.MulRk) readLayout(record, sheet, unread)
    else for (let nth = 0; 6 * nth + 12 <= data.length; nth++) put(data, shortNumber(data, 6 + 6 * nth), nth)
  }
  return sheet.finish()
}

/** A workbook of Excel 97 to 2003. */
export const read: FileReader = async (bytes, options) => {
  const stream = openCompoundFile(bytes).read('Workbook') ?? Buffer.alloc(0)
  const workbook = readWorkbook(stream)
  const unread = createUnread()
  // Every sheet could point at the same records.
  const limit = createUnpackLimit(bytes.length)
  function* counted(start: number) {
    for (const record of recordsAt(stream, start)) {
      limit.spend(4 + record.data.length)
      yield record
    }
  }
  const sections = workbook.sheets.flatMap(({ name, start, hidden }) => {
    if (hidden) unread.name(`the hidden sheet "${name}"`)
    return hidden ? [] : sheetSections(readSheet(counted(start), name, workbook, unread), options)
  })
  return { sections, unread: unread.list() }
}
