import { distinctBlocks, renderBlocks } from '../document/blocks.ts'
import type { FileReader } from '../file-reader.ts'
import { blocksOf, openOdf } from './odf-text.ts'

/** An OpenDocument text. Page headers and footers come first, once each. */
export const read: FileReader = async (bytes) => {
  const context = openOdf(bytes)
  const body = blocksOf(context.body, context)
  const margins = distinctBlocks(context.masterPages.flatMap((page) => blocksOf(page, context)))
  return {
    title: context.title,
    sections: [{ text: renderBlocks([...margins, ...body]) }],
    unread: context.unread.list(),
  }
}
