import { type Block, renderDocument } from '../document/blocks.ts'
import { footnoteOf, type Piece, paragraphOf } from '../document/paragraph.ts'
import { createUnread, type Unread } from '../document/unread.ts'
import { createVisibility, type Fill, type Visibility } from '../document/visibility.ts'
import type { FileReader } from '../file-reader.ts'
import { pageColorOf } from './doc-colors.ts'
import { type DocFile, openDoc, type Properties, rangesOf, SPRM, TABLE } from './doc-file.ts'
import { createDocStyles } from './doc-styles.ts'
import { type CellLayout, createTextFlow } from './text-flow.ts'
import { CHOICE_FIELD, hidesText, type OpenField } from './word-fields.ts'

interface Context {
  file: DocFile
  styles: ReturnType<typeof createDocStyles>
  unread: Unread
  visibility: Visibility
  /** The open fields, each with the start of its instruction. */
  fields: OpenField[]
  /** The text of the footnote or endnote that a position refers to. */
  notes: Map<number, Range>
  noteCount: number
}

interface Range {
  start: number
  end: number
}

const [FIELD_BEGIN, FIELD_RESULT, FIELD_END] = ['\x13', '\x14', '\x15']
const CHARACTERS = new Map(Object.entries({ '\v': '\n', '\x0e': '\n', '\x1e': '-', '\t': ' ' }))
const UNREAD = new Map(Object.entries({ '\x01': 'picture', '\x05': 'comment', '\x08': 'drawing' }))
const INSTRUCTION_START = 20
const PARAGRAPH_ENDS = '\r\x07\f'
const [CONTINUES_MASK, CONTINUES] = [0x60, 0x20]

function layoutOf(data: Buffer | undefined): CellLayout[] {
  const count = data?.[2] ?? 0
  return Array.from({ length: count }, (_, cell) => ({
    left: data?.readInt16LE(3 + 2 * cell) ?? 0,
    continues: ((data?.[5 + 2 * count + 20 * cell] ?? 0) & CONTINUES_MASK) === CONTINUES,
  }))
}

function trackFields(mark: string, at: number, { file, fields, unread }: Context): void {
  const field = fields.at(-1)
  if (mark === FIELD_RESULT && field) field.inResult = true
  if (mark === FIELD_END) fields.pop()
  if (mark !== FIELD_BEGIN) return
  const instruction = file.text.slice(at + 1, at + INSTRUCTION_START)
  if (CHOICE_FIELD.test(instruction)) unread.count('form field')
  fields.push({ instruction, inResult: false })
}

/** `text` is one control character, or text with none. */
function piecesOf(text: string, at: number, paragraph: Properties | undefined, context: Context): Piece[] {
  const { file, fields, unread } = context
  trackFields(text, at, context)
  const { properties } = file.characterAt(at)
  const { hidden, deleted, appearance, ...style } = context.styles.run(properties, paragraph)
  if (deleted || hidesText(fields)) return []
  if (hidden && text >= ' ') unread.name('hidden text')
  if (hidden) return []
  const note = context.notes.get(at)
  if (note) return footnoteOf(++context.noteCount, blocksOf(note, { ...context, fields: [], notes: new Map() }))
  const noun = properties?.has(SPRM.symbol) ? 'unknown symbol' : UNREAD.get(text)
  if (noun) unread.count(noun)
  if (noun) return []
  return [{ text: CHARACTERS.get(text) ?? (text < ' ' ? '' : context.visibility.shown(text, appearance)), ...style }]
}

function paragraphPieces({ start, end }: Range, paragraph: Properties | undefined, context: Context): Piece[] {
  const { text, characterAt } = context.file
  const pieces: Piece[] = []
  for (let at = start; at < end; ) {
    const runEnd = text.charAt(at) < ' ' ? at + 1 : Math.min(end, characterAt(at).end)
    let next = at + 1
    while (next < runEnd && text.charAt(next) >= ' ') next++
    pieces.push(...piecesOf(text.slice(at, next), at, paragraph, context))
    at = next
  }
  return pieces
}

/** A row's shading is stored with the mark that ends it, after its text. */
function createRowFills(first: number, last: number, { file, styles }: Context) {
  let row: Properties | undefined
  let rowEnd = first - 1
  return (at: number, depth: number): Fill[] => {
    if (depth !== 1) return depth === 0 ? [] : ['unknown']
    while (rowEnd < at || (!row && rowEnd < last)) {
      const properties = file.text[++rowEnd] === '\x07' ? file.paragraphAt(rowEnd).properties : undefined
      row = properties?.get(SPRM.rowEnd)?.[0] === 1 ? properties : undefined
    }
    return row ? styles.rowFills(row) : ['unknown']
  }
}

function blocksOf(story: Range, context: Context): Block[] {
  const { text, paragraphAt, characterAt } = context.file
  const flow = createTextFlow()
  const carried: Piece[][] = []
  const last = Math.min(story.end, text.length) - 1
  const rowFillsAt = createRowFills(story.start, last, context)
  for (let start = story.start, end = start; end <= last; end++) {
    if (end < last && !PARAGRAPH_ENDS.includes(text.charAt(end))) continue
    const { properties } = paragraphAt(end)
    const has = (code: number) => properties?.get(code)?.[0] === 1
    const depth = properties?.get(SPRM.tableDepth)?.[0] ?? Number(has(SPRM.inTable))
    const endsCell = text[end] === '\x07' || has(SPRM.innerCellEnd)
    const fills = [context.styles.paragraphFill(properties), ...rowFillsAt(end, depth)]
    carried.push(context.visibility.over(fills, () => paragraphPieces({ start, end: end + 1 }, properties, context)))
    start = end + 1
    const { hidden, deleted } = context.styles.run(characterAt(end).properties, properties)
    if (has(SPRM.rowEnd) || has(SPRM.innerRowEnd)) flow.endRow(depth, layoutOf(properties?.get(SPRM.rowLayout)))
    // A paragraph whose mark is deleted or hidden joins the next one, and takes no number.
    else if (endsCell || end === last || !(hidden || deleted)) {
      const style = text[end] === '\f' ? {} : context.styles.paragraph(properties)
      flow.add(paragraphOf(carried.splice(0).flat(), style), depth)
      if (endsCell) flow.endCell(depth)
    }
  }
  return flow.finish()
}

/** The table of the references to notes comes just before that of their texts. */
function notesOf(file: DocFile, table: number, { start }: Range): [number, Range][] {
  const texts = rangesOf(file.table(table), 0)
  return rangesOf(file.table(table - 1), 2).map((reference, at) => [
    reference.start,
    { start: start + (texts[at]?.start ?? 0), end: start + (texts[at]?.end ?? 0) },
  ])
}

/** A file of Word 97 to 2003, as it reads with all changes accepted. Its text boxes come last. */
export const read: FileReader = async (bytes) => {
  const file = openDoc(bytes)
  const { body, footnotes, endnotes, margins, textBoxes } = file.stories
  const notes = new Map([...notesOf(file, TABLE.footnotes, footnotes), ...notesOf(file, TABLE.endnotes, endnotes)])
  const unread = createUnread()
  const context: Context = {
    file,
    styles: createDocStyles(file),
    unread,
    visibility: createVisibility(unread),
    fields: [],
    notes,
    noteCount: 0,
  }
  const page = pageColorOf(file)
  const onPage = (story: Range) => context.visibility.on(page, () => blocksOf(story, context))
  const blocks = [...onPage(body), ...blocksOf(textBoxes, context)]
  const text = renderDocument(onPage(margins), blocks)
  return { sections: [{ text }], unread: context.unread.list() }
}
