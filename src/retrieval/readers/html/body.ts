import { type Block, splitBlocks } from './blocks.ts'
import { findArticle, MIN_ARTICLE_LENGTH } from './embedded/find-article.ts'
import { threadToHtml } from './embedded/thread-html.ts'
import { textToHtml } from './embedded/to-html.ts'
import type { FlatDom, Node } from './flat-dom.ts'
import type { Head } from './metadata.ts'
import { parseHtml } from './parse-html.ts'
import { isLoginPrompt, isPlaceholder, proseLength } from './prose.ts'
import { isFrame } from './shell.ts'
import { Visibility } from './visibility.ts'

export interface Body {
  dom: FlatDom
  blocks: Block[]
}

/** With this much visible prose, hidden text is never read. */
const ENOUGH_PROSE = 1500
/** Less prose than this may be only a banner or a teaser. More is too long for an injected instruction. */
const LITTLE_PROSE = 400
const PAYWALL_CLASS = /paywall|regwall|premium|subscriber|members?-only|\blocked/i

/**
 * The blocks that a reader sees. Hidden text is left out, unless the page shows next to nothing and ships its body
 * in a hidden container, in `<noscript>`, in JSON-LD or in its framework's data. What a paywall holds back is never read.
 */
export function readBody(dom: FlatDom, head: Head): Body {
  const visibility = new Visibility(dom, head.isPaywalled)
  const { blocks, collapsed } = splitBlocks(dom, visibility)
  if (head.isPaywalled || proseLength(blocks, ENOUGH_PROSE) >= ENOUGH_PROSE) return { dom, blocks }
  if (blocks.some((block) => !block.owner.inBoilerplate && isLoginPrompt(block))) return { dom, blocks }

  const candidates = collapsed
    .filter((node) => !node.inBoilerplate && !PAYWALL_CLASS.test(dom.className(node)))
    .sort((a, b) => b.size - a.size)
  // The largest may be a closed menu, so the next one is tried too.
  for (const container of candidates.slice(0, 2)) {
    const parts = partsOfBody(dom, container, candidates)
    const all = splitBlocks(dom, visibility, parts).blocks
    const shown = new Set(blocks.map((block) => block.pieces[0]))
    const hidden = all.filter((block) => !shown.has(block.pieces[0]))
    if (isBody(hidden, blocks)) {
      return { dom, blocks: all.filter((block) => !shown.has(block.pieces[0]) || !isPlaceholder(block)) }
    }
  }
  return readData(dom, head, blocks) ?? { dom, blocks }
}

/** The body from JSON-LD or a framework's data, if the page shows no more than what stands around it. */
function readData(dom: FlatDom, head: Head, blocks: Block[]): Body | undefined {
  // A summary under the headline is not the article, nor need the article repeat it.
  const summary = (head.meta.get('description') || head.meta.get('og:description'))?.trim()
  const shown = blocks.filter((block) => block.text !== summary && !isFrame(block))
  const { thread, body } = head.linked
  for (const html of [thread && threadToHtml(thread), body && textToHtml(body)]) {
    const stated = html ? readEmbedded(html) : undefined
    if (stated && isBody(stated.blocks, shown, true)) return stated
  }
  const shownProse = proseLength(shown, LITTLE_PROSE)
  const article = shownProse < LITTLE_PROSE ? findArticle(dom, head, blocks) : undefined
  if (!article) return undefined
  const embedded = readEmbedded(article.html)
  if (proseLength(embedded.blocks) < Math.max(MIN_ARTICLE_LENGTH, 2 * shownProse)) return undefined
  // A sentence that the page ships twice was rendered from the data, as the article's excerpt is.
  const sentence = firstSentence(shown)?.slice(0, 30)
  const isExcerpt =
    article.isTitled &&
    sentence &&
    dom.metadata.some((node) => node.tag.name === 'script' && dom.source(node).includes(sentence))
  return isExcerpt || isBody(embedded.blocks, shown, true) ? embedded : undefined
}

/** The body may be split over several similar siblings, unless the largest holds an `<article>` or `<main>`. */
function partsOfBody(dom: FlatDom, largest: Node, candidates: Node[]): Set<Node> {
  const count = (node: Node, names: RegExp) =>
    dom.nodes.slice(node.index, node.end).filter(({ tag }) => names.test(tag.name)).length
  if (count(largest, /^(?:article|main)$/) > 0) return new Set([largest])
  const isPart = (node: Node) =>
    node.parent === largest.parent &&
    node.tag === largest.tag &&
    node.size > largest.size / 2 &&
    count(node, /^(?:p|h\d)$/) > 1
  return new Set([largest, ...candidates.filter(isPart)])
}

/**
 * Whether hidden text is the page's body and not an injected remark: the visible content must be absent or much
 * shorter. JSON-LD is `declared` to be the body, so the checks on it are looser.
 */
function isBody(hidden: Block[], shown: Block[], declared = false): boolean {
  const [prose, shownProse] = [proseLength(hidden), proseLength(shown)]
  const own = shown.filter((block) => !block.owner.inBoilerplate && block.linked < 1)
  const isLoading = own.some(isPlaceholder)
  if (shownProse === 0) {
    const isRemark = !declared && own.length > 0 && !isLoading && hidden.length < 2 && prose < LITTLE_PROSE
    return (prose > 0 && !isRemark) || hidden.length > 10
  }
  const sentence = firstSentence(own)
  if (sentence && !hidden.some((block) => block.text.includes(sentence))) {
    return isLoading && shownProse < LITTLE_PROSE && hidden.length > 3 && prose > 5 * shownProse
  }
  if (!declared && hidden.length < 3) return false
  const hasTheTitle = hidden.some((block) => block.level === 1) && !own.some((block) => block.level === 1)
  if (isLoading || hasTheTitle) return prose > 3 * shownProse
  return shownProse < LITTLE_PROSE && prose > Math.max(LITTLE_PROSE, (declared || sentence ? 3 : 10) * shownProse)
}

/** The start of the first sentence under the title. A title with a sentence is an article, however short. */
function firstSentence(blocks: Block[]): string | undefined {
  const title = blocks.findIndex((block) => block.level === 1 || block.level === 2)
  if (title < 0) return undefined
  const isSentence = (block: Block) => block.level === 0 && /[.!?。…]$/.test(block.text) && !isPlaceholder(block)
  return blocks.slice(title).find(isSentence)?.text.slice(0, 60)
}

function readEmbedded(html: string): Body {
  const dom = parseHtml(html)
  return { dom, blocks: splitBlocks(dom, new Visibility(dom, false)).blocks }
}
