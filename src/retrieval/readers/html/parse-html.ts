import type { TokenizerCallbacks } from 'htmlparser2'
import { FlatDom, Node } from './flat-dom.ts'
import {
  ATTRIBUTE,
  BLOCK,
  CELL,
  HEADING,
  IGNORED,
  KNOWN_TAGS,
  LIST,
  METADATA,
  nameKey,
  RAW,
  READ_ATTRIBUTES,
  SCOPE,
  TABLE_PART,
  type Tag,
  TEXT,
  tagNamed,
  VOID,
} from './tags.ts'
import { PageTokenizer } from './tokenizer.ts'

const id = (name: string) => tagNamed(name).id
const [A, BUTTON, LI, P] = [id('a'), id('button'), id('li'), id('p')]
const [PRE, TABLE, TR, MATH] = [id('pre'), id('table'), id('tr'), id('math')]
const [DD, DL, DT, H1, TD, UL] = [id('dd'), id('dl'), id('dt'), id('h1'), id('td'), id('ul')]

/** As in a browser, a `<p>` or `<div>` closes an unclosed `<svg>` or `<select>`, and `</noscript>` an `<iframe>` inside it. */
const OTHER_ENDS: Record<string, string> = {
  svg: '|<(?:div|p)[\\s>]',
  iframe: '|</noscript',
  select: '|</?(?:div|form|input|p|td)[\\s>]',
}
const RAW_ENDS = new Map(
  [...KNOWN_TAGS.values()]
    .filter((tag) => tag.flags & RAW)
    .map((tag) => [tag, new RegExp(`</${tag.name}[\\s/>]${OTHER_ENDS[tag.name] ?? ''}`, 'gi')]),
)

/** MathJax draws a stretched line or bracket as an SVG inside the formula's SVG. */
const FORMULA_SVG_END = new RegExp(`</svg>\\s*</?mjx-${OTHER_ENDS.svg}`, 'gi')

/** Tags that end each other share one stack of open elements. */
function family(tag: Tag): number {
  if (tag.flags & HEADING) return H1
  if (tag.flags & CELL) return TD
  if (tag.flags & LIST) return UL
  return tag.id === DT ? DD : tag.id
}

/** Parses a page in one pass. The work for a tag does not depend on its depth. */
export function parseHtml(html: string): FlatDom {
  return new HtmlParser(html).read()
}

class HtmlParser implements TokenizerCallbacks {
  private readonly dom: FlatDom
  private readonly html: string
  private readonly isXml: boolean
  private readonly tokenizer = new PageTokenizer(this)
  private readonly otherTags = new Map<number, Tag>()
  private readonly openByFamily: Node[][] = Array.from(KNOWN_TAGS, () => [])
  private readonly scopes: Node[] = []
  /** Inline elements whose end tag came inside a block that is still open. They end with that block. */
  private readonly pendingClose = new Set<Node>()
  private current: Node
  private lastClosed: Node | undefined
  private tag = TEXT
  private attributesFrom = 0
  private isAttributeRead = false
  private atBlockEdge = true

  constructor(html: string) {
    this.html = html
    this.isXml = html.startsWith('<?xml')
    this.current = new Node(tagNamed('body'), undefined, 0)
    this.dom = new FlatDom(html, this.current)
  }

  read(): FlatDom {
    this.tokenizer.run(this.html)
    while (this.current.parent) this.pop()
    this.current.end = this.dom.nodes.length
    return this.dom
  }

  ontext(start: number, end: number): void {
    const { offset } = this.tokenizer
    if (start >= 0) this.addText(offset + start, offset + end)
  }

  onopentagname(start: number, end: number): void {
    this.tag = this.tagAt(start, end)
    this.attributesFrom = this.dom.attributes.length
  }

  onattribname(start: number, end: number): void {
    const { offset } = this.tokenizer
    const key = nameKey(this.html, offset + start, offset + end)
    this.isAttributeRead = READ_ATTRIBUTES.mayHave(key)
    if (this.isAttributeRead) this.dom.attributes.push(key, 0, 0)
  }

  onattribdata(start: number, end: number): void {
    if (!this.isAttributeRead) return
    const { attributes } = this.dom
    attributes[attributes.length - 2] = this.tokenizer.offset + start
    attributes[attributes.length - 1] = this.tokenizer.offset + end
  }

  onopentagend(end: number): void {
    this.open(this.tokenizer.offset + end + 1, false)
  }

  onselfclosingtag(end: number): void {
    this.open(this.tokenizer.offset + end + 1, this.isXml || this.tag.name === 'svg' || this.depthOf(MATH) > 0)
  }

  onclosetag(start: number, end: number): void {
    const tag = this.tagAt(start, end)
    const element = this.openByFamily[family(tag)]?.at(-1)
    if (!element) return
    if (element === this.current) this.closeDownTo(element.depth)
    else if (tag.flags & (TABLE_PART | CELL)) this.closeWithin(family(tag), tag.id === TABLE ? 0 : this.depthOf(TABLE))
    else if (element.depth < this.scopeDepth()) return
    else if (tag.flags & (BLOCK | SCOPE | IGNORED) || this.current.block.depth < element.depth)
      this.closeDownTo(element.depth)
    else this.pendingClose.add(element)
  }

  /** Keeps the tokenizer from treating raw elements itself, since `skipRaw` does. */
  isInForeignContext(): boolean {
    return true
  }

  oncdata(start: number): void {
    this.tokenizer.rereadCdata(start)
  }

  /** CDATA that never ends is reported as a comment. */
  oncomment(start: number): void {
    if (this.html.startsWith('[CDATA[', this.tokenizer.offset + start)) this.tokenizer.rereadCdata(start)
  }

  onattribend(): void {}
  onattribentity(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private tagAt(start: number, end: number): Tag {
    const from = this.tokenizer.offset + start
    const to = this.tokenizer.offset + end
    const key = nameKey(this.html, from, to)
    // Most end tags close the current element, which saves a look-up.
    if (key === this.current.tag.key) return this.current.tag
    let tag = KNOWN_TAGS.get(key) ?? this.otherTags.get(key)
    if (!tag) {
      tag = { name: this.html.slice(from, to).toLowerCase(), key, id: this.openByFamily.length, flags: 0, marks: 0 }
      this.otherTags.set(key, tag)
      this.openByFamily.push([])
    }
    return tag
  }

  private addText(from: number, to: number): void {
    let first = from
    while (first < to && this.html.charCodeAt(first) <= 32) first++
    if (first === to && this.atBlockEdge && this.depthOf(PRE) === 0 && !this.isIndentation(from, to)) return
    const node = new Node(TEXT, this.current, this.dom.nodes.length)
    node.from = from
    node.to = to
    node.size = to - first
    this.current.size += node.size
    this.dom.nodes.push(node)
    this.atBlockEdge = false
  }

  /** White space that opens a cell or a block on the same line, as in a source listing with a row for each line. */
  private isIndentation(from: number, to: number): boolean {
    const { current, html } = this
    if (current.block.index < this.dom.nodes.length - 1 - (current.depth - current.block.depth)) return false
    for (let at = from; at < to; at++) if (html.charCodeAt(at) === 10) return false
    return to - from > 1 || html.charCodeAt(from) === 9 || (current.block.tag.flags & CELL) !== 0
  }

  private open(contentStart: number, isEmpty: boolean): void {
    const { tag, dom } = this
    if (tag.name === 'head') return
    if (tag.name === 'body' || tag.name === 'html') {
      const node = tag.name === 'body' ? dom.root : new Node(tag, undefined, 0)
      if (node.attributesTo === node.attributesFrom) this.takeAttributes(node)
      if (tag.name === 'html') dom.metadata.push(node)
      return
    }
    this.closeImplied(tag)
    const node = new Node(tag, this.current, dom.nodes.length)
    this.takeAttributes(node)
    if (this.lastClosed?.parent === this.current) node.previous = this.lastClosed
    if (tag.id === A && dom.has(node, ATTRIBUTE.href)) node.link = node
    dom.nodes.push(node)
    if (tag.flags & METADATA) dom.metadata.push(node)
    if (tag.flags & BLOCK) this.atBlockEdge = true
    else if (tag.flags & VOID && !(tag.flags & METADATA)) this.atBlockEdge = false
    if (isEmpty || tag.flags & (VOID | RAW)) {
      if (!isEmpty && tag.flags & RAW) this.skipRaw(node, contentStart)
      this.lastClosed = node
      return
    }
    this.current = node
    this.openByFamily[family(tag)]?.push(node)
    if (tag.flags & SCOPE) this.scopes.push(node)
  }

  private takeAttributes(node: Node): void {
    node.attributesFrom = this.attributesFrom
    node.attributesTo = this.dom.attributes.length
  }

  /** Scripts, styles and SVG are half of a typical page, and need no tokenizing. */
  private skipRaw(node: Node, from: number): void {
    const isFormula = node.tag.name === 'svg' && this.current.tag.name === 'mjx-container'
    const end = isFormula ? FORMULA_SVG_END : RAW_ENDS.get(node.tag)
    if (!end) return
    end.lastIndex = from
    node.from = from
    node.to = end.exec(this.html)?.index ?? this.html.length
    this.tokenizer.skipTo(node.to)
  }

  /** HTML lets many end tags be left out; the next start tag implies them. */
  private closeImplied(tag: Tag): void {
    if (tag.id === A || tag.id === BUTTON) this.closeWithin(tag.id, this.current.block.depth)
    if (!(tag.flags & BLOCK) || tag.name === 'noscript') return
    const scope = this.scopeDepth()
    this.closeWithin(P, Math.max(scope, this.depthOf(BUTTON)))
    if (tag.id === LI) this.closeWithin(LI, Math.max(scope, this.depthOf(UL)))
    else if (tag.id === DD || tag.id === DT) this.closeWithin(DD, Math.max(scope, this.depthOf(DL)))
    else if (tag.flags & HEADING && this.current.tag.flags & HEADING) this.pop()
    else if (tag.flags & (CELL | TABLE_PART) && tag.id !== TABLE) {
      const table = this.depthOf(TABLE)
      if (this.scopes.at(-1)?.tag.name === 'caption') this.closeWithin(id('caption'), table)
      this.closeWithin(TD, table)
      if (tag.flags & CELL) return
      this.closeWithin(TR, table)
      if (tag.id !== TR && this.current.tag.flags & TABLE_PART && this.current.depth > table) this.pop()
    }
  }

  private depthOf(familyId: number): number {
    const open = this.openByFamily[familyId]
    return open?.length ? (open[open.length - 1]?.depth ?? 0) : 0
  }

  private scopeDepth(): number {
    return this.scopes.at(-1)?.depth ?? 0
  }

  /** Closes the innermost open element of a family, if it lies deeper than `depth`. */
  private closeWithin(familyId: number, depth: number): void {
    const target = this.depthOf(familyId)
    if (target > depth) this.closeDownTo(target)
  }

  private closeDownTo(depth: number): void {
    while (this.current.depth >= depth) this.pop()
    while (this.pendingClose.size > 0 && this.pendingClose.delete(this.current)) this.pop()
  }

  private pop(): void {
    const node = this.current
    if (!node.parent) return
    node.end = this.dom.nodes.length
    node.parent.size += node.size
    this.openByFamily[family(node.tag)]?.pop()
    if (node.tag.flags & SCOPE) this.scopes.pop()
    if (node.tag.flags & BLOCK) this.atBlockEdge = true
    this.lastClosed = node
    this.current = node.parent
  }
}
