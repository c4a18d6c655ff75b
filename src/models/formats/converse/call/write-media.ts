import type { FilePart, ImagePart } from '../../../../core/message.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import type { UniqueNames } from '../../wire-names.ts'
import type { Block } from '../wire.ts'

const IMAGE_TYPE = /^image\/(png|jpe?g|gif|webp)$/

const DOCUMENT_FORMATS = new Map([
  ['application/pdf', 'pdf'],
  ['text/csv', 'csv'],
  ['text/html', 'html'],
  ['text/markdown', 'md'],
  ['text/plain', 'txt'],
  ['application/msword', 'doc'],
  ['application/vnd.ms-excel', 'xls'],
  ['application/vnd.openxmlformats-officedocument.wordprocessingml.document', 'docx'],
  ['application/vnd.openxmlformats-officedocument.spreadsheetml.sheet', 'xlsx'],
])

/** Converse takes only ASCII letters, digits, single spaces, hyphens and brackets in a document's name. */
function documentName(name = ''): string {
  const words = name
    .slice(0, 150)
    .replace(/\.\w+$/, '')
    .match(/[a-zA-Z0-9()[\]-]+/g)
  return words?.join(' ') ?? 'document'
}

export function writeMedia(part: ImagePart | FilePart, names: UniqueNames, upstream: Upstream): Block {
  const what = part.type === 'image' ? 'An image' : 'A document'
  if ('url' in part.media) throw cannotExpress(`${what} given by URL (send its bytes instead)`, upstream)
  const mediaType = part.media.mediaType.toLowerCase()
  const source = { bytes: part.media.data }
  const image = IMAGE_TYPE.exec(mediaType)?.[1]?.replace('jpg', 'jpeg')
  if (image) return { image: { format: image, source } }
  const format = DOCUMENT_FORMATS.get(mediaType) ?? (mediaType.startsWith('text/') ? 'txt' : undefined)
  if (part.type === 'image' || !format) throw cannotExpress(`${what} of type ${mediaType.slice(0, 100)}`, upstream)
  return { document: { format, name: names.take(documentName(part.name)), source } }
}
