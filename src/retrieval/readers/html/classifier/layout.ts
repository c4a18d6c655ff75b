import type { Block } from '../blocks.ts'
import type { FlatDom, Node } from '../flat-dom.ts'
import type { Head } from '../metadata.ts'
import { ATTRIBUTE, extendKey, nameKey, tagNamed } from '../tags.ts'
import { KEYWORD_GROUP, keywordGroupsOf } from './class-keywords.ts'
import { addNameTokens, NAMESPACE, TextStats, tokenOf } from './text-stats.ts'

/** Elements whose presence above a block is a feature. Each has the bit of its position. */
export const LANDMARKS = 'nav header footer aside form main article figure li blockquote table button label'.split(' ')
const LANDMARK_BITS = new Map(LANDMARKS.map((name, at) => [tagNamed(name), 1 << at]))
export const landmarkBits = (...names: string[]): number =>
  names.reduce((mask, name) => mask | (1 << LANDMARKS.indexOf(name)), 0)
const FIGCAPTION = tagNamed('figcaption')
const NAMING = new Set([ATTRIBUTE.class, ATTRIBUTE.id, ATTRIBUTE.role, ATTRIBUTE.itemprop, ATTRIBUTE['data-testid']])
/** How much of a class list or an address is cut into words. */
const NAME_SAMPLE = 160
const TEXT_TOKENS = 24
export const FEW_BLOCKS = 30
/** An element with more of the page's text is a wrapper, and a class such as `has-sidebar` says nothing of its parts. */
const WRAPPER_SHARE = 0.4

/** Zero, for a field that will hold fractions. Starting from a plain 0, V8 would reshape the object again and again. */
export const FLOAT_ZERO = -0

/** A range of `Layout.tokens`, and its lexicon scores; see `scoreTokens`. */
export class ScoredTokens {
  tokensFrom = 0
  tokensTo = 0
  path = FLOAT_ZERO
  inner = FLOAT_ZERO
  own = FLOAT_ZERO
}

/** An element's tag, classes, id and role, as tokens. */
export class ElementName extends ScoredTokens {
  /** Whether it has a class, an id or a role. */
  hasWords = false
  classKey = 0
  keywordGroups = 0
}

/** An element that holds at least one block, with sums over the blocks that it holds. */
export class Box {
  readonly node: Node
  readonly name: ElementName
  readonly parent: Box | undefined
  readonly landmarks: number
  /** A template id: equal for boxes with the same tag and first class, whose parents have the same id. */
  readonly kind: number
  /** The nearest box, itself included, that has a class, an id or a role. */
  named: Box | undefined
  /** The `KEYWORD_GROUP` bits of its own name and of those above it. */
  keywordGroups: number
  /** The first and last of its blocks. */
  readonly first: number
  last: number
  length = FLOAT_ZERO
  linked = FLOAT_ZERO
  headings = 0
  images = 0
  prices = 0
  /** The nearest box above that holds more blocks. */
  wider: Box = this
  /** How many boxes on the page are of its kind. */
  alike = 1
  /** The nearest box, itself included, that holds several blocks and repeats a template: a card or a post. */
  card: Box | undefined = undefined

  // Lexicon scores of its name and its ancestors' names; see `scoreTokens`.
  path = FLOAT_ZERO
  inner = FLOAT_ZERO
  worst = FLOAT_ZERO
  best = FLOAT_ZERO
  worstInner = FLOAT_ZERO
  worstNamed = FLOAT_ZERO
  recent = FLOAT_ZERO

  // Sums that depend on the first estimate; see `writeContextFeatures`.
  mass = FLOAT_ZERO
  confidentMass = FLOAT_ZERO
  direct = FLOAT_ZERO
  branch: Box = this

  constructor(node: Node, parent: Box | undefined, first: number, name: ElementName) {
    this.node = node
    this.name = name
    this.keywordGroups = name.keywordGroups
    this.parent = parent
    this.landmarks = (parent?.landmarks ?? 0) | (LANDMARK_BITS.get(node.tag) ?? 0)
    this.kind = (Math.imul(parent?.kind ?? 0, 1009) + Math.imul(node.tag.key, 31) + name.classKey) & 0x3fffffff
    this.named = name.hasWords ? this : parent?.named
    this.first = first
    this.last = first
  }

  get own(): number {
    return this.name.own
  }

  get count(): number {
    return this.last - this.first + 1
  }

  holds(index: number): boolean {
    return index >= this.first && index <= this.last
  }
}

/** A block with its box, text statistics and tokens. */
export class LayoutBlock extends ScoredTokens {
  readonly block: Block
  readonly box: Box
  readonly stats: TextStats

  constructor(block: Block, box: Box) {
    super()
    this.block = block
    this.box = box
    this.stats = new TextStats(block.text)
  }

  /** The smallest box that holds it and some other block. */
  get group(): Box {
    return this.box.count > 1 ? this.box : this.box.wider
  }
}

export const lengthOf = (items: LayoutBlock[]): number => items.reduce((sum, item) => sum + item.stats.length, 0)

const isMenuLink = ({ owner, linked, text, kind, level }: Block): boolean =>
  owner.inBoilerplate && linked > 0.9 && text.length < 60 && kind === 'text' && level === 0

export const isLink = ({ block }: LayoutBlock): boolean => block.linked > 0.7

/** A heading, the term of a definition, or the label of a folded section. */
export const isHeading = ({ block: { level, owner } }: LayoutBlock): boolean =>
  level > 0 || owner.tag.name === 'dt' || owner.tag.name === 'summary'

/** The model's input for one page. Nothing in it depends on the weights until `scoreTokens` runs. */
export class Layout {
  readonly head: Head
  readonly root: Box
  /** Parents come before their children. */
  readonly boxes: Box[]
  /** One for each block, but for the links of menus. */
  readonly items: LayoutBlock[] = []
  readonly names = new Map<number, ElementName>()
  readonly tokens: number[] = []
  /** Words that hint at the kind of page: from its address, its stated types and the classes of its body. */
  readonly pageTokens: number[] = []
  /** The lexicon's score for each of `PAGE_KINDS`; see `scoreTokens`. */
  kinds: number[] = []
  private menuLinks = 0
  private menuLength = 0

  constructor(dom: FlatDom, head: Head, blocks: Block[]) {
    this.head = head
    this.root = new Box(dom.root, undefined, 0, new ElementName())
    this.boxes = [this.root]
    let box = this.root
    for (const block of blocks) {
      // Menu links are a third of a typical page's blocks, and scoring them would only cost time.
      if (isMenuLink(block)) {
        this.menuLinks++
        this.menuLength += block.text.length
        continue
      }
      box = this.boxOf(dom, block.holder, box)
      this.addItem(dom, block, box)
    }
    this.sumUp()
    const { url, meta, linked } = head
    const path = url?.replace(/^\w+:\/\//, '') ?? ''
    const stated = [meta.get('og:type'), meta.get('generator'), ...linked.types.slice(0, 20), dom.className(dom.root)]
    addNameTokens(this.pageTokens, NAMESPACE.link, path, 0, Math.min(path.length, NAME_SAMPLE))
    addNameTokens(this.pageTokens, NAMESPACE.page, stated.join(' ').slice(0, 4 * NAME_SAMPLE))
  }

  /** Whether the page has too few blocks or links for the model to be reliable. */
  get isPlain(): boolean {
    return (
      this.items.length + this.menuLinks <= FEW_BLOCKS || this.root.linked + this.menuLength <= 0.02 * this.root.length
    )
  }

  /** Blocks come in source order, so the way to the next box leads up from the last one and then down. */
  private boxOf(dom: FlatDom, holder: Node, last: Box): Box {
    let box = last
    while (box.parent && !box.node.contains(holder)) box = box.parent
    const below: Node[] = []
    for (let node: Node | undefined = holder; node && node !== box.node; node = node.parent) below.push(node)
    for (let node = below.pop(); node; node = below.pop()) {
      box = new Box(node, box, this.items.length, this.nameOf(dom, node))
      this.boxes.push(box)
    }
    return box
  }

  /** Cached, because most elements have the same name as an earlier one. */
  private nameOf(dom: FlatDom, node: Node): ElementName {
    const { attributes, html } = dom
    let key = node.tag.key
    for (let at = node.attributesFrom; at < node.attributesTo; at += 3) {
      const attribute = attributes[at] ?? 0
      if (!NAMING.has(attribute)) continue
      const from = attributes[at + 1] ?? 0
      const to = Math.min(attributes[at + 2] ?? 0, from + NAME_SAMPLE)
      key = extendKey(key, attribute) ^ nameKey(html, from, to)
    }
    let name = this.names.get(key)
    if (!name) {
      name = this.readName(dom, node)
      this.names.set(key, name)
    }
    return name
  }

  private readName({ attributes, html }: FlatDom, node: Node): ElementName {
    const { tokens } = this
    const name = new ElementName()
    name.tokensFrom = tokens.length
    tokens.push(tokenOf(NAMESPACE.shape, node.tag.key))
    if (node.tag.name.length > 10) addNameTokens(tokens, NAMESPACE.markup, node.tag.name.slice(0, NAME_SAMPLE))
    for (let at = node.attributesFrom; at < node.attributesTo; at += 3) {
      const key = attributes[at] ?? 0
      if (!NAMING.has(key)) continue
      const from = attributes[at + 1] ?? 0
      const to = Math.min(attributes[at + 2] ?? 0, from + NAME_SAMPLE)
      addNameTokens(tokens, NAMESPACE.markup, html, from, to)
      if (key === ATTRIBUTE.class) name.classKey = firstClassKey(html, from, to)
    }
    name.hasWords = tokens.length > name.tokensFrom + 1
    name.keywordGroups =
      keywordGroupsOf(tokens, name.tokensFrom) | (node.tag === FIGCAPTION ? KEYWORD_GROUP.caption : 0)
    for (let bit = 0; name.keywordGroups >> bit > 0; bit++)
      if ((name.keywordGroups >> bit) & 1) tokens.push(tokenOf(NAMESPACE.cue, bit))
    name.tokensTo = tokens.length
    return name
  }

  private addItem(dom: FlatDom, block: Block, box: Box): void {
    const { tokens } = this
    const item = new LayoutBlock(block, box)
    const { words, length, ending } = item.stats
    item.tokensFrom = tokens.length
    const size = Math.round(Math.log2(length + 1))
    tokens.push(
      tokenOf(NAMESPACE.shape, size * 4 + Math.round(block.linked * 3)),
      tokenOf(NAMESPACE.shape, 200 + size * 8 + ending),
    )
    tokens.push(tokenOf(NAMESPACE.opening, words[0] ?? 0))
    if (words.length <= 4) tokens.push(tokenOf(NAMESPACE.whole, words.reduce(extendKey, 0)))
    else tokens.push(tokenOf(NAMESPACE.opening, extendKey(words[0] ?? 0, words[1] ?? 0)))
    for (let at = 0; at < words.length && at < TEXT_TOKENS; at++) tokens.push(tokenOf(NAMESPACE.text, words[at] ?? 0))
    const link = block.linked > 0.3 ? block.pieces.find((piece) => piece.link)?.link : undefined
    if (link) this.addLinkTokens(dom, link)
    item.tokensTo = tokens.length
    box.last = this.items.length
    box.length += length
    box.linked += length * block.linked
    box.images += block.images.length
    if (block.level) box.headings++
    if (item.stats.hasPrice) box.prices++
    this.items.push(item)
  }

  /** Where a link leads: within the page, to another site, or to a section such as `/tag/` or `/products/`. */
  private addLinkTokens(dom: FlatDom, link: Node): void {
    const href = dom.attribute(link, ATTRIBUTE.href, NAME_SAMPLE)
    const pathStart = href.startsWith('http') ? Math.max(href.indexOf('/', 8), 0) : 0
    const isOutward = pathStart > 0 && !this.head.url?.startsWith(href.slice(0, pathStart))
    this.tokens.push(tokenOf(NAMESPACE.link, isOutward ? 1 : href.startsWith('#') ? 2 : 3))
    const sectionEnd = href.indexOf('/', pathStart + 1)
    if (sectionEnd > 0) this.tokens.push(tokenOf(NAMESPACE.link, nameKey(href, pathStart + 1, sectionEnd)))
  }

  private sumUp(): void {
    const kinds = new Map<number, number>()
    for (let at = this.boxes.length - 1; at > 0; at--) {
      const box = this.boxes[at]
      const parent = box?.parent
      if (!box || !parent) continue
      parent.last = Math.max(parent.last, box.last)
      parent.length += box.length
      parent.linked += box.linked
      parent.headings += box.headings
      parent.images += box.images
      parent.prices += box.prices
      kinds.set(box.kind, (kinds.get(box.kind) ?? 0) + 1)
    }
    for (const box of this.boxes) {
      const { parent } = box
      if (!parent) continue
      box.wider = parent.count > box.count ? parent : parent.wider
      if (parent.length < WRAPPER_SHARE * this.root.length) box.keywordGroups |= parent.keywordGroups
      box.alike = kinds.get(box.kind) ?? 1
      box.card = box.count > 1 && box.alike > 2 && box.alike > 1.5 * parent.alike ? box : parent.card
    }
  }
}

/** Digits are left out, since they number the copies of one template. */
function firstClassKey(html: string, from: number, to: number): number {
  let key = 0
  for (let at = from; at < to; at++) {
    const code = html.charCodeAt(at)
    if (code <= 32 && key !== 0) break
    if (code > 57) key = extendKey(key, code)
  }
  return key
}
