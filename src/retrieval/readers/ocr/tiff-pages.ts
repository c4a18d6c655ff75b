const FIRST_PAGE_AT = 4
const ENTRY_BYTES = 12
const MAX_PAGES = 10_000

/**
 * Tesseract reads only the first page of a TIFF file. Each of these functions gives a copy of the file whose header
 * points to another page as the first.
 */
export function tiffPages(bytes: Buffer): (() => Buffer)[] {
  const littleEndian = bytes[0] === 0x49
  const viewOf = (file: Buffer) => new DataView(file.buffer, file.byteOffset, file.length)
  const view = viewOf(bytes)
  const offsets = new Set<number>()
  let offset = view.getUint32(FIRST_PAGE_AT, littleEndian)
  while (offset !== 0 && !offsets.has(offset) && offsets.size < MAX_PAGES) {
    offsets.add(offset)
    offset = view.getUint32(offset + 2 + ENTRY_BYTES * view.getUint16(offset, littleEndian), littleEndian)
  }
  return [...offsets].map((page) => () => {
    const copy = Buffer.from(bytes)
    viewOf(copy).setUint32(FIRST_PAGE_AT, page, littleEndian)
    return copy
  })
}
