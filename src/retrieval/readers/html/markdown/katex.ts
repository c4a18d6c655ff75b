import type { FlatDom, Node } from '../flat-dom.ts'
import { isPhantom } from '../formulas.ts'
import { TEXT } from '../tags.ts'
import { accented, asFunction, escapeSymbols, stacked } from './tex.ts'

/** TeX for KaTeX's HTML form. Below `levels` of nesting, a part comes out as its plain symbols. */
export function katexToTex(dom: FlatDom, node: Node, levels: number): string {
  // KaTeX draws the stroke of ≠ with a private character.
  if (node.tag === TEXT) return escapeSymbols(dom.text(node)).replaceAll('\u200b', '').replaceAll('\ue020', '\\not ')
  if (isPhantom(dom, node)) return ''
  if (levels === 0) return dom.textInside(node)
  const convert = (nodes: Node[]) => nodes.map((part) => katexToTex(dom, part, levels - 1))
  const classes = dom.className(node).replaceAll('katex-', '').split(' ')
  const kind = ['msupsub', 'mfrac', 'sqrt', 'op-limits', 'mtable', 'accent', 'overline'].find((name) =>
    classes.includes(name),
  )
  if (!kind) return styled(convert(dom.children(node)).join(''), classes)
  if (kind === 'mtable') return matrixOf(dom.children(node).map((column) => convert(stackOf(dom, column).rows)))
  const { rows, goesBelow } = stackOf(dom, node)
  const [first = '', second, third] = convert(rows).filter(Boolean)
  if (kind === 'overline') return `\\overline{${first}}`
  // An arrow is a drawing, and has no text.
  if (kind === 'accent') return accented(first, second ?? '→') ?? `${first}^{${second}}`
  if (kind === 'mfrac') return stacked(second ?? '', first, rows.length > 2)
  if (kind === 'sqrt') {
    const degree = convert(dom.children(node).filter((child) => dom.className(child).endsWith('root'))).join('')
    return `\\sqrt${degree && `[${degree}]`}{${first}}`
  }
  if (kind === 'msupsub') return second ? `_{${first}}^{${second}}` : `${goesBelow ? '_' : '^'}{${first}}`
  return third ? `${second}_{${first}}^{${third}}` : second ? `${second}_{${first}}` : first
}

const styled = (tex: string, classes: string[]): string =>
  classes.includes('mathbb') ? `\\mathbb{${tex}}` : classes.includes('mop') ? asFunction(tex) : tex

/** KaTeX stacks scripts and fractions in a `vlist`, from the bottom up. */
function stackOf(dom: FlatDom, node: Node): { rows: Node[]; goesBelow: boolean } {
  const table = dom.children(node).find((child) => dom.className(child).startsWith('vlist-t'))
  const list = table && dom.subtree(table, 4).find((part) => dom.className(part) === 'vlist')
  return {
    rows: list ? dom.children(list) : [],
    goesBelow: table !== undefined && dom.className(table).includes('vlist-t2'),
  }
}

function matrixOf(columns: string[][]): string {
  const rows: string[][] = []
  for (const cells of columns) {
    for (const [at, cell] of cells.entries()) {
      rows[at] ??= []
      rows[at].push(cell)
    }
  }
  return `\\begin{matrix}${rows.map((cells) => cells.join(' & ')).join(' \\\\ ')}\\end{matrix}`
}
