import { openCompoundFile } from '../containers/compound-file.ts'
import { type Block, tableOf } from '../document/blocks.ts'
import { slideSection } from '../document/slide.ts'
import { createUnread, type Unread } from '../document/unread.ts'
import { createVisibility } from '../document/visibility.ts'
import type { FileReader } from '../file-reader.ts'
import { damaged } from '../read-errors.ts'
import { isHidden, isTable } from './office-art.ts'
import { colorsOf } from './ppt-background.ts'
import { openPresentation, type PptRecord, recordsOf } from './ppt-records.ts'
import { pptTextBlocks, type TextContext } from './ppt-text.ts'

/** The record types, after their names in Microsoft's specifications [MS-PPT] and [MS-ODRAW]. */
const RECORD = {
  SlideAtom: 1007,
  SlidePersistAtom: 1011,
  SlideShowInfo: 1017,
  OutlineTextReference: 3998,
  TextHeader: 3999,
  TextChars: 4000,
  TextStyles: 4001,
  TextBytes: 4008,
  SlideListWithText: 4080,
  Drawing: 0xf002,
  Group: 0xf003,
  Shape: 0xf004,
  ShapeType: 0xf00a,
  Textbox: 0xf00d,
  ChildAnchor: 0xf00f,
}
const [SLIDE_LIST, MASTER_LIST, NOTES_LIST] = [0, 1, 2]
const TITLE_TYPES = new Set([0, 6])
const PICTURE_FRAME = 75
const HIDDEN_SLIDE = 4

interface Text {
  isTitle: boolean
  blocks: Block[]
}

/** An entry of the document's list of slides or notes. It holds the text of the page's placeholders. */
interface Entry {
  persistId: number
  id: number
  records: PptRecord[]
}

function textsOf(records: PptRecord[], context: TextContext): Text[] {
  const texts: Text[] = []
  for (const [at, { type, data }] of records.entries()) {
    if (type === RECORD.TextHeader) texts.push({ isTitle: TITLE_TYPES.has(data.readUInt32LE()), blocks: [] })
    const last = texts.at(-1)
    if (!last || (type !== RECORD.TextChars && type !== RECORD.TextBytes)) continue
    const next = records[at + 1]
    const styles = next?.type === RECORD.TextStyles ? next.data : undefined
    last.blocks = pptTextBlocks(data.toString(type === RECORD.TextChars ? 'utf16le' : 'latin1'), styles, context)
  }
  return texts
}

function entriesOf(document: PptRecord | undefined, list: number): Entry[] {
  const entries: Entry[] = []
  for (const record of recordsOf(document, RECORD.SlideListWithText).find(({ instance }) => instance === list)
    ?.children ?? []) {
    if (record.type !== RECORD.SlidePersistAtom) entries.at(-1)?.records.push(record)
    else entries.push({ persistId: record.data.readUInt32LE(), id: record.data.readUInt32LE(12), records: [] })
  }
  return entries
}

/** A table is a group of text boxes, and only their positions give its rows and columns. */
function tableText(group: PptRecord, read: (shape: PptRecord) => Text[]): Text {
  const boxes = group.children.flatMap((shape) =>
    recordsOf(shape, RECORD.ChildAnchor)
      .slice(0, 1)
      .map(({ data }) => ({
        column: data.readInt32LE(0),
        row: data.readInt32LE(4),
        rowSpan: data.readInt32LE(12) - data.readInt32LE(4),
        blocks: read(shape).flatMap(({ blocks }) => blocks),
      })),
  )
  return { isTitle: false, blocks: tableOf(boxes) }
}

function pageTexts(
  page: PptRecord | undefined,
  entry: Entry | undefined,
  unread: Unread,
  context: TextContext = {},
): Text[] {
  const placeholders = textsOf(entry?.records ?? [], context)
  function read(record: PptRecord): Text[] {
    const { type, instance, data, children } = record
    if (type === RECORD.Shape && isHidden(record)) {
      unread.count('hidden shape')
      for (const text of children.flatMap(read)) text.blocks = []
      return []
    }
    if (type === RECORD.Group && isTable(children[0])) return [tableText(record, read)]
    if (type === RECORD.ShapeType && instance === PICTURE_FRAME) unread.count('picture')
    if (type === RECORD.OutlineTextReference) return placeholders.slice(data.readUInt32LE(), data.readUInt32LE() + 1)
    return [...(type === RECORD.Textbox ? textsOf(children, context) : []), ...children.flatMap(read)]
  }
  return [...new Set([...recordsOf(page, RECORD.Drawing).flatMap(read), ...placeholders])]
}

const blocksOf = (texts: Text[]) => texts.flatMap(({ blocks }) => blocks)

/** A presentation of PowerPoint 97 to 2003: one section for each slide. */
export const read: FileReader = async (bytes, options) => {
  const file = openCompoundFile(bytes)
  const [currentUser, stream] = [file.read('Current User'), file.read('PowerPoint Document')]
  if (!currentUser || !stream) throw damaged('PPT')
  const { document, take } = openPresentation(currentUser, stream)
  const notesById = new Map(entriesOf(document, NOTES_LIST).map((entry) => [entry.id, entry]))
  const masters = new Map(entriesOf(document, MASTER_LIST).map(({ id, persistId }) => [id, take(persistId)]))
  const unread = createUnread()
  const visibility = createVisibility(unread)
  const sections = entriesOf(document, SLIDE_LIST).flatMap((entry, at) => {
    const slide = take(entry.persistId)
    if (recordsOf(slide, RECORD.SlideShowInfo).some(({ data }) => data.readUInt16LE(10) & HIDDEN_SLIDE)) {
      unread.name(`slide ${at + 1}, which is hidden`)
      return []
    }
    const { scheme, background } = colorsOf(slide, masters)
    const texts = visibility.on(background, () => pageTexts(slide, entry, unread, { visibility, scheme }))
    const notesEntry = notesById.get(recordsOf(slide, RECORD.SlideAtom)[0]?.data.readUInt32LE(16) ?? 0)
    const notes = blocksOf(pageTexts(notesEntry && take(notesEntry.persistId), notesEntry, unread))
    const [title, body] = [texts.filter(({ isTitle }) => isTitle), texts.filter(({ isTitle }) => !isTitle)]
    return slideSection({ number: at + 1, title: blocksOf(title), body: blocksOf(body), notes }, options)
  })
  return { sections, unread: unread.list() }
}
