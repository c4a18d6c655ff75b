import JSZip from 'jszip'
import mammoth from 'mammoth'
import { DoornoteError } from '../../core/error.ts'

/** The XML that one file may unpack to. Pictures are never unpacked. */
export const MAX_DOCX_XML_BYTES = 32 * 1024 * 1024

const OLE_SIGNATURE = 0xd0cf11e0

/** The archive as mammoth reads it. Bytes are counted as they unpack, since a zip's own sizes can lie. */
function boundedArchive(zip: JSZip) {
  let left = MAX_DOCX_XML_BYTES
  const unpack = (entry: JSZip.JSZipObject) =>
    new Promise<Buffer>((resolve, reject) => {
      const pieces: Buffer[] = []
      const stream = entry.nodeStream()
      stream.on('error', reject).on('end', () => resolve(Buffer.concat(pieces)))
      stream.on('data', (piece: Buffer) => {
        pieces.push(piece)
        left -= piece.length
        if (left >= 0) return
        stream.pause()
        const limit = MAX_DOCX_XML_BYTES / 1024 / 1024
        reject(new DoornoteError('page_too_large', `It unpacks to over ${limit} MB of text. Split it.`))
      })
    })
  return {
    exists: (name: string) => zip.file(name) !== null,
    async read(name: string, encoding?: BufferEncoding) {
      const entry = zip.file(name)
      const bytes = entry ? await unpack(entry) : Buffer.alloc(0)
      return encoding ? new TextDecoder(encoding).decode(bytes) : bytes
    },
  }
}

/** A Word file's body, tables and footnotes as HTML. */
export async function docxToHtml(bytes: Buffer): Promise<string> {
  if (bytes.length >= 4 && bytes.readUInt32BE() === OLE_SIGNATURE) {
    throw new DoornoteError('page_unreadable', 'It has a password, or is an old .doc. Save it as a plain .docx.')
  }
  try {
    const input = { file: boundedArchive(await JSZip.loadAsync(bytes)) }
    // mammoth takes an open archive as `file`, which its types leave out.
    const { value } = await mammoth.convertToHtml(input as unknown as { buffer: Buffer }, {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    })
    return value
  } catch (cause) {
    if (cause instanceof DoornoteError) throw cause
    throw new DoornoteError('page_unreadable', 'It is damaged, or is not a Word file. Save it again as .docx.', {
      cause,
    })
  }
}
