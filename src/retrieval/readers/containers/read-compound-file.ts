import type { FileReader } from '../file-reader.ts'
import type { FileKind } from '../file-types.ts'
import { readAs } from '../read-as.ts'
import { hasDrm, hasPassword, unsupported } from '../read-errors.ts'
import { type CompoundFile, openCompoundFile } from './compound-file.ts'

/** The stream that shows each kind. */
const STREAMS: [string, FileKind][] = [
  ['FileHeader', 'hwp'],
  ['WordDocument', 'doc'],
  ['PowerPoint Document', 'ppt'],
  ['Workbook', 'xls'],
]

function kindOf(file: CompoundFile): FileKind {
  if (file.names.some((name) => /drm(encrypted|content|transform)/.test(name))) throw hasDrm()
  if (file.has('EncryptedPackage') || file.has('EncryptedSummary')) throw hasPassword()
  const [, kind] = STREAMS.find(([stream]) => file.has(stream)) ?? []
  if (kind) return kind
  if (file.has('Book')) throw unsupported('It is a workbook of Excel 95 or older. Save it as .xlsx.')
  throw unsupported('It is a compound file, such as an Outlook message, and no document that can be read.')
}

/** Reads a compound file as the kind of document that its streams show. */
export const read: FileReader = async (bytes, options) => readAs(kindOf(openCompoundFile(bytes)), bytes, options)
