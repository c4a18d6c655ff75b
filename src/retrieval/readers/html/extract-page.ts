import type { Block } from './blocks.ts'
import { readBody } from './body.ts'
import type { ExtractionModel } from './classifier/model.ts'
import { isBoilerplateWorthKeeping, selectBlocks } from './classifier/select-blocks.ts'
import { isConsentNotice } from './consent.ts'
import type { FlatDom, Node } from './flat-dom.ts'
import { renderMarkdown } from './markdown/render.ts'
import { type Metadata, readHead, readMetadata } from './metadata.ts'
import { detectMissingContent, type MissingContent } from './missing-content.ts'
import { readThread } from './threads/read-thread.ts'
import { withReviewComments } from './threads/review-comments.ts'

export interface ExtractedPage extends Metadata, MissingContent {
  /** The main content. It is empty when there is an `obstacle`, or nothing but a site's menus. */
  markdown: string
}

/** The classifier learned from documents, and takes an app's short rows, such as an API's operations, for its controls. */
const isAppContent = (block: Block) =>
  !block.owner.inBoilerplate && (block.linked < 1 || isInButton(block.owner)) && !isConsentNotice(block)

/** A link inside a button labels a row that opens, and is no part of a menu. */
const isInButton = (node: Node | undefined, depth = 4): boolean =>
  node !== undefined && depth > 0 && (node.tag.name === 'button' || isInButton(node.parent, depth - 1))

/** The main content of a parsed page. Cross-validation passes its own `model`. */
export function extractPage(
  page: FlatDom,
  url: string | undefined,
  model: ExtractionModel,
  isApp = false,
): ExtractedPage {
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
  const main = hasContent ? chosen : chosen.fill(isBoilerplateWorthKeeping(blocks))
  const kept = isApp && !thread ? blocks.map((block, index) => main[index] || isAppContent(block)) : main
  const shown = withReviewComments(dom, blocks, { kept, posts: thread?.posts ?? [] })
  return { ...metadata, markdown: renderMarkdown(dom, head.base, blocks, shown.kept, shown.posts), ...missing }
}
