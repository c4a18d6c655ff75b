import { renderDocument } from '../document/blocks.ts'
import type { FileReader } from '../file-reader.ts'
import { pageColorOf } from './odf-colors.ts'
import { blocksOf, openOdf } from './odf-text.ts'

/** An OpenDocument text. Page headers and footers come first, once each. */
export const read: FileReader = async (bytes) => {
  const context = openOdf(bytes)
  const { title, body, masterPages, masterStyles, visibility, unread } = context
  const text = visibility.on(pageColorOf(body, masterPages, masterStyles), () => {
    const blocks = blocksOf(body, context)
    return renderDocument(
      masterPages.flatMap((page) => blocksOf(page, { ...context, styles: masterStyles })),
      blocks,
    )
  })
  return { title, sections: [{ text }], unread: unread.list() }
}
