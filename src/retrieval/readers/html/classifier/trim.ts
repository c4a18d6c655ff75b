import type { Block } from '../blocks.ts'
import { KEYWORD_GROUP } from './class-keywords.ts'
import { isLink, type Layout, type LayoutBlock, lengthOf } from './layout.ts'
import {
  ADVERTISEMENT,
  ARTICLE_FOOTER,
  BYLINE,
  CREDIT,
  NUMBERED_FIGURE,
  RELATED_HEADING,
  RELATED_LABEL,
  RELATED_LINK,
} from './phrases.ts'

/** A longer block is prose, whatever phrase it holds. */
const MAX_PHRASE_LENGTH = 250
/** Captions that make up more of the kept text than this are a gallery's content. */
const MAX_CAPTION_SHARE = 0.3
/** An article's body is the smallest element with this share of the kept text. */
const BODY_SHARE = 0.7
/** After the body, a block from a different template needs this probability. */
const PROBABILITY_AFTER_BODY = 0.8
/** Dates, labels and author names often precede the text, so the first block needs this probability. */
const PROBABILITY_AT_START = 0.6
/** A shorter text is a notice, and is never trimmed. */
const MIN_ARTICLE_LENGTH = 400

/** Drops the lists of links under a heading such as "Most read", unless they are all there is. */
export function dropRelatedLinkLists({ items }: Layout, kept: boolean[]): void {
  if (!items.some((item, at) => kept[at] && !item.block.level && !isLink(item))) return
  items.forEach(({ block }, at) => {
    const leadsToLinks = (next: number) => next < items.length && isLink(items[next] as LayoutBlock)
    if (block.level === 1 || block.text.length > 30 || !(kept[at] || kept[at + 1])) return
    if (!leadsToLinks(at + 1) || !RELATED_HEADING.test(block.text)) return
    const last = items[at + 1]?.group.last ?? at
    kept[at] = false
    for (let next = at + 1; next <= last && leadsToLinks(next); next++) kept[next] = false
  })
}

/** Drops what a publisher adds to an article: captions, links to related pages, and its footer. */
export function trimArticle(layout: Layout, probabilities: number[], kept: boolean[]): void {
  if (lengthOf(layout.items.filter((_, at) => kept[at])) < MIN_ARTICLE_LENGTH) return
  if (!layout.isPlain) dropAfterBody(layout, probabilities, kept)
  dropInserts(layout.items, kept)
  dropEnds(layout, probabilities, kept)
}

function dropAfterBody({ items, boxes, root }: Layout, probabilities: number[], kept: boolean[]): void {
  let total = 0
  const keptUpTo = items.map((item, at) => (total += kept[at] ? item.stats.length : 0))
  const keptIn = (first: number, last: number) => (keptUpTo[last] ?? 0) - (keptUpTo[first - 1] ?? 0)
  const body = boxes.findLast((box) => box.count > 2 && keptIn(box.first, box.last) > BODY_SHARE * total) ?? root
  const kinds = new Set(items.filter((_, at) => kept[at] && body.holds(at)).map((item) => item.box.kind))
  items.forEach(({ block, box }, at) => {
    if (at <= body.last || block.kind !== 'text' || kinds.has(box.kind)) return
    if ((probabilities[at] ?? 0) < PROBABILITY_AFTER_BODY) kept[at] = false
  })
}

function dropInserts(items: LayoutBlock[], kept: boolean[]): void {
  const text = items.filter((_, at) => kept[at])
  const isGallery = lengthOf(text.filter(isCaption)) > MAX_CAPTION_SHARE * lengthOf(text)
  items.forEach((item, at) => {
    if (kept[at] && ((!isGallery && isCaption(item)) || isRelatedLink(item) || ADVERTISEMENT.test(item.block.text))) {
      kept[at] = false
    }
  })
}

function isCaption({ block, box }: LayoutBlock): boolean {
  if (block.kind === 'code' || block.level > 0) return false
  if (box.keywordGroups & KEYWORD_GROUP.caption) return block.kind === 'text' && !NUMBERED_FIGURE.test(block.text)
  return block.images.length > 0 && block.text.length < MAX_PHRASE_LENGTH && CREDIT.test(block.text)
}

function isRelatedLink({ block: { text, linked } }: LayoutBlock): boolean {
  if (linked < 0.3 || text.length > MAX_PHRASE_LENGTH) return false
  return RELATED_LABEL.test(text) || (linked > 0.5 && RELATED_LINK.test(text))
}

/** Drops bylines, footers and the like from both ends, up to the article's own text. */
function dropEnds({ items, head, isPlain }: Layout, probabilities: number[], kept: boolean[]): void {
  const left = items.flatMap(({ block }, at) => (kept[at] ? [{ block, at }] : []))
  const trimWhile = (order: typeof left, isExtra: (block: Block, probability: number) => boolean) => {
    for (const { block, at } of order.slice(0, order.length >> 1)) {
      if (block.kind !== 'text' || block.text.length > MAX_PHRASE_LENGTH || !isExtra(block, probabilities[at] ?? 0))
        return
      kept[at] = false
    }
  }
  // The headline is returned as the title.
  const isHeadline = ({ level, text }: Block) => level === 1 && head.title.includes(text)
  trimWhile(
    left,
    (block, probability) =>
      BYLINE.test(block.text) || (!isPlain && (probability < PROBABILITY_AT_START || isHeadline(block))),
  )
  trimWhile(
    left.toReversed(),
    ({ text, level, linked }) => ARTICLE_FOOTER.test(text) || (!isPlain && level > 0 && linked === 0),
  )
}
