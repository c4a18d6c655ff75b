import { readBody } from '../readers/html/body.ts'
import { renderMarkdown } from '../readers/html/markdown/render.ts'
import { readHead } from '../readers/html/metadata.ts'
import { readOutline } from '../readers/html/read-outline.ts'

/** All the text that a reader sees. `htmlToMarkdown` picks a page's main part, but in a private file every part counts. */
export function wholeHtml(html: string): { title: string; markdown: string } {
  const page = readOutline(html)
  const head = readHead(page, undefined)
  const { outline, blocks } = readBody(page, head)
  const all = blocks.map(() => true)
  return { title: head.title, markdown: renderMarkdown(outline, head.base, blocks, all) }
}
