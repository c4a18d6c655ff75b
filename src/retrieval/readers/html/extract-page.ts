import { readBody } from './body.ts'
import type { ExtractionModel } from './classifier/model.ts'
import { isBoilerplateWorthKeeping, selectBlocks } from './classifier/select-blocks.ts'
import { renderMarkdown } from './markdown/render.ts'
import { type Metadata, readHead, readMetadata } from './metadata.ts'
import { detectMissingContent, type MissingContent } from './missing-content.ts'
import { parseHtml } from './parse-html.ts'
import { readThread } from './threads/read-thread.ts'

export interface ExtractedPage extends Metadata, MissingContent {
  /** The main content. It is empty when there is an `obstacle`, or nothing but a site's menus. */
  markdown: string
}

/** `htmlToMarkdown` with a model of the caller's choice, as cross-validation needs. */
export function extractPage(html: string, url: string | undefined, model: ExtractionModel): ExtractedPage {
  const page = parseHtml(html)
  const head = readHead(page, url)
  const { dom, blocks } = readBody(page, head)
  const metadata = readMetadata(dom, head, blocks)
  const selection = selectBlocks(dom, head, blocks, model)
  const thread = readThread(dom, head, blocks, selection)
  const chosen = (thread ?? selection).kept
  const hasContent = chosen.includes(true)
  const missing = detectMissingContent(
    page,
    head,
    blocks,
    blocks.filter((_, at) => chosen[at]),
  )
  if (missing.obstacle) return { ...metadata, markdown: '', ...missing }
  const kept = hasContent ? chosen : chosen.fill(isBoilerplateWorthKeeping(blocks))
  return { ...metadata, markdown: renderMarkdown(dom, head.base, blocks, kept, thread?.posts), ...missing }
}
