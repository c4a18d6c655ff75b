import { type Item, LANDMARKS, type Layout } from './layout.ts'

export const X = { th: 0.47, adapt: 1.2, gap: 0.15, head: 0.15, table: 1, plain: 1, list: 1 }

const bits = (...names: string[]) => names.reduce((mask, name) => mask | (1 << LANDMARKS.indexOf(name)), 0)
const FRAMING = bits('nav', 'aside', 'footer', 'button')
const MAIN = bits('main', 'article')

/** Turns chances into a choice that reads well: no holes in a table or list, no section without its heading. */
export function decide(layout: Layout, chances: number[]): boolean[] {
  const { items } = layout
  const threshold = thresholdFor(items, chances)
  const kept = chances.map((chance) => chance > threshold)
  if (X.plain) keepPlainPage(layout, kept)
  if (X.table) keepStructuresWhole(items, chances, kept, threshold)
  fillGaps(items, chances, kept)
  keepHeadings(items, chances, kept)
  return kept.includes(true) ? kept : kept.fill(true)
}

/** The cut that gives the best expected F1 is half of that F1, so a page with no sure content gets a lower one. */
function thresholdFor(items: Item[], chances: number[]): number {
  let threshold = X.th
  if (!X.adapt) return threshold
  for (let round = 0; round < 3; round++) {
    let [expected, hit, given] = [0, 0, 0]
    items.forEach(({ wording: { length } }, at) => {
      const chance = chances[at] ?? 0
      expected += chance * length
      if (chance <= threshold) return
      hit += chance * length
      given += length
    })
    threshold = X.th - X.adapt * (0.45 - hit / (given + expected))
  }
  return threshold
}

/** A page of up to this many blocks is a note or a snippet, with too little around them for the model to go by. */
const FEW_BLOCKS = 30
/** A block under an element whose words score below this is marked as a menu, banner or the like. */
const MARKED = -1.5

/** A small page, or one that is bare markup with no frame, is all content but for what is marked otherwise. */
function keepPlainPage({ items, root }: Layout, kept: boolean[]): void {
  if (items.length > FEW_BLOCKS && root.linked > 0.02 * root.length) return
  items.forEach(({ box, block }, at) => {
    if (box.landmarks & FRAMING || (box.named && box.worstNamed < MARKED)) return
    if (block.linked < 0.7 || box.landmarks & MAIN || block.level > 0) kept[at] = true
  })
}

/** The rows of a table, and the items of a list without links, stand or fall together. */
function keepStructuresWhole(items: Item[], chances: number[], kept: boolean[], threshold: number): void {
  const wholeOf = ({ block }: Item) =>
    block.table ?? (X.list && block.owner.tag.name === 'li' && block.linked < 0.7 ? block.owner.parent : undefined)
  let [start, mass, length] = [0, 0, 0]
  items.forEach((item, at) => {
    const whole = wholeOf(item)
    mass += (chances[at] ?? 0) * item.wording.length
    length += item.wording.length
    const next = items[at + 1]
    if (whole && next && wholeOf(next) === whole) return
    if (whole && (mass > threshold * length || kept.slice(start, at + 1).every(Boolean))) kept.fill(true, start, at + 1)
    else if (whole && item.block.table && kept[start]) kept[start] = true
    start = at + 1
    mass = 0
    length = 0
  })
}

/** Between two kept blocks, a listing, a table or a plain paragraph of the same text is part of that text. */
function fillGaps(items: Item[], chances: number[], kept: boolean[]): void {
  let last = -1
  items.forEach((item, at) => {
    if (!kept[at]) return
    const before = items[last]
    for (let between = last + 1; before && between < at; between++) {
      const gap = items[between]
      if (!gap || gap.box.landmarks & FRAMING) continue
      const isData = gap.block.kind !== 'text' && gap.block.linked < 0.7
      const isBare = !gap.box.named || gap.box.named === before.box.named || gap.box.named === item.box.named
      if ((isData || (isBare && gap.block.linked < 0.7)) && (chances[between] ?? 0) > X.gap) kept[between] = true
    }
    last = at
  })
}

/** A heading is kept if the text under it is. The title is not, since it is returned by itself. */
function keepHeadings(items: Item[], chances: number[], kept: boolean[]): void {
  const first = kept.indexOf(true)
  for (let at = items.length - 2; at > first; at--) {
    if (items[at]?.block.level && kept[at + 1] && (chances[at] ?? 0) > X.head) kept[at] = true
  }
}
