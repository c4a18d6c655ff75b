import type { FileReader } from '../file-reader.ts'
import type { FileKind } from '../file-types.ts'
import { readAs } from '../read-as.ts'
import { unsupported } from '../read-errors.ts'
import { openZip, type Zip } from './zip.ts'

/** The entry that shows each kind. HWPX comes before EPUB, whose container file it has too. */
const ENTRIES: [RegExp, FileKind][] = [
  [/^word\/[^/]+\.xml$/, 'docx'],
  [/^ppt\/presentation\.xml$/, 'pptx'],
  [/^xl\/workbook\.xml$/, 'xlsx'],
  [/^contents\/section\d+\.xml$/, 'hwpx'],
  [/^meta-inf\/container\.xml$/, 'epub'],
]

function kindOf(zip: Zip): FileKind {
  const [, kind] = ENTRIES.find(([entry]) => zip.names.some((name) => entry.test(name))) ?? []
  if (kind) return kind
  if (zip.has('xl/workbook.bin')) throw unsupported('It is a binary Excel workbook (.xlsb). Save it as .xlsx.')
  if (!zip.has('content.xml')) throw unsupported('It is a zip archive, and no document that can be read. Unpack it.')
  const mediaType = zip.read('mimetype')?.toString() ?? ''
  return mediaType.includes('spreadsheet') ? 'ods' : /presentation|graphics/.test(mediaType) ? 'odp' : 'odt'
}

/** Reads a zip archive as the kind of document that its entries show. */
export const read: FileReader = async (bytes, options) => readAs(kindOf(openZip(bytes)), bytes, options)
