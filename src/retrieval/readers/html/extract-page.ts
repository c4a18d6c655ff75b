import { readBody } from './body.ts'
import { chooseBlocks, isFrameWorthReading } from './choice/choose.ts'
import type { Model } from './choice/model.ts'
import { type DeadEnd, findDeadEnd } from './dead-ends.ts'
import { renderMarkdown } from './markdown/render.ts'
import { describe, type Metadata, readHead } from './metadata.ts'
import { readOutline } from './read-outline.ts'

export interface ExtractedPage extends Metadata, DeadEnd {
  /** The main content. It is empty when there is an `obstacle`, or nothing but a site's menus. */
  markdown: string
}

/** `htmlToMarkdown` with a model of the caller's choice, as cross-validation needs. */
export function extractPage(html: string, url: string | undefined, model: Model): ExtractedPage {
  const page = readOutline(html)
  const head = readHead(page, url)
  const { outline, blocks } = readBody(page, head)
  const metadata = describe(outline, head, blocks)
  const chosen = chooseBlocks(outline, head, blocks, model)
  const hasContent = chosen.includes(true)
  const deadEnd = findDeadEnd(page, head, blocks, hasContent)
  if (deadEnd.obstacle) return { ...metadata, markdown: '', ...deadEnd }
  const kept = hasContent ? chosen : chosen.fill(isFrameWorthReading(blocks))
  return { ...metadata, markdown: renderMarkdown(outline, head.base, blocks, kept), ...deadEnd }
}
