import { collapseWhitespace, type FlatDom, type Node } from '../flat-dom.ts'
import { parseHtml } from '../parse-html.ts'
import { ATTRIBUTE, TEXT } from '../tags.ts'
import { katexToTex } from './katex.ts'

/** Parts of a formula nested deeper than this come out as their plain symbols. */
export const MAX_FORMULA_DEPTH = 64

/** MediaWiki puts this around every formula, and it only sets a size. */
const STYLE_WRAPPER = /^\{\\(?:display|text)style (.*)\}$/

/** A formula as `$…$`, or as `$$…$$` when it stands on a line of its own. */
export function renderFormula(dom: FlatDom, node: Node): string {
  const isScript = node.tag.name === 'script'
  const source = isScript ? dom.source(node).replace(/% ?(?:<!\[CDATA\[|\]\]>)/g, '') : texOf(dom, node)
  const tex = escapeTex(collapseWhitespace(source).replace(STYLE_WRAPPER, '$1'))
  const isDisplay = isScript
    ? dom.attribute(node, ATTRIBUTE.type).includes('display')
    : /^(?:block|true)$/.test(dom.attribute(node, ATTRIBUTE.display)) ||
      dom.className(node.parent?.parent ?? node) === 'katex-display'
  const fence = isDisplay ? '$$' : '$'
  return tex && fence + tex + fence
}

/** TeX cannot be escaped, but it ignores spaces, and a space keeps it from being read as a link or a tag. */
export const escapeTex = (tex: string): string => tex.replace(/\](?=\()|<(?=[a-z/!?])/gi, '$& ')

function texOf(dom: FlatDom, math: Node): string {
  if (math.tag.name === 'span') return katexToTex(dom, math, MAX_FORMULA_DEPTH)
  if (math.tag.name === 'mjx-container') return mathJaxToTex(dom, math)
  const source = dom.nodes
    .slice(math.index, math.end)
    .find((node) => node.tag.name === 'annotation' && /tex/i.test(dom.attribute(node, ATTRIBUTE.encoding)))
  if (source) return dom.textInside(source)
  return dom.attribute(math, ATTRIBUTE.alttext) || convert(dom, math, 0)
}

/** MathJax's HTML and SVG keep the structure of the MathML, and name each glyph by its code point. */
function mathJaxToTex(page: FlatDom, container: Node): string {
  const svg = page.children(container).find((child) => child.tag.name === 'svg')
  const dom = svg ? parseHtml(`<?xml?>${page.source(svg).replace(/<defs>.*<\/defs>/s, '')}`) : page
  const root = svg ? dom.root : container
  const stated = dom
    .subtree(root, 6)
    .map((node) => dom.attribute(node, ATTRIBUTE['data-latex']))
    .find(Boolean)
  return stated ?? convert(dom, root, 0).replace(/[\u{1d400}-\u{1d7ff}ℎ]/gu, (letter) => letter.normalize('NFKC'))
}

const escapeSymbols = (text: string): string => text.replace(/[{}$%#&]/g, '\\$&')

function glyphOf(dom: FlatDom, node: Node): string | undefined {
  const hex = dom.attribute(node, ATTRIBUTE['data-c']) || /\bmjx-c([\dA-F]+)\b/.exec(dom.className(node))?.[1] || ''
  return /^[\dA-F]{1,5}$/i.test(hex)
    ? escapeSymbols(String.fromCodePoint(Number.parseInt(hex, 16)).toWellFormed())
    : undefined
}

/** The name and the parts of a node as MathML has them. MathJax lists some parts in the order that it draws them. */
function asMathml(dom: FlatDom, node: Node): [string, Node[]] {
  const children = dom
    .children(node)
    .filter((child) => (child.tag !== TEXT || child.size > 0) && child.tag.name !== 'mjx-spacer')
  const drawn = dom.attribute(node, ATTRIBUTE['data-mml-node']) || /^mjx-(.*)/.exec(node.tag.name)?.[1]
  if (!drawn) return [node.tag.name, children]
  const inner = (name: string) => dom.subtree(node, 400).find((part) => part.tag.name === name)
  if (node.tag.name === 'mjx-mfrac') {
    const above = inner('mjx-num')
    return ['mfrac', [above, above && dom.next(above)].filter((part) => part !== undefined)]
  }
  if (drawn === 'msubsup') {
    const [base, ...scripts] = children.flatMap((child) =>
      child.tag.name === 'mjx-script' ? asMathml(dom, child)[1] : child,
    )
    return [drawn, base ? [base, ...scripts.reverse()] : []]
  }
  return [drawn, children]
}

function convert(dom: FlatDom, node: Node, depth: number): string {
  if (node.tag === TEXT) return escapeSymbols(dom.text(node))
  const glyph = glyphOf(dom, node)
  if (glyph) return glyph
  if (node.tag.name.startsWith('annotation') || node.tag.name === 'mphantom') return ''
  if (depth > MAX_FORMULA_DEPTH) return dom.textInside(node)
  const [name, children] = asMathml(dom, node)
  const parts = children.map((child) => convert(dom, child, depth + 1))
  const [first = '', second = '', third = ''] = parts
  const base = [...first].length > 1 ? `{${first}}` : first
  switch (name) {
    case 'mfrac':
      return `\\frac{${first}}{${second}}`
    case 'msqrt':
      return `\\sqrt{${parts
        .filter((part) => part !== '√')
        .join('')
        .replace(/^√/, '')}}`
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`
    case 'msup':
    case 'mover':
      return `${base}^{${second}}`
    case 'msub':
    case 'munder':
      return `${base}_{${second}}`
    case 'msubsup':
    case 'munderover':
      return `${base}_{${second}}^{${third}}`
    case 'mtext':
      return `\\text{${parts.join('')}}`
    case 'mfenced':
      return `(${parts.join(',')})`
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`
    case 'mtr':
      return parts.join(' & ')
    default:
      return parts.join('')
  }
}
