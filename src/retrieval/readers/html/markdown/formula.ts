import { collapseWhitespace, type FlatDom, type Node } from '../flat-dom.ts'
import { ATTRIBUTE, TEXT } from '../tags.ts'

/** Parts of a formula nested deeper than this come out as their plain symbols. */
export const MAX_FORMULA_DEPTH = 64

/** MediaWiki puts this around every formula, and it only sets a size. */
const STYLE_WRAPPER = /^\{\\(?:display|text)style (.*)\}$/

/** A `<math>` element or a TeX script as `$…$`, or as `$$…$$` when it stands on a line of its own. */
export function renderFormula(dom: FlatDom, node: Node): string {
  const isScript = node.tag.name === 'script'
  const source = isScript ? dom.source(node).replace(/% ?(?:<!\[CDATA\[|\]\]>)/g, '') : texOf(dom, node)
  const tex = escapeTex(collapseWhitespace(source).replace(STYLE_WRAPPER, '$1'))
  const isDisplay = isScript
    ? dom.attribute(node, ATTRIBUTE.type).includes('display')
    : dom.attribute(node, ATTRIBUTE.display) === 'block'
  const fence = isDisplay ? '$$' : '$'
  return tex && fence + tex + fence
}

/** TeX cannot be escaped, but it ignores spaces, and a space keeps it from being read as a link or a tag. */
export const escapeTex = (tex: string): string => tex.replace(/\](?=\()|<(?=[a-z/!?])/gi, '$& ')

function texOf(dom: FlatDom, math: Node): string {
  const source = dom.nodes
    .slice(math.index, math.end)
    .find((node) => node.tag.name === 'annotation' && /tex/i.test(dom.attribute(node, ATTRIBUTE.encoding)))
  if (source) return dom.textInside(source)
  return dom.attribute(math, ATTRIBUTE.alttext) || convert(dom, math, 0)
}

function convert(dom: FlatDom, node: Node, depth: number): string {
  if (node.tag === TEXT) return dom.text(node).replace(/[{}$%#&]/g, '\\$&')
  if (node.tag.name.startsWith('annotation') || node.tag.name === 'mphantom') return ''
  if (depth > MAX_FORMULA_DEPTH) return dom.textInside(node)
  const parts = dom
    .children(node)
    .filter((child) => child.tag !== TEXT || child.size > 0)
    .map((child) => convert(dom, child, depth + 1))
  const [first = '', second = '', third = ''] = parts
  const base = first.length > 1 ? `{${first}}` : first
  switch (node.tag.name) {
    case 'mfrac':
      return `\\frac{${first}}{${second}}`
    case 'msqrt':
      return `\\sqrt{${parts.join('')}}`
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
