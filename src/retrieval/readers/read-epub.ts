import { child, children, descendants, indexBy, textOf } from './containers/xml.ts'
import { openZip, resolveEntry } from './containers/zip.ts'
import { decodeText } from './decode-text.ts'
import { createUnread } from './document/unread.ts'
import type { FileReader } from './file-reader.ts'
import { hasDrm } from './read-errors.ts'
import { wholeHtml } from './read-html.ts'

/** XHTML may close any element in its opening tag. Read as HTML, a `<title/>` would swallow the chapter. */
const SELF_CLOSED = /<(?!br\b)([a-z][\w:-]*)(\s[^<>]*)?\/>/gi

/** A book's chapters, in reading order. */
export const read: FileReader = async (bytes) => {
  const zip = openZip(bytes)
  const name = descendants(zip.requiredXml('META-INF/container.xml'), 'rootfile')[0]?.attributes['full-path'] ?? ''
  const book = zip.requiredXml(name)
  const items = indexBy(children(child(book, 'manifest')), 'id')
  // A book with no DRM may list its fonts here too.
  const encrypted = new Set(
    descendants(zip.xml('META-INF/encryption.xml'), 'CipherReference').map(({ attributes }) =>
      resolveEntry('', attributes.URI ?? ''),
    ),
  )
  const unread = createUnread()
  const chapters: string[] = []
  for (const { attributes } of children(child(book, 'spine'), 'itemref')) {
    const { href = '', 'media-type': type = 'html' } = items.get(attributes.idref)?.attributes ?? {}
    const entry = resolveEntry(name, href)
    if (encrypted.has(entry)) throw hasDrm()
    const data = type.includes('html') ? zip.read(entry) : undefined
    if (!data) unread.name(`the chapter ${entry}, which is ${zip.has(entry) ? 'no text' : 'missing'}`)
    const html = data ? await decodeText(data, { markup: true }) : ''
    unread.count('picture', html.match(/<(img|image)\s/g)?.length ?? 0)
    chapters.push(wholeHtml(html.replace(SELF_CLOSED, '<$1$2></$1>')).sections[0]?.text ?? '')
  }
  const field = (key: string) => textOf(descendants(child(book, 'metadata'), key)[0]).trim() || undefined
  const sections = [{ text: chapters.filter(Boolean).join('\n\n') }]
  return {
    title: field('title'),
    author: field('creator'),
    language: field('language'),
    sections,
    unread: unread.list(),
  }
}
