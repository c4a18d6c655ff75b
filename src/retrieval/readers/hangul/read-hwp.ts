import { type Block, type TableCell, tableOf } from '../document/blocks.ts'
import { formatNumber } from '../document/numbering.ts'
import { footnoteOf, formulaOf, type Piece, paragraphOf } from '../document/paragraph.ts'
import type { Fill } from '../document/visibility.ts'
import type { FileReader } from '../file-reader.ts'
import { type HangulDocument as Context, createHangulDocument } from './hangul-document.ts'
import { idAt, pageColorOf, tableFillOf } from './hwp-colors.ts'
import { controlIdOf, type HwpRecord, isInline, openHwp, stringAt, TAG } from './hwp-records.ts'
import { readHwpStyles } from './hwp-styles.ts'
import { numberFormatOf, standardCharacters } from './paragraph-styles.ts'

/** Codes below 32 are controls. These take one character's room, and the others take eight. */
const SHORT_CONTROLS = new Set([0, 10, 13, 24, 25, 26, 27, 28, 29, 30, 31])
/** Each of these has a record of its own, in the same order, among the paragraph's children. */
const EXTENDED_CONTROLS = new Set([1, 2, 3, 11, 12, 14, 15, 16, 17, 18, 21, 22, 23])
const CONTROL_TEXT: Record<number, string> = { 9: ' ', 10: '\n', 24: '-', 30: ' ', 31: ' ' }
/** The kinds of automatic number below this count pages and notes. */
const FIRST_CAPTION_NUMBER = 3
const TOTAL_PAGES_NUMBER = 6

const ofTag = (records: HwpRecord[], tag: number) => records.filter((record) => record.tag === tag)

/** A caption's paragraphs come before the table's own record. After it, each cell is a header and then its paragraphs. */
function tableBlocks({ children }: HwpRecord, context: Context): Block[] {
  const start = children.findIndex(({ tag }) => tag === TAG.TABLE)
  const caption = blocksOf(children.slice(0, start), context)
  const cells: TableCell[] = []
  const tableFill = tableFillOf(children[start]?.data, context.fillOf)
  let cellFill: Fill = 'unknown'
  for (const record of children.slice(start + 1)) {
    const { tag, data } = record
    if (tag === TAG.LIST_HEADER) {
      cellFill = context.fillOf(idAt(data, 32))
      cells.push({
        column: data.readUInt16LE(8),
        row: data.readUInt16LE(10),
        rowSpan: data.readUInt16LE(14),
        blocks: [],
      })
    }
    const blocks = context.visibility.over([tableFill, cellFill], () => blocksOf([record], context))
    for (const block of blocks) cells.at(-1)?.blocks.push(block)
  }
  return [...caption, ...tableOf(cells)]
}

function controlPieces(control: HwpRecord, context: Context): Piece[] {
  const { data, children } = control
  switch (controlIdOf(control)) {
    case 'tbl':
      return [{ blocks: tableBlocks(control, context), floats: !isInline(control) }]
    case 'gso': {
      const blocks = context.visibility.on('unknown', () => blocksOf(children, context))
      return blocks.length > 0 ? [{ blocks, floats: !isInline(control) }] : []
    }
    case 'eqed':
      return ofTag(children, TAG.EQEDIT).map((equation) => formulaOf(stringAt(equation.data, 4)))
    case 'fn':
    case 'en':
      return footnoteOf(++context.notes, blocksOf(children, context))
    case 'head':
    case 'foot':
      context.margins.push(blocksOf(children, context))
      return []
    case 'atno': {
      const flags = data.readUInt32LE(4)
      const isShown = (flags & 0xf) >= FIRST_CAPTION_NUMBER && (flags & 0xf) !== TOTAL_PAGES_NUMBER
      return isShown ? [{ text: formatNumber(data.readUInt16LE(8), numberFormatOf((flags >>> 4) & 0xff)) }] : []
    }
    // Overlapping characters, and text with a ruby note.
    case 'tcps':
    case 'tdut':
      return [{ text: standardCharacters(stringAt(data, 4)) }]
    case 'secd':
      context.paragraphStyles.setOutline(data.readUInt16LE(18))
      context.margins.push(blocksOf(children, context))
      return []
    case 'tcmt':
      context.unread.count('comment')
      return []
    case 'form':
      context.unread.count('form control')
      return []
    default:
      return []
  }
}

function paragraphBlocks({ data, children }: HwpRecord, context: Context): Block[] {
  const text = ofTag(children, TAG.PARA_TEXT)[0]?.data.toString('utf16le') ?? ''
  // Pairs of a position in the text and the character shape that starts there.
  const shapes = ofTag(children, TAG.PARA_CHAR_SHAPE)[0]?.data ?? Buffer.alloc(0)
  const controls = ofTag(children, TAG.CTRL_HEADER).values()
  const startOf = (shape: number) => (8 * shape + 8 <= shapes.length ? shapes.readUInt32LE(8 * shape) : text.length)
  const pieces: Piece[][] = []
  let shape = 0
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at)
    if (code < 32) {
      const control = EXTENDED_CONTROLS.has(code) ? controls.next().value : undefined
      pieces.push(control ? controlPieces(control, context) : [{ text: CONTROL_TEXT[code] ?? '' }])
      at += SHORT_CONTROLS.has(code) ? 1 : 8
      continue
    }
    while (startOf(shape + 1) <= at) shape++
    const start = at
    const end = Math.min(startOf(shape + 1), text.length)
    while (at < end && text.charCodeAt(at) >= 32) at++
    const style = shapes.length >= 8 ? context.runStyles.get(shapes.readUInt32LE(8 * shape + 4)) : undefined
    pieces.push([context.textPiece(text.slice(start, at), style)])
  }
  return paragraphOf(pieces.flat(), context.paragraphStyles.next(data.readUInt16LE(8)))
}

/** A range tag may be a highlighter's mark. */
const paragraphFillOf = ({ data, children }: HwpRecord, { paragraphFills }: Context): Fill =>
  ofTag(children, TAG.PARA_RANGE_TAG).length > 0 ? 'unknown' : (paragraphFills.get(idAt(data, 8)) ?? 'unknown')

/** The paragraphs among records, also those inside shapes and groups of shapes. */
function blocksOf(records: HwpRecord[], context: Context): Block[] {
  return records.flatMap((record) => {
    if (record.tag === TAG.PARA_HEADER)
      return context.visibility.over([paragraphFillOf(record, context)], () => paragraphBlocks(record, context))
    if (record.tag === TAG.PICTURE) context.unread.count('picture')
    if (record.tag === TAG.OLE) context.unread.count('embedded object')
    return blocksOf(record.children, context)
  })
}

/** Hangul's binary format, version 5. */
export const read: FileReader = async (bytes) => {
  const { docInfo, sections, tracksChanges } = openHwp(bytes)
  const context = createHangulDocument(readHwpStyles(docInfo))
  // A section may go on with the headers and master pages of an earlier one.
  const page = pageColorOf(sections.flat(), context.fillOf)
  const body = sections.flatMap((records) => {
    context.unread.count(
      'comment',
      ofTag(
        records.flatMap(({ children }) => children),
        TAG.MEMO_LIST,
      ).length,
    )
    return context.visibility.on(page, () => blocksOf(ofTag(records, TAG.PARA_HEADER), context))
  })
  if (tracksChanges) context.unread.name('the marks of tracked changes, so deleted text may be shown')
  return context.finish(body)
}
