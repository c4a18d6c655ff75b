import { decodeHTML, decodeHTMLAttribute } from 'entities/decode'
import { ATTRIBUTE, BLOCK, BOILERPLATE, type Tag, TEXT } from './tags.ts'

/** No more of an attribute is read, since one element's attribute may be asked for by each block inside it. */
const MAX_ATTRIBUTE_LENGTH = 4096

/** An element or a run of text. It holds positions in the source, so a string is made only for what is read. */
export class Node {
  readonly tag: Tag
  readonly parent: Node | undefined
  readonly index: number
  readonly depth: number
  /** The nearest block element, which may be this one. */
  readonly block: Node
  /** The inline styles in force. Those that CSS gives are added as the page is cut into blocks. */
  marks: number
  /** Whether it lies in a `nav`, `aside` or `footer`. */
  readonly inBoilerplate: boolean
  /** The index after its last descendant. */
  end: number
  /** The source range of a text, or of a raw element's content. See also `FlatDom.createText`. */
  from = 0
  to = 0
  /** Its range in `FlatDom.attributes`. */
  attributesFrom = 0
  attributesTo = 0
  /** The `<a href>` around it, which may be this one. */
  link: Node | undefined
  /** The sibling element before it. */
  previous: Node | undefined = undefined
  /** The source length of all the text inside it, not counting runs of white space alone. */
  size = 0

  constructor(tag: Tag, parent: Node | undefined, index: number) {
    this.tag = tag
    this.parent = parent
    this.index = index
    this.depth = parent ? parent.depth + 1 : 0
    this.block = parent && !(tag.flags & BLOCK) ? parent.block : this
    this.marks = (parent ? parent.marks : 0) | tag.marks
    this.inBoilerplate = (tag.flags & BOILERPLATE) !== 0 || (parent?.inBoilerplate ?? false)
    this.end = index + 1
    this.link = parent?.link
  }

  contains(other: Node): boolean {
    return other.index >= this.index && other.index < this.end
  }
}

/** A page as a flat list of nodes in source order. The first is the body, and holds all the others. */
export class FlatDom {
  readonly html: string
  readonly root: Node
  readonly nodes: Node[]
  /** Three numbers an attribute: the key of its name, and the source range of its value. */
  readonly attributes: number[] = []
  /** Every `html`, `title`, `meta`, `link`, `base`, `script`, `style`, `frame` and `iframe`. */
  readonly metadata: Node[] = []
  private readonly createdTexts: string[] = []

  constructor(html: string, root: Node) {
    this.html = html
    this.root = root
    this.nodes = [root]
  }

  /** Where an attribute stands in `attributes`, or -1. */
  find(node: Node, key: number): number {
    for (let at = node.attributesFrom; at < node.attributesTo; at += 3) if (this.attributes[at] === key) return at
    return -1
  }

  has(node: Node, key: number): boolean {
    return this.find(node, key) >= 0
  }

  /** An attribute's value; empty when it is absent. */
  attribute(node: Node, key: number, limit = MAX_ATTRIBUTE_LENGTH): string {
    const at = this.find(node, key)
    if (at < 0) return ''
    const from = this.attributes[at + 1] ?? 0
    const value = this.html.slice(from, Math.min(this.attributes[at + 2] ?? 0, from + limit))
    return value.includes('&') ? decodeHTMLAttribute(value) : value
  }

  className(node: Node): string {
    return this.attribute(node, ATTRIBUTE.class)
  }

  source(node: Node): string {
    return node.from < 0 ? (this.createdTexts[~node.from] ?? '') : this.html.slice(node.from, node.to)
  }

  /** A text that stands for an element, as its label does for an icon. It is not added to `nodes`. */
  createText(element: Node, text: string): Node {
    const node = new Node(TEXT, element, element.index)
    node.from = ~(this.createdTexts.push(text.replaceAll('&', '&amp;')) - 1)
    node.size = text.length
    return node
  }

  /** An element and all that is inside it, or the first `limit` of those nodes. */
  subtree(element: Node, limit = Number.POSITIVE_INFINITY): Node[] {
    return this.nodes.slice(element.index, Math.min(element.end, element.index + limit))
  }

  text(node: Node): string {
    const source = this.source(node)
    return source.includes('&') ? decodeHTML(source) : source
  }

  /** All the text inside an element, hidden or not. */
  textInside(element: Node): string {
    let text = ''
    for (let at = element.index + 1; at < element.end; at++) {
      const node = this.nodes[at]
      if (node?.tag === TEXT) text += this.text(node)
    }
    return text
  }

  children(element: Node): Node[] {
    const children: Node[] = []
    for (let child = this.nodes[element.index + 1]; child?.parent === element; child = this.nodes[child.end]) {
      children.push(child)
    }
    return children
  }

  /** The sibling element after it, if at most one text stands between. */
  next(element: Node): Node | undefined {
    let node = this.nodes[element.end]
    if (node?.tag === TEXT) node = this.nodes[node.end]
    return node?.previous === element ? node : undefined
  }
}

/** Any white space but a single plain one. */
export const LOOSE_SPACE = /\s{2,}|[^\S ]/g

/** Runs of white space become one space, as a browser shows them. */
export const collapseWhitespace = (text: string): string => text.trim().replace(LOOSE_SPACE, ' ')
