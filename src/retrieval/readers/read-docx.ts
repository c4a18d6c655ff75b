import { Readable } from 'node:stream'
import JSZip from 'jszip'
import mammoth from 'mammoth'
import { DoornoteError } from '../../core/error.ts'
import type { FileReader } from './file-reader.ts'
import { wholeHtml } from './read-html.ts'

/** The XML that one file may unpack to. Pictures are never unpacked. */
export const MAX_DOCX_XML_BYTES = 32 * 1024 * 1024

const OLE_SIGNATURE = 0xd0cf11e0

/** The archive with only its XML parts. They are measured by unpacking them, since a zip's declared sizes can be false. */
async function xmlPartsOf(bytes: Buffer): Promise<Buffer> {
  const zip = await JSZip.loadAsync(bytes)
  for (const { name } of zip.file(/(?<!\.xml|\.rels)$/i)) zip.remove(name)
  let size = 0
  for (const entry of zip.file(/./)) {
    for await (const chunk of new Readable().wrap(entry.nodeStream())) {
      size += chunk.length
      if (size <= MAX_DOCX_XML_BYTES) continue
      const limit = MAX_DOCX_XML_BYTES / 1024 / 1024
      throw new DoornoteError('page_too_large', `It unpacks to over ${limit} MB of text. Split it.`)
    }
  }
  return zip.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' })
}

/** A Word file's body, tables and footnotes. */
export const read: FileReader = async (bytes) => {
  if (bytes.length >= 4 && bytes.readUInt32BE() === OLE_SIGNATURE) {
    throw new DoornoteError('page_unreadable', 'It has a password, or is an old .doc. Save it as a plain .docx.')
  }
  try {
    const input = { buffer: await xmlPartsOf(bytes) }
    const { value } = await mammoth.convertToHtml(input, {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    })
    return wholeHtml(value)
  } catch (cause) {
    if (cause instanceof DoornoteError) throw cause
    throw new DoornoteError('page_unreadable', 'It is damaged, or is not a Word file. Save it again as .docx.', {
      cause,
    })
  }
}
