/** A record of Excel 97's format (BIFF8). A long one is stored in several parts. */
export interface XlsRecord {
  type: number
  data: Buffer
  continued: Buffer[]
}

const CONTINUE = 0x3c
const BEGIN = 0x809
const END = 0x0a
const [WIDE, PHONETIC, RICH] = [1, 4, 8]

/** The records of the workbook or sheet that starts at `start`. Of a chart inside it, only the first is given. */
export function* recordsAt(stream: Buffer, start: number): Generator<XlsRecord> {
  let at = start
  const take = () => {
    const end = at + 4 + stream.readUInt16LE(at + 2)
    const data = stream.subarray(at + 4, end)
    at = end
    return data
  }
  let depth = 0
  do {
    const type = stream.readUInt16LE(at)
    const record = { type, data: take(), continued: [] as Buffer[] }
    while (at < stream.length - 3 && stream.readUInt16LE(at) === CONTINUE) record.continued.push(take())
    if (depth === 1) yield record
    depth += type === BEGIN ? 1 : type === END ? -1 : 0
  } while (depth > 0)
}

/** Reads strings from `offset` on. Where one crosses into the next part, that part says anew how wide its characters are. */
export function stringsOf({ data, continued }: XlsRecord, offset: number) {
  let part = data
  let at = offset
  let next = 0
  const turnPage = () => {
    const following = continued[next++]
    if (!following) throw new RangeError('A string runs past its record.')
    at -= part.length
    part = following
  }
  const integer = (bytes: number) => {
    while (at >= part.length) turnPage()
    at += bytes
    return part.readUIntLE(at - bytes, bytes)
  }
  return (lengthBytes = 2): string => {
    const length = integer(lengthBytes)
    let flags = integer(1)
    const trailing = (flags & RICH ? 4 * integer(2) : 0) + (flags & PHONETIC ? integer(4) : 0)
    let text = ''
    while (text.length < length) {
      if (at >= part.length) flags = integer(1)
      const end = Math.min(part.length, at + (length - text.length) * (flags & WIDE ? 2 : 1))
      text += part.toString(flags & WIDE ? 'utf16le' : 'latin1', at, end)
      at = end
    }
    at += trailing
    return text
  }
}

/** Excel's short form of a number: 30 bits of an integer or of a double, which may stand for hundredths. */
export function shortNumber(data: Buffer, at: number): number {
  const bits = data.readInt32LE(at)
  const double = Buffer.alloc(8)
  double.writeInt32LE(bits & ~3, 4)
  return (bits & 2 ? bits >> 2 : double.readDoubleLE()) / (bits & 1 ? 100 : 1)
}
