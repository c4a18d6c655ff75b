import { openCompoundFile } from '../containers/compound-file.ts'
import { damaged, hasPassword, unsupported } from '../read-errors.ts'
import { decodeCodePage } from './code-pages.ts'

/** The operand of each property (a "sprm" in Microsoft's specification [MS-DOC]) that is set, by its code. */
export type Properties = Map<number, Buffer>

export type DocFile = ReturnType<typeof openDoc>

/** The place of each table in the file's list of them. */
export const TABLE = {
  styles: 1,
  footnotes: 3,
  characters: 12,
  paragraphs: 13,
  pieces: 33,
  endnotes: 47,
  drawings: 50,
  lists: 73,
  listUses: 74,
}
export const SPRM = {
  deleted: 0x0800,
  struck: 0x0837,
  hidden: 0x083c,
  inTable: 0x2416,
  rowEnd: 0x2417,
  innerCellEnd: 0x244b,
  innerRowEnd: 0x244c,
  listLevel: 0x260a,
  outlineLevel: 0x2640,
  script: 0x2a48,
  paragraphStyle: 0x4600,
  list: 0x460b,
  characterStyle: 0x4a30,
  moreProperties: 0x6646,
  tableDepth: 0x6649,
  symbol: 0x6a09,
  rowLayout: 0xd608,
}

const WORD_97 = 0xc0
const [ENCRYPTED, SECOND_TABLE_STREAM] = [0x100, 0x200]
const ONE_BYTE_TEXT = 0x4000_0000
const PAGE_BYTES = 512
/** By the top three bits of a property's code. Zero means that the operand starts with its own size. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3]

export function propertiesOf(data: Buffer): Properties {
  const properties: Properties = new Map()
  for (let at = 0; at + 3 <= data.length; ) {
    const code = data.readUInt16LE(at)
    const size = OPERAND_BYTES[code >> 13] || 1 + data.readUIntLE(at + 2, code === SPRM.rowLayout ? 2 : 1)
    if (at + 2 + size <= data.length) properties.set(code, data.subarray(at + 2, at + 2 + size))
    at += 2 + size
  }
  return properties
}

/** The last of the sorted ranges that starts at or before `position`. */
function rangeAt<Range extends { start: number }>(ranges: Range[], position: number): Range | undefined {
  let low = 0
  for (let high = ranges.length; high - low > 1; ) {
    const middle = (low + high) >> 1
    if ((ranges[middle]?.start ?? 0) <= position) low = middle
    else high = middle
  }
  return ranges[low]
}

/** A table of n + 1 positions, and then an entry of `size` bytes for each range between them. */
export function rangesOf(table: Buffer, size: number) {
  const count = Math.max(0, Math.floor((table.length - 4) / (4 + size)))
  return Array.from({ length: count }, (_, at) => ({
    start: table.readUInt32LE(4 * at),
    end: table.readUInt32LE(4 * at + 4),
    data: table.subarray(4 * count + 4 + size * at),
  }))
}

function paragraphProperties(page: Buffer, at: number, extra: Buffer | undefined): Properties {
  const words = page.readUInt8(at)
  const data = words
    ? page.subarray(at + 1, at + 2 * words)
    : page.subarray(at + 2, at + 2 + 2 * page.readUInt8(at + 1))
  const own = propertiesOf(data.subarray(2))
  const more = own.get(SPRM.moreProperties)?.readUInt32LE()
  const all =
    more === undefined || !extra ? own : propertiesOf(extra.subarray(more + 2, more + 2 + extra.readUInt16LE(more)))
  return data.length < 2 ? all : all.set(SPRM.paragraphStyle, data)
}

/** The text of a Word 97 to 2003 file, and the properties at each position in it. */
export function openDoc(bytes: Buffer) {
  const file = openCompoundFile(bytes)
  const main = file.read('WordDocument') ?? Buffer.alloc(0)
  if (main.readUInt16LE(2) < WORD_97) throw unsupported('It is a file of Word 95 or older. Save it as .docx.')
  if (main.readUInt16LE(10) & ENCRYPTED) throw hasPassword()
  const tables = file.read(main.readUInt16LE(10) & SECOND_TABLE_STREAM ? '1Table' : '0Table') ?? Buffer.alloc(0)
  const extra = file.read('Data')
  /** `overrun` keeps what follows the table's stated size. */
  const table = (index: number, overrun = false) => {
    const [start, size] = [main.readUInt32LE(154 + 8 * index), main.readUInt32LE(158 + 8 * index)]
    return tables.subarray(start, overrun && size > 0 ? undefined : start + size)
  }

  let list = table(TABLE.pieces)
  while (list[0] === 1) list = list.subarray(3 + list.readUInt16LE(1))
  let text = ''
  const pieces = rangesOf(list.subarray(5), 8).map(({ start, end, data }) => {
    const isNarrow = (data.readUInt32LE(2) & ONE_BYTE_TEXT) > 0
    const [offset, width] = isNarrow ? [(data.readUInt32LE(2) - ONE_BYTE_TEXT) / 2, 1] : [data.readUInt32LE(2), 2]
    const stored = main.toString(isNarrow ? 'latin1' : 'utf16le', offset, offset + width * (end - start))
    text += isNarrow ? decodeCodePage(stored, 1252) : stored
    if (text.length !== end || end > main.length) throw damaged('DOC')
    return { start, end, offset, width }
  })

  /** Properties are kept in pages, by their text's offset in the file. */
  function runsOf(index: number, entryBytes: number, read: (page: Buffer, at: number) => Properties) {
    return [...new Set(rangesOf(table(index), 4).map(({ data }) => data.readUInt32LE() & 0x3f_ffff))].flatMap(
      (number) => {
        const page = main.subarray(number * PAGE_BYTES, (number + 1) * PAGE_BYTES)
        return rangesOf(page.subarray(0, 4 + page.readUInt8(PAGE_BYTES - 1) * (4 + entryBytes)), entryBytes).map(
          (run) => ({
            ...run,
            properties: run.data[0] ? read(page, 2 * run.data[0]) : (new Map() as Properties),
          }),
        )
      },
    )
  }
  const characters = runsOf(TABLE.characters, 1, (page, at) =>
    propertiesOf(page.subarray(at + 1, at + 1 + page.readUInt8(at))),
  )
  const paragraphs = runsOf(TABLE.paragraphs, 13, (page, at) => paragraphProperties(page, at, extra))

  /** The properties at a position in the text, and the position up to which they hold. */
  const lookUp = (runs: typeof characters) => (position: number) => {
    const { start = 0, end = text.length, offset = 0, width = 1 } = rangeAt(pieces, position) ?? {}
    const run = rangeAt(runs, offset + (position - start) * width)
    const runEnd = run ? start + Math.ceil((run.end - offset) / width) : end
    return { properties: run?.properties, end: Math.max(position + 1, Math.min(end, runEnd)) }
  }

  // The stories follow each other in the text, in this order.
  let storyEnd = 0
  const story = (lengthAt: number) => {
    const start = storyEnd
    storyEnd += main.readUInt32LE(lengthAt)
    return { start, end: storyEnd }
  }
  const stories = {
    body: story(76),
    footnotes: story(80),
    margins: story(84),
    comments: story(92),
    endnotes: story(96),
    textBoxes: story(100),
  }
  return { text, stories, table, characterAt: lookUp(characters), paragraphAt: lookUp(paragraphs) }
}
