import { readBody } from '../readers/html/body.ts'
import { renderMarkdown } from '../readers/html/markdown/render.ts'
import { readHead } from '../readers/html/metadata.ts'
import { parseHtml } from '../readers/html/parse-html.ts'

/** All the text that a reader sees. `htmlToMarkdown` picks a page's main part, but in a private file every part counts. */
export function wholeHtml(html: string): { title: string; markdown: string } {
  const page = parseHtml(html)
  const head = readHead(page, undefined)
  const { dom, blocks } = readBody(page, head)
  const all = blocks.map(() => true)
  return { title: head.title, markdown: renderMarkdown(dom, head.base, blocks, all) }
}
