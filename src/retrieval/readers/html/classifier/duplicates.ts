import { isHeading, isLink, type Layout, type LayoutBlock, landmarkBits } from './layout.ts'

/** Shorter texts, such as "In stock" or "Yes.", are often repeated on purpose. */
const MIN_LENGTH = 40
/** A repeated text this long is a duplicate even if its neighbours are not. */
const SURE_LENGTH = 120
const QUOTE = landmarkBits('blockquote')

/**
 * Drops the second copy of a text that a page ships once for each screen width, or for each turn of a carousel. A text
 * that recurs under another heading, beside the first, or as a quote is meant to be read again, and stays.
 */
export function dropDuplicates({ items }: Layout, kept: boolean[]): void {
  dropRepeatedNames(items, kept)
  const firsts = new Map<number, { item: LayoutBlock; section: number }>()
  let section = 0
  const isRepeat = items.map((item, at) => {
    const { block, stats } = item
    if (isHeading(item)) section = stats.key
    if (!kept[at] || block.kind !== 'text') return false
    const first = firsts.get(stats.key)
    if (!first) firsts.set(stats.key, { item, section })
    return first?.section === section && first.item.group !== item.group && first.item.block.text === block.text
  })
  const isCopy = ({ stats, box }: LayoutBlock, at: number) =>
    isRepeat[at] &&
    !(box.landmarks & QUOTE) &&
    stats.length >= (isRepeat[at - 1] || isRepeat[at + 1] ? MIN_LENGTH : SURE_LENGTH)
  // Backwards, so that a repeated heading goes with the text under it.
  let isUnderCopy = false
  for (let at = items.length - 1; at >= 0; at--) {
    const item = items[at] as LayoutBlock
    isUnderCopy = item.block.level ? isUnderCopy && isRepeat[at] === true : isCopy(item, at) === true
    if (isUnderCopy) kept[at] = false
  }
}

/** A card often gives its name twice in a row, over its picture and as its heading. The later one stays. */
function dropRepeatedNames(items: LayoutBlock[], kept: boolean[]): void {
  let last = -1
  items.forEach((item, at) => {
    if (!kept[at]) return
    const before = items[last]
    const isName = item.block.kind === 'text' && (item.block.level > 0 || isLink(item))
    if (isName && before?.block.text === item.block.text && before.box.kind !== item.box.kind) kept[last] = false
    last = at
  })
}
