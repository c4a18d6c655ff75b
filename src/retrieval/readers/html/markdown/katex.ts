import type { FlatDom, Node } from '../flat-dom.ts'
import { TEXT } from '../tags.ts'

/** TeX for KaTeX's HTML form. Below `levels` of nesting, a part comes out as its plain symbols. */
export function katexToTex(dom: FlatDom, node: Node, levels: number): string {
  if (node.tag === TEXT)
    return dom
      .text(node)
      .replaceAll('\u200b', '')
      .replace(/[{}$%#&]/g, '\\$&')
  if (levels === 0) return dom.textInside(node)
  const convert = (nodes: Node[]) => nodes.map((part) => katexToTex(dom, part, levels - 1))
  const classes = dom.className(node).split(' ')
  const kind = ['msupsub', 'mfrac', 'sqrt', 'op-limits', 'mtable'].find((name) => classes.includes(name))
  if (!kind) return convert(dom.children(node)).join('')
  if (kind === 'mtable') {
    const columns = dom
      .children(node)
      .map((column) => convert(stackOf(dom, column).rows))
      .filter((cells) => cells.length > 0)
    const rows: string[][] = []
    for (const cells of columns) {
      for (const [at, cell] of cells.entries()) {
        rows[at] ??= []
        rows[at].push(cell)
      }
    }
    return `\\begin{matrix}${rows.map((cells) => cells.join(' & ')).join(' \\\\ ')}\\end{matrix}`
  }
  const { rows, goesBelow } = stackOf(dom, node)
  const [first = '', second, third] = convert(rows).filter(Boolean)
  if (kind === 'mfrac') return `\\frac{${second ?? ''}}{${first}}`
  if (kind === 'sqrt') {
    const degree = convert(dom.children(node).filter((child) => dom.className(child) === 'root')).join('')
    return `\\sqrt${degree && `[${degree}]`}{${first}}`
  }
  if (kind === 'msupsub') return second ? `_{${first}}^{${second}}` : `${goesBelow ? '_' : '^'}{${first}}`
  return third ? `${second}_{${first}}^{${third}}` : second ? `${second}_{${first}}` : first
}

/** KaTeX stacks scripts and fractions in a `vlist`, from the bottom up. */
function stackOf(dom: FlatDom, node: Node): { rows: Node[]; goesBelow: boolean } {
  const table = dom.children(node).find((child) => dom.className(child).startsWith('vlist-t'))
  const list = table && dom.subtree(table, 4).find((part) => dom.className(part) === 'vlist')
  return {
    rows: list ? dom.children(list) : [],
    goesBelow: table !== undefined && dom.className(table).includes('vlist-t2'),
  }
}
