import { DoornoteError } from '../../core/error.ts'
import type { FileReader } from './file-reader.ts'
import { FILE_TYPES } from './file-types.ts'
import { hasDrm, unsupported } from './read-errors.ts'

/** Files that pass for documents, and that their first bytes show to be unreadable. */
export const read: FileReader = async (bytes) => {
  const head = bytes.toString('latin1', 0, 1024)
  if (head.startsWith('HWP Document File')) throw unsupported('It is a file of Hangul 97 or older. Save it as .hwpx.')
  if (head.includes('<HWPML')) throw unsupported('It is in the old XML format of Hangul (HWPML). Save it as .hwpx.')
  if (FILE_TYPES.refused.signature?.test(head)) throw hasDrm()
  if (/<\?xml|MIME-Version/i.test(head))
    throw unsupported('It is XML or a web archive under the name of a document. Save it again.')
  throw new DoornoteError('page_unreadable', 'It is damaged, or locked by DRM: its content does not match its name.')
}
