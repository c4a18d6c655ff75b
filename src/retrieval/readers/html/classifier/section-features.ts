import { FEATURES, SECTION_FEATURES } from './block-features.ts'
import { FLOAT_ZERO, type Layout, type LayoutBlock } from './layout.ts'

/** Sums over some blocks. All but `count` and `prices` are weighted by length. */
class Sums {
  readonly first: number
  count = 0
  prices = 0
  length = FLOAT_ZERO
  mass = FLOAT_ZERO
  own = FLOAT_ZERO
  linked = FLOAT_ZERO

  constructor(first: number) {
    this.first = first
  }

  add({ stats: { length, hasPrice }, own, block }: LayoutBlock, probability: number): void {
    this.count++
    this.prices += Number(hasPrice)
    this.length += length
    this.mass += probability * length
    this.own += own * length
    this.linked += block.linked * length
  }

  write(rows: Float32Array, start: number, pageLength: number): number {
    let column = start
    rows[column++] = this.count
    rows[column++] = this.length / pageLength
    rows[column++] = this.mass / this.length
    rows[column++] = this.own / this.length
    rows[column++] = this.linked / this.length
    rows[column++] = this.prices / this.count
    return column
  }
}

/**
 * Writes what a block shares with the others under its nearest heading, under its nearest `h1` or `h2`, and of its
 * template. On a shop's page, reviews and suggestions differ from the description as whole sections, not line by line.
 */
export function writeSectionFeatures({ items, head, root }: Layout, probabilities: number[], rows: Float32Array): void {
  const templates = new Map<number, Sums>()
  let section = new Sums(0)
  let chapter = new Sums(0)
  let sinceTitle = 0
  const sums = items.map((item, at) => {
    const { level } = item.block
    if (level) section = new Sums(at)
    if (level === 1 || level === 2) {
      chapter = new Sums(at)
      sinceTitle = level === 1 ? 0 : sinceTitle + 1
    }
    const template = templates.get(item.box.kind) ?? new Sums(at)
    if (template.count === 0) templates.set(item.box.kind, template)
    const probability = probabilities[at] ?? 0
    section.add(item, probability)
    chapter.add(item, probability)
    template.add(item, probability)
    return { section, chapter, template, sinceTitle }
  })
  const types = `${head.linked.types.join(' ')} ${head.meta.get('og:type')}`
  const isProduct = Number(/product/i.test(types))
  const isList = Number(/ItemList|Collection/.test(types))
  sums.forEach(({ section, chapter, template, sinceTitle }, at) => {
    let column = (at + 1) * FEATURES - SECTION_FEATURES
    column = section.write(rows, column, root.length)
    column = chapter.write(rows, column, root.length)
    column = template.write(rows, column, root.length)
    rows[column++] = sinceTitle
    rows[column++] = items[chapter.first]?.own ?? 0
    rows[column++] = at - template.first
    rows[column++] = isProduct
    rows[column++] = isList
    rows[column++] = root.length
    rows[column] = items.length
  })
}
