import { collapseWhitespace, type FlatDom, type Node } from '../flat-dom.ts'
import { isPhantom } from '../formulas.ts'
import { parseHtml } from '../parse-html.ts'
import { ATTRIBUTE, TEXT } from '../tags.ts'
import { katexToTex } from './katex.ts'
import { asMathml, glyphOf, hasFractionLine } from './mathjax.ts'
import { accented, asFunction, escapeSymbols, stacked, withoutUnseen } from './tex.ts'

/** Parts of a formula nested deeper than this come out as their plain symbols. */
export const MAX_FORMULA_DEPTH = 64

/** MediaWiki puts this around every formula, and it only sets a size. */
const STYLE_WRAPPER = /^\{\\(?:display|text)style (.*)\}$/

const SENTENCE = /(?<![\\\p{L}])\p{L}{2,30}(?: \p{L}{1,30}){3}/u

/** A formula as `$…$`, or as `$$…$$` when it stands on a line of its own. */
export function renderFormula(dom: FlatDom, node: Node): string {
  const isScript = node.tag.name === 'script'
  const source = isScript ? dom.source(node).replace(/% ?(?:<!\[CDATA\[|\]\]>)/g, '') : texOf(dom, node)
  const tex = escapeTex(collapseWhitespace(withoutUnseen(source)).replace(STYLE_WRAPPER, '$1'))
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
  const stated = source ? dom.textInside(source) : dom.attribute(math, ATTRIBUTE.alttext)
  const sentence = SENTENCE.exec(stated)?.[0]
  if (stated && !sentence) return stated
  // The source is not shown, so words in it count only if the formula has them too.
  const shown = convert(dom, math, 0)
  return sentence && lettersOf(shown).includes(lettersOf(sentence)) ? stated : shown
}

const lettersOf = (text: string): string => text.replace(/\\[a-z]+|\P{L}/giu, '')

function mathJaxToTex(page: FlatDom, container: Node): string {
  const svg = page.children(container).find((child) => child.tag.name === 'svg')
  const drawing =
    svg &&
    page
      .source(svg)
      .replace(/<defs>.*<\/defs>/s, '')
      .replace(/(?<=<\/?)svg/g, 'g')
  const dom = svg ? parseHtml(`<?xml?>${drawing}`) : page
  const root = svg ? dom.root : container
  const stated = dom
    .subtree(root, 6)
    .map((node) => dom.attribute(node, ATTRIBUTE['data-latex']))
    .find(Boolean)
  return stated ?? convert(dom, root, 0).replace(/[\u{1d400}-\u{1d7ff}ℎ]/gu, (letter) => letter.normalize('NFKC'))
}

function convert(dom: FlatDom, node: Node, depth: number): string {
  if (node.tag === TEXT) return escapeSymbols(dom.text(node))
  const glyph = glyphOf(dom, node)
  if (glyph) return glyph
  if (node.tag.name.startsWith('annotation') || isPhantom(dom, node)) return ''
  if (depth > MAX_FORMULA_DEPTH) return dom.textInside(node)
  const [name, children] = asMathml(dom, node)
  const parts = children.map((child) => convert(dom, child, depth + 1))
  const [first = '', second = '', third = ''] = parts
  const base = [...first].length > 1 && !/^\\[a-z]+ $/.test(first) ? `{${first}}` : first
  switch (name) {
    case 'mfrac':
      return stacked(first, second, hasFractionLine(dom, node))
    case 'mi':
    case 'mo':
      return dom.attribute(node, ATTRIBUTE.mathvariant) === 'double-struck'
        ? `\\mathbb{${parts.join('')}}`
        : asFunction(parts.join(''))
    case 'msqrt':
      return `\\sqrt{${parts
        .filter((part) => part !== '√')
        .join('')
        .replace(/^√/, '')}}`
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`
    case 'mover':
      return accented(first, second) ?? `${base}^{${second}}`
    case 'msup':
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
