import type { FlatDom, Node } from './flat-dom.ts'
import { ATTRIBUTE } from './tags.ts'

/** MathML, a TeX script, or a formula that KaTeX or MathJax has typeset and left no other form of. */
export function isFormula(dom: FlatDom, node: Node): boolean {
  const { name } = node.tag
  if (name === 'script') return dom.attribute(node, ATTRIBUTE.type).startsWith('math/tex')
  if (name === 'mjx-container') return !dom.children(node).some((child) => child.tag.name === 'mjx-assistive-mml')
  return name === 'math' || (name === 'span' && isTypeset(dom, node))
}

/** KaTeX's visible form, with no MathML before it. */
export const isTypeset = (dom: FlatDom, node: Node): boolean =>
  !node.previous &&
  node.parent?.tag.name === 'span' &&
  node.end > node.index + 2 &&
  dom.attribute(node, ATTRIBUTE.class, 11) === 'katex-html'

/** A part of a formula that only takes up room. KaTeX makes it transparent. */
export const isPhantom = (dom: FlatDom, node: Node): boolean =>
  node.tag.name.endsWith('mphantom') || dom.attribute(node, ATTRIBUTE.style).includes('color:transparent')

/** MathJax 2 puts its preview and its drawing before the script that holds the TeX. */
export function isCopyOfScript(dom: FlatDom, node: Node): boolean {
  if (dom.attribute(node, ATTRIBUTE.class, 7).toLowerCase() !== 'mathjax') return false
  const next = dom.next(node)
  return [next, next && dom.next(next)].some((other) => other?.tag.name === 'script' && isFormula(dom, other))
}
