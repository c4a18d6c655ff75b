// MathJax's HTML and SVG keep the structure of the MathML, but list some parts in the order that they are drawn.
import type { FlatDom, Node } from '../flat-dom.ts'
import { ATTRIBUTE, TEXT } from '../tags.ts'
import { escapeSymbols } from './tex.ts'

/** MathJax names each glyph by its code point. */
export function glyphOf(dom: FlatDom, node: Node): string | undefined {
  const hex = dom.attribute(node, ATTRIBUTE['data-c']) || /\bmjx-c([\dA-F]+)\b/.exec(dom.className(node))?.[1] || ''
  return /^[\dA-F]{1,5}$/i.test(hex)
    ? escapeSymbols(String.fromCodePoint(Number.parseInt(hex, 16)).toWellFormed())
    : undefined
}

/** Whether a fraction has its line: MathML says so, and MathJax draws it. */
export function hasFractionLine(dom: FlatDom, fraction: Node): boolean {
  const { name } = fraction.tag
  if (name === 'mfrac') return Number.parseFloat(dom.attribute(fraction, ATTRIBUTE.linethickness)) !== 0
  if (name === 'g') return dom.children(fraction).some((part) => part.tag.name === 'rect')
  return !dom.children(fraction).some((frame) => dom.children(frame).some((part) => part.tag.name === 'mjx-den'))
}

const partsOf = (dom: FlatDom, node: Node): Node[] =>
  dom.children(node).filter((child) => (child.tag !== TEXT || child.size > 0) && child.tag.name !== 'mjx-spacer')

/** The name and the parts of a node as MathML has them. */
export function asMathml(dom: FlatDom, node: Node): [string, Node[]] {
  const parts = partsOf(dom, node)
  if (node.tag.name.startsWith('mjx-')) return fromHtml(dom, node.tag.name.slice(4), parts)
  const name = dom.attribute(node, ATTRIBUTE['data-mml-node'])
  if (name !== 'msubsup' && name !== 'munderover') return [name || node.tag.name, parts]
  const height = (part: Node) =>
    Number(/translate\([^,]*,([^)]*)/.exec(dom.attribute(part, ATTRIBUTE.transform))?.[1] ?? 0)
  return [name, [...parts.slice(0, 1), ...parts.slice(1).sort((a, b) => height(a) - height(b))]]
}

function fromHtml(dom: FlatDom, name: string, parts: Node[]): [string, Node[]] {
  if (name === 'mtable' || name === 'itable') return [name === 'itable' ? 'mtable' : 'mrow', parts]
  if (name === 'mroot') {
    const [degree, radical] = parts
    return [name, degree && radical ? [...partsOf(dom, radical).slice(-1), degree] : parts]
  }
  if (!/^m(?:frac|subsup|under|over|underover)$/.test(name)) return [name, parts]
  const unwrap = (nodes: Node[], levels: number): Node[] =>
    nodes.flatMap((part) => (levels > 0 && WRAPPER.test(part.tag.name) ? unwrap(partsOf(dom, part), levels - 1) : part))
  const script = parts.find((part) => part.tag.name === 'mjx-script')
  if (script) return [name, [...parts.slice(0, 1), ...partsOf(dom, script).reverse()]]
  const inner = unwrap(parts, 4)
  return [name, ORDER.flatMap((wanted) => inner.filter((part) => part.tag.name === `mjx-${wanted}`))]
}

const WRAPPER = /^mjx-(?:frac|dbox|dtable|row|box|munder)$/
const ORDER = ['num', 'den', 'base', 'under', 'over']
