import { splitBlocks } from '../extract/blocks.ts'
import { renderMarkdown } from '../extract/markdown/render.ts'
import { squeeze } from '../extract/outline.ts'
import { readOutline } from '../extract/read-outline.ts'
import { Visibility } from '../extract/visibility.ts'

/** All the text that a reader sees. `htmlToMarkdown` picks a page's main part, but in a private file every part counts. */
export function wholeHtml(html: string): { title: string; markdown: string } {
  const outline = readOutline(html)
  const { blocks } = splitBlocks(outline, new Visibility(outline))
  const title = outline.metadata.find((node) => node.tag.name === 'title')
  return {
    title: title ? squeeze(outline.text(title)) : '',
    markdown: renderMarkdown(
      { outline, base: undefined },
      blocks,
      blocks.map(() => true),
    ),
  }
}
