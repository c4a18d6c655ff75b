import { MAX_XML_DEPTH } from '../containers/xml.ts'
import { damaged, hasPassword } from '../read-errors.ts'

/** A record of PowerPoint 97's format. A container has children, and an atom has only data. */
export interface PptRecord {
  type: number
  instance: number
  data: Buffer
  children: PptRecord[]
}

const CONTAINER = 0xf
const HEADER_BYTES = 8
const ENCRYPTED_TOKEN = 0xf3d1c4df

export function recordAt(bytes: Buffer, at: number, depth = 0): PptRecord {
  const end = at + HEADER_BYTES + bytes.readUInt32LE(at + 4)
  if (end > bytes.length || depth > MAX_XML_DEPTH) throw damaged('PPT')
  const data = bytes.subarray(at + HEADER_BYTES, end)
  const flags = bytes.readUInt16LE(at)
  const children: PptRecord[] = []
  for (let next = 0; (flags & 0xf) === CONTAINER && next + HEADER_BYTES <= data.length; ) {
    const inner = recordAt(data, next, depth + 1)
    children.push(inner)
    next += HEADER_BYTES + inner.data.length
  }
  return { type: bytes.readUInt16LE(at + 2), instance: flags >> 4, data, children }
}

/** The outermost records of a type below `parent`. */
export const recordsOf = (parent: PptRecord | undefined, type: number): PptRecord[] =>
  parent?.children.flatMap((record) => (record.type === type ? record : recordsOf(record, type))) ?? []

/** Each save may append to the file and leave old slides in it. The chain of edits says where the current records are. */
export function openPresentation(currentUser: Buffer, stream: Buffer) {
  if (currentUser.readUInt32LE(12) === ENCRYPTED_TOKEN) throw hasPassword()
  const offsets = new Map<number, number>()
  const newest = currentUser.readUInt32LE(16)
  for (let at = newest; at > 0; ) {
    const edit = recordAt(stream, at).data
    const directory = recordAt(stream, edit.readUInt32LE(12)).data
    for (let entry = 0; entry < directory.length; ) {
      const header = directory.readUInt32LE(entry)
      entry += 4
      for (let id = header & 0xfffff, left = header >>> 20; left > 0; id++, left--, entry += 4) {
        if (!offsets.has(id)) offsets.set(id, directory.readUInt32LE(entry))
      }
    }
    at = edit.readUInt32LE(8) < at ? edit.readUInt32LE(8) : 0
  }
  /** Each is given once, so that a file cannot multiply its own size. */
  const take = (id: number) => {
    const at = offsets.get(id)
    offsets.delete(id)
    return at === undefined ? undefined : recordAt(stream, at)
  }
  return { take, document: take(recordAt(stream, newest).data.readUInt32LE(16)) }
}
