import { BLOCK_FEATURES, CONTEXT_FEATURES, commonBoxes, FEATURES } from './block-features.ts'
import type { Box, Layout, LayoutBlock } from './layout.ts'

/** A block this long and this probable is an anchor: it is assumed to be content. */
const ANCHOR_LENGTH = 80
const ANCHOR_PROBABILITY = 0.6

/**
 * Writes the features that locate the content, from the first estimate. A block's mass is its length times its
 * probability. Its confident mass uses the squared probability, which favours the sure blocks.
 */
export function writeContextFeatures(layout: Layout, probabilities: number[], rows: Float32Array): void {
  const { items, root } = layout
  sumIntoBoxes(layout, probabilities)
  const kinds = sumByKind(items, probabilities)
  const { wide, narrow, densest } = findCores(layout)
  const shared = commonBoxes(items, (densest.first + densest.last) >> 1)
  const total = root.confidentMass
  const densestKind = kinds.reduce((most, kind) => Math.max(most, kind.mass), 1)

  items.forEach((item, at) => {
    const { box, group, stats } = item
    const probability = probabilities[at] ?? 0
    const mass = probability * stats.length
    const kind = kinds[at] ?? { mass, length: stats.length, count: 1 }
    const others = (around: Box) => (around.mass - mass) / (around.length - stats.length + 1)
    const outer = group.wider
    let column = at * FEATURES + BLOCK_FEATURES
    rows[column++] = probability
    rows[column++] = total
    rows[column++] = probability - root.confidentMass / root.mass
    rows[column++] = others(group)
    rows[column++] = group.confidentMass / total
    rows[column++] = others(outer)
    rows[column++] = outer.confidentMass / total
    rows[column++] = others(outer.wider)
    rows[column++] = outer.wider.confidentMass / total
    rows[column++] = group.direct / densest.direct
    rows[column++] = box.branch.mass / box.branch.length
    rows[column++] = box.branch.confidentMass / total
    rows[column++] = box.branch.count
    rows[column++] = box.branch.linked / box.branch.length
    rows[column++] = (total - box.branch.confidentMass) / (box.branch.length + 1)
    rows[column++] = distance(wide, at)
    rows[column++] = distance(narrow, at)
    rows[column++] = distance(densest, at)
    rows[column++] = densest.confidentMass / total
    rows[column++] = (shared[at]?.confidentMass ?? 0) / total
    rows[column++] = (shared[at]?.mass ?? 0) / (shared[at]?.length ?? 1)
    rows[column++] = item.block.owner.depth - densest.node.depth
    rows[column++] = box.path - densest.path
    rows[column++] = box.inner - densest.inner
    rows[column++] = kind.mass / kind.length
    rows[column++] = kind.mass / densestKind
    rows[column++] = kind.length / kind.count
    rows[column] = box.card ? box.card.mass / box.card.length : -1
  })
  writeSweep(layout, probabilities, rows, 1, BLOCK_FEATURES + CONTEXT_FEATURES - 14)
  writeSweep(layout, probabilities, rows, -1, BLOCK_FEATURES + CONTEXT_FEATURES - 7)
}

/** For each block, the sums over all blocks of its kind. */
export function sumByKind(items: LayoutBlock[], probabilities: number[]) {
  const byKind = new Map<number, { mass: number; length: number; count: number }>()
  return items.map(({ box, stats }, at) => {
    const kind = byKind.get(box.kind) ?? { mass: 0, length: 0, count: 0 }
    if (kind.count++ === 0) byKind.set(box.kind, kind)
    kind.mass += (probabilities[at] ?? 0) * stats.length
    kind.length += stats.length
    return kind
  })
}

function sumIntoBoxes({ items, boxes }: Layout, probabilities: number[]): void {
  for (const box of boxes) {
    box.mass = 1e-3
    box.confidentMass = 1e-3
    box.direct = 1e-3
  }
  items.forEach(({ box, group, stats }, at) => {
    const probability = probabilities[at] ?? 0
    const mass = probability * stats.length
    box.mass += mass
    box.confidentMass += probability * mass
    group.direct += probability * mass
  })
  for (let at = boxes.length - 1; at > 0; at--) {
    const box = boxes[at]
    if (!box?.parent) continue
    box.parent.mass += box.mass
    box.parent.confidentMass += box.confidentMass
  }
}

/**
 * The smallest boxes with most of the content and with half of it, and the box with the most in its own blocks.
 * Also gives each box its branch: the largest box around it that has less than half.
 */
function findCores({ boxes, root }: Layout) {
  let wide = root
  let narrow = root
  let densest = root
  for (const box of boxes) {
    if (box.count > 1 && box.confidentMass > 0.85 * root.confidentMass) wide = box
    if (box.count > 1 && box.confidentMass > 0.5 * root.confidentMass) narrow = box
    if (box.direct > densest.direct) densest = box
    box.branch = box.parent && box.parent.confidentMass <= 0.5 * root.confidentMass ? box.parent.branch : box
  }
  return { wide, narrow, densest }
}

/** How many blocks lie between a block and a box: negative before it, 0 inside, positive after. */
const distance = (box: Box, at: number): number => (at < box.first ? at - box.first : Math.max(at - box.last, 0))

/** Scans the page in one direction, and writes seven features about the preceding blocks. */
function writeSweep(
  { items, root }: Layout,
  probabilities: number[],
  rows: Float32Array,
  step: number,
  offset: number,
): void {
  let near = 0
  let far = 0
  let farWeight = 1
  let confidentMass = 0
  let sinceAnchor = 1000
  let skipped = 0
  for (let at = step > 0 ? 0 : items.length - 1; at >= 0 && at < items.length; at += step) {
    let column = at * FEATURES + offset
    rows[column++] = probabilities[at - step] ?? 0
    rows[column++] = near
    rows[column++] = far / farWeight
    rows[column++] = confidentMass / root.confidentMass
    rows[column++] = confidentMass
    rows[column++] = sinceAnchor
    rows[column] = skipped
    const probability = probabilities[at] ?? 0
    const length = items[at]?.stats.length ?? 0
    const isAnchor = length >= ANCHOR_LENGTH && probability >= ANCHOR_PROBABILITY
    near = 0.6 * near + 0.4 * probability
    far = 0.85 * far + probability * length
    farWeight = 0.85 * farWeight + length
    confidentMass += probability * probability * length
    sinceAnchor = isAnchor ? 0 : sinceAnchor + 1
    skipped = isAnchor ? 0 : skipped + (1 - probability) * length
  }
}
