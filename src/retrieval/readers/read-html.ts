import { withoutFragment } from '../../core/without-fragment.ts'
import { decodeText, decodeUnchecked } from './decode-text.ts'
import type { FileContent, FileReader } from './file-reader.ts'
import { readBody } from './html/body.ts'
import { shippedModel } from './html/classifier/model.ts'
import { selectBlocks } from './html/classifier/select-blocks.ts'
import { extractPage } from './html/extract-page.ts'
import { renderMarkdown } from './html/markdown/render.ts'
import { readHead } from './html/metadata.ts'
import { parseHtml } from './html/parse-html.ts'
import { findParts } from './html/threads/post-parts.ts'
import { readThread } from './html/threads/read-thread.ts'

export const read: FileReader = async (bytes, { url, charset, cutBy, isApp, htmlLimits }) => {
  if (!url) return wholeHtml(await decodeText(bytes, { markup: true }), { findsPosts: true })
  const { text: html, check } = await decodeUnchecked(bytes, { charset, cutBy, markup: true })
  const page = parseHtml(html)
  if (htmlLimits && (page.nodes.length > htmlLimits.nodes || page.root.size > htmlLimits.characters))
    return { sections: [], isOverLimits: true }
  const { markdown, forward, obstacle, ...metadata } = extractPage(page, url, shippedModel(), isApp)
  // A refresh to the page's own URL is ignored.
  if (forward && withoutFragment(forward) !== url) return { sections: [], forward }
  if (obstacle) return { sections: [], obstacle, markdownUrl: metadata.markdownUrl }
  // Only the extracted text is checked: invalid bytes in a comment or a script do no harm.
  check(metadata.title + markdown)
  return { ...metadata, sections: [{ text: markdown }] }
}

/** All visible text, where `extractPage` keeps only the main content. */
export function wholeHtml(html: string, { findsPosts = false } = {}): FileContent {
  const page = parseHtml(html)
  const head = readHead(page, undefined)
  const { dom, blocks } = readBody(page, head)
  const all = blocks.map(() => true)
  // Most files have no bylines, and are spared the classifier.
  const hasBylines = findsPosts && findParts(dom, blocks).filter(({ kind }) => kind === 'author').length > 1
  const thread = hasBylines ? readThread(dom, head, blocks, selectBlocks(dom, head, blocks, shippedModel())) : undefined
  return { title: head.title, sections: [{ text: renderMarkdown(dom, head.base, blocks, all, thread?.owners) }] }
}
