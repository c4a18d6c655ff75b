import { sumByKind } from './context-features.ts'
import { dropDuplicates } from './duplicates.ts'
import { isHeading, isLink, type Layout, type LayoutBlock, landmarkBits, lengthOf } from './layout.ts'
import { dropRelatedLinkLists, trimArticle } from './trim.ts'

const BOILERPLATE_LANDMARKS = landmarkBits('nav', 'aside', 'footer', 'button')
const MAIN = landmarkBits('main', 'article')

const USUAL_THRESHOLD = 0.46
const USUAL_F1 = 0.9
const LOWEST_THRESHOLD = 0.2
/** A class or id with a lower score marks boilerplate, such as a menu or a banner. */
const BOILERPLATE_NAME_SCORE = -1
/** A heading above kept text needs only this probability. */
const HEADING_PROBABILITY = 0.15

/** Fewer rows than this may be a calendar or a form. */
const MANY_ROWS = 10

const isBoilerplate = ({ box }: LayoutBlock): boolean =>
  (box.landmarks & BOILERPLATE_LANDMARKS) !== 0 || box.worstNamed < BOILERPLATE_NAME_SCORE

/**
 * Decides which blocks to keep, from their probabilities. Rules keep tables and lists whole, and headings with their
 * sections. Nothing is kept only when the whole page is boilerplate.
 */
export function postProcess(layout: Layout, estimates: number[]): boolean[] {
  const { items } = layout
  const isArticle = (layout.kinds[0] ?? 0) > 0
  const probabilities = isArticle ? estimates : raiseToTemplateMean(items, estimates)
  const threshold = thresholdFor(items, probabilities)
  const kept = items.map((item, at) => (probabilities[at] ?? 0) > (isBoilerplate(item) ? USUAL_THRESHOLD : threshold))
  if (layout.isPlain) keepPlainPage(items, kept)
  keepStructuresWhole(items, probabilities, kept, threshold)
  keepMainTable(items, kept)
  keepListings(items, kept)
  fillGaps(items, kept)
  keepHeadings(items, probabilities, kept)
  dropDuplicates(layout, kept)
  dropRelatedLinkLists(layout, kept)
  // A plain page with no boilerplate is a document, not a publisher's article, so it is not trimmed.
  if (isArticle && (!layout.isPlain || items.some(isBoilerplate))) trimArticle(layout, probabilities, kept)
  return kept.includes(true) ? kept : items.map((item) => !isBoilerplate(item))
}

/** Raises each block to the mean probability of its template, so that posts or product cards are kept together. */
function raiseToTemplateMean(items: LayoutBlock[], probabilities: number[]): number[] {
  const kinds = sumByKind(items, probabilities)
  return probabilities.map((probability, at) =>
    Math.max(probability, (kinds[at]?.mass ?? 0) / (kinds[at]?.length ?? 1)),
  )
}

/** The best threshold depends on the expected F1, so a page with no sure content gets a lower one. */
function thresholdFor(items: LayoutBlock[], probabilities: number[]): number {
  let threshold = USUAL_THRESHOLD
  for (let round = 0; round < 3; round++) {
    let expected = 0
    let hit = 0
    let given = 0
    items.forEach(({ stats: { length } }, at) => {
      const probability = probabilities[at] ?? 0
      expected += probability * length
      if (probability <= threshold) return
      hit += probability * length
      given += length
    })
    const f1 = (2 * hit) / (given + expected)
    threshold = Math.max(LOWEST_THRESHOLD, USUAL_THRESHOLD + 0.75 * (f1 - USUAL_F1))
  }
  return threshold
}

/** On a plain page, keeps everything that is not marked as boilerplate. */
function keepPlainPage(items: LayoutBlock[], kept: boolean[]): void {
  // With no class, id or boilerplate on the page, links are not treated as menus.
  const isBare = items.every((item) => !item.box.named && !isBoilerplate(item)) && items[0]?.block.level === 1
  items.forEach((item, at) => {
    if (!isBoilerplate(item) && (!isLink(item) || isBare || item.box.landmarks & MAIN)) kept[at] = true
  })
}

/** The rows of a table, and the items of a list, are all kept if most of them are. */
function keepStructuresWhole(items: LayoutBlock[], probabilities: number[], kept: boolean[], threshold: number): void {
  const wholeOf = ({ block }: LayoutBlock) =>
    block.table ?? (block.owner.tag.name === 'li' ? block.owner.parent : undefined)
  let start = 0
  let mass = 0
  let length = 0
  items.forEach((item, at) => {
    const whole = wholeOf(item)
    mass += (probabilities[at] ?? 0) * item.stats.length
    length += item.stats.length
    const next = items[at + 1]
    if (whole && next && wholeOf(next) === whole) return
    if (whole && mass > threshold * length) kept.fill(true, start, at + 1)
    // Markdown takes the first row that is kept for the table's head.
    else if (item.block.table && kept.slice(start, at + 1).includes(true)) kept[start] = true
    start = at + 1
    mass = 0
    length = 0
  })
}

/** The model scores tables of numbers badly. They are kept when they are longer than all other kept text. */
function keepMainTable(items: LayoutBlock[], kept: boolean[]): void {
  const isRow = (item: LayoutBlock) => item.block.kind === 'row' && item.block.linked < 0.5 && !isBoilerplate(item)
  const rows = items.filter(isRow)
  if (rows.length < MANY_ROWS || lengthOf(rows) < lengthOf(items.filter((item, at) => kept[at] && !isRow(item)))) return
  const tables = new Set(rows.map(({ block }) => block.table))
  items.forEach(({ block }, at) => {
    if (tables.has(block.table)) kept[at] = true
  })
}

/** A numbered source file or a diff is what its page is for, and the training pages have next to none. */
function keepListings(items: LayoutBlock[], kept: boolean[]): void {
  items.forEach(({ block }, at) => {
    if (block.kind === 'code' && block.owner.tag.name === 'table' && !block.owner.inBoilerplate) kept[at] = true
  })
}

/**
 * Between two kept blocks, keeps code, tables, and blocks under the same class or id. After the last kept block, keeps
 * only the code, table or list that directly follows it.
 */
function fillGaps(items: LayoutBlock[], kept: boolean[]): void {
  let before: LayoutBlock | undefined
  let next = 0
  items.forEach((item, at) => {
    if (next >= 0 && next <= at) next = kept.indexOf(true, at + 1)
    if (!kept[at] && before && !(item.box.landmarks & BOILERPLATE_LANDMARKS)) {
      const after = items[next]
      const follows = kept[at - 1] === true
      const isAlike = item.box.named === before.box.named
      const isItem = isAlike && follows && item.block.owner.tag.name === 'li'
      if (isLink(item)) kept[at] = isItem && after !== undefined && before.block.owner.tag.name === 'li'
      else if (item.block.kind !== 'text') kept[at] = after !== undefined || (follows && !isBoilerplate(item))
      else
        kept[at] =
          (isAlike && after !== undefined && after.box.named === item.box.named) || (isItem && !isBoilerplate(item))
    }
    if (kept[at]) before = item
  })
}

/** A heading is kept if the text under it is. The title is left to the model, since it is also returned by itself. */
function keepHeadings(items: LayoutBlock[], probabilities: number[], kept: boolean[]): void {
  const first = kept.indexOf(true)
  for (let at = items.length - 2; at > first; at--) {
    const [item, next] = [items[at], items[at + 1]]
    if (!item || !isHeading(item) || !kept[at + 1]) continue
    // A definition says nothing without its term, even where that is a link.
    const isTerm =
      item.block.owner.tag.name === 'dt' && item.block.owner.parent?.contains(next?.block.owner ?? item.block.owner)
    if (
      isTerm ||
      (probabilities[at] ?? 0) > HEADING_PROBABILITY ||
      (item.box.named === next?.box.named && !isLink(item))
    )
      kept[at] = true
  }
}
