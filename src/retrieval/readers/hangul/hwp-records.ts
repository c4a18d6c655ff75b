import { createDecipheriv } from 'node:crypto'
import { constants, inflateRawSync } from 'node:zlib'
import { openCompoundFile } from '../containers/compound-file.ts'
import { createUnpackLimit } from '../containers/unpack-limit.ts'
import { MAX_XML_DEPTH } from '../containers/xml.ts'
import { damaged, hasDrm, hasPassword } from '../read-errors.ts'

export interface HwpRecord {
  tag: number
  data: Buffer
  children: HwpRecord[]
}

/** The tags, by their names in Hancom's specification of HWP 5.0. */
export const TAG = {
  BORDER_FILL: 20,
  CHAR_SHAPE: 21,
  NUMBERING: 23,
  PARA_SHAPE: 25,
  PARA_HEADER: 66,
  PARA_TEXT: 67,
  PARA_CHAR_SHAPE: 68,
  PARA_RANGE_TAG: 70,
  CTRL_HEADER: 71,
  LIST_HEADER: 72,
  PAGE_BORDER_FILL: 75,
  TABLE: 77,
  OLE: 84,
  PICTURE: 85,
  EQEDIT: 88,
  MEMO_LIST: 93,
}

const FLAG = {
  compressed: 1,
  password: 2,
  distribution: 4,
  drm: 0x10 | 0x400,
  certificate: 0x100,
  trackChanges: 0x4000,
}
const LONG_RECORD = 0xfff
const KEY_RECORD_BYTES = 256

/** A stream's records as a tree. Each has its tag, depth and size in a header of 32 bits. */
export function parseRecords(stream: Buffer): HwpRecord[] {
  const lists: HwpRecord[][] = [[]]
  for (let at = 0; at + 4 <= stream.length; ) {
    const header = stream.readUInt32LE(at)
    const isLong = header >>> 20 === LONG_RECORD
    const start = at + (isLong ? 8 : 4)
    at = start + (isLong ? stream.readUInt32LE(at + 4) : header >>> 20)
    const depth = Math.min((header >>> 10) & 0x3ff, lists.length - 1)
    if (at > stream.length || depth > MAX_XML_DEPTH) throw damaged('HWP')
    if (header === 0) continue
    const record = { tag: header & 0x3ff, data: stream.subarray(start, at), children: [] }
    lists[depth]?.push(record)
    lists.length = depth + 1
    lists.push(record.children)
  }
  return lists[0] ?? []
}

export const controlIdOf = ({ data }: HwpRecord) => [...data.toString('latin1', 0, 4)].reverse().join('').trim()

/** Whether a table or a drawing stands in the line, as a character does. */
export const isInline = ({ data }: HwpRecord) => (data.readUInt32LE(4) & 1) === 1

/** A string that starts with its length in characters. */
export const stringAt = (data: Buffer, at: number) =>
  data.toString('utf16le', at + 2, at + 2 + 2 * data.readUInt16LE(at))

/**
 * A file saved for distribution opens with no password, and only forbids editing. Each section starts with its own AES
 * key, scrambled by the random numbers of Microsoft's C library, as Hancom's specification of such files describes.
 */
function decodeDistributed(stream: Buffer): Buffer {
  const head = Buffer.from(stream.subarray(4, 4 + KEY_RECORD_BYTES))
  const seed = head.readUInt32LE()
  let state = seed
  const random = () => {
    state = (Math.imul(state, 214013) + 2531011) >>> 0
    return (state >>> 16) & 0x7fff
  }
  for (let at = 0; at < KEY_RECORD_BYTES; ) {
    const mask = random() & 0xff
    const end = Math.min(at + (random() & 0xf) + 1, KEY_RECORD_BYTES)
    for (; at < end; at++) head[at] = head.readUInt8(at) ^ mask
  }
  const keyAt = 4 + (seed & 0xf)
  const cipher = createDecipheriv('aes-128-ecb', head.subarray(keyAt, keyAt + 16), null).setAutoPadding(false)
  return cipher.update(stream.subarray(4 + KEY_RECORD_BYTES))
}

/** The records of an HWP file's styles and of each of its sections. */
export function openHwp(bytes: Buffer) {
  const file = openCompoundFile(bytes)
  const flags = file.read('FileHeader')?.readUInt32LE(36) ?? 0
  if (flags & FLAG.password) throw hasPassword()
  if (flags & (FLAG.drm | FLAG.certificate)) throw hasDrm()
  const limit = createUnpackLimit(bytes.length)

  function inflate(stream: Buffer | undefined): Buffer {
    if (!stream) throw damaged('HWP')
    if (!(flags & FLAG.compressed)) return stream
    try {
      const data = inflateRawSync(stream, {
        maxOutputLength: limit.left() + 1,
        chunkSize: 4 * constants.Z_DEFAULT_CHUNK,
      })
      limit.spend(data.length)
      return data
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? limit.exceeded() : error
    }
  }

  const isDistributed = (flags & FLAG.distribution) > 0
  const nameOf = (section: number) => `${isDistributed ? 'ViewText' : 'BodyText'}/Section${section}`
  // All are unpacked first, so that a bomb is refused before any time goes into parsing.
  const sections: Buffer[] = []
  do {
    const stream = file.read(nameOf(sections.length))
    sections.push(inflate(stream && isDistributed ? decodeDistributed(stream) : stream))
  } while (file.has(nameOf(sections.length)))
  return {
    docInfo: parseRecords(inflate(file.read('DocInfo'))),
    sections: sections.map(parseRecords),
    tracksChanges: (flags & FLAG.trackChanges) > 0,
  }
}
