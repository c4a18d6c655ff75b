import type { FlatDom, Node } from './flat-dom.ts'
import { ATTRIBUTE, BLOCK, CELL, HEADING, LIST, TEXT } from './tags.ts'

const NUMBER_CLASS =
  /lines?[-_]?(?:nos?|nrs?|num(?:ber)?s?)(?![a-z])|gutter|blob-num|select-none|(?:^|[\s-])lnt?(?:-num|\s|$)/i
const NUMBER_STYLE = /user-select:\s*none|text-align:\s*right/i
/** WordPress's `code-block-3` is a slot for an advertisement. */
const CODE_CLASS =
  /(?<![a-z])code[-_]?(?:block|snippet|sample|example|lines|listing|box)|source-?code|CodeMirror-code|cm-content|view-lines|programlisting|prettyprint|(?:^|\s)(?:code|hljs|terminal|language-\w+|highlight-source-\w+)(?:\s|$)/i
const NOT_CODE_CLASS =
  /code-block-\d|language-(?:[a-z]{2}|switch\w*|select\w*|picker|menu|list)(?:\s|$)(?<!-(?:js|ts|py|sh|go|rb|rs|cs|md)\s?)/
const CODE_STYLE = /white-space:\s*pre\s*(?:[;!]|$)|font-family:[^;]*(?:mono|courier|consolas)/i
/** An element is judged by this many of its first nodes, so that nested ones cost no more than flat ones. */
const SAMPLE_NODES = 60

/** A gutter, or one line's number: digits alone, in an element that is named or styled as such. */
export function isLineNumbers(dom: FlatDom, node: Node): boolean {
  const isMarked =
    NUMBER_CLASS.test(dom.className(node)) ||
    (node.link === node && isLinkToOwnLine(dom, node)) ||
    (!(node.tag.flags & CELL) && NUMBER_STYLE.test(dom.attribute(node, ATTRIBUTE.style)))
  return (
    isMarked && dom.subtree(node, SAMPLE_NODES).every((part) => part.tag !== TEXT || !/[^\d\s.:|]/.test(dom.text(part)))
  )
}

const sampleText = (dom: FlatDom, element: Node): string =>
  dom
    .subtree(element, SAMPLE_NODES)
    .map((node) => (node.tag === TEXT ? dom.text(node) : ''))
    .join('')
    .trim()

const isLinkToOwnLine = (dom: FlatDom, link: Node): boolean =>
  link.size < 8 && /^#[a-z]?(\d+)$/i.exec(dom.attribute(link, ATTRIBUTE.href))?.[1] === sampleText(dom, link)

/** What Twoslash and Doxygen show when the pointer is on a name. It has parts, which spares a plain token the test. */
export const isCodeTooltip = (dom: FlatDom, node: Node): boolean =>
  node.end > node.index + 2 && /^ttc$|popup-container/.test(dom.className(node))

/** Some highlighters make one row: a cell with all the numbers, then a cell with a `div` for each line and no `pre`. */
export function codeBesideGutter(dom: FlatDom, table: Node): Node | undefined {
  const gutter = dom.subtree(table, 4).find((node) => node.tag.flags & CELL)
  const code = gutter && dom.next(gutter)
  if (!gutter || !code || gutter.size === 0 || code.parent?.size !== table.size) return undefined
  const isMarked = dom.subtree(gutter, 2).some((node) => node.tag !== TEXT && isLineNumbers(dom, node))
  const tags = dom.subtree(code, SAMPLE_NODES).map(({ tag }) => tag.name)
  const hasLines = tags.includes('div') && !tags.some((name) => /^(?:pre|p|table)$/.test(name))
  return isMarked && hasLines && sampleText(dom, gutter).startsWith('1') ? code : undefined
}

/** A source file or a diff with one row for each line: first its numbers, then its code. */
export function isListingTable(dom: FlatDom, table: Node): boolean {
  const body = dom.children(table).find((child) => child.tag.name === 'tbody') ?? table
  const rows = dom
    .children(body)
    .filter((child) => child.tag.name === 'tr')
    .slice(0, 3)
  return rows.some((row) => {
    const cells = dom.children(row).filter((child) => child.tag.flags & CELL)
    const [first, last] = [cells[0], cells.at(-1)]
    if (!first || !last || !isNumberCell(dom, first) || isNumberCell(dom, last)) return false
    // Other highlighters put all the numbers in one cell, and all the code in the next.
    const holdsAll =
      rows.length === 1 && dom.subtree(last, SAMPLE_NODES).some((node) => node !== last && node.tag.flags & BLOCK)
    return !holdsAll && /code|line|diff|blob|hljs|source/i.test(dom.className(last) + dom.className(table))
  })
}

/** A review's comment, between two lines of a diff. */
export const isRemarkRow = (dom: FlatDom, row: Node): boolean =>
  !dom.children(row).some((cell) => cell.tag.flags & CELL && isNumberCell(dom, cell)) &&
  (/comment|note/i.test(dom.className(row)) || dom.subtree(row, SAMPLE_NODES).some((node) => node.tag.name === 'p'))

export const isNumberCell = (dom: FlatDom, cell: Node): boolean =>
  (cell.size < 8 && dom.has(cell, ATTRIBUTE['data-line-number'])) || isLineNumbers(dom, cell)

/** Code of several lines in a `div` or a `code` element, which a style sheet shows as it would a `pre`. */
export function isCodeElement(dom: FlatDom, element: Node): boolean {
  if (element.tag.name !== 'code' && !(mayHaveLines(dom, element) && isMarkedAsCode(dom, element))) return false
  const nodes = dom.subtree(element, SAMPLE_NODES).slice(1)
  const isProse = ({ tag }: Node) => tag.flags & (HEADING | LIST) || /^(?:pre|p|table|img)$/.test(tag.name)
  // A wrapper holds the listing with its title and its buttons.
  const isInner = (node: Node) =>
    node.size > element.size / 2 &&
    node.end > node.index + 1 &&
    (node.tag.name === 'code' ? element.size > node.size : node.tag.flags & BLOCK && isMarkedAsCode(dom, node))
  if (nodes.some((node) => isProse(node) || isInner(node))) return false
  const lines = nodes.filter((node) => node.tag.name === 'br' || (node.tag.flags & BLOCK && node.size > 0))
  if (lines.length > 1 || lines[0]?.tag.name === 'br') return true
  return /\S[^\S\n]*\n\s*\S/.test(nodes.map((node) => (node.tag === TEXT ? dom.source(node) : '')).join(''))
}

/** Most `div`s are a wrapper or one line, and their shape says so sooner than their names. */
function mayHaveLines({ nodes }: FlatDom, element: Node): boolean {
  const first = nodes[element.index + 1]
  if (!first || element.attributesFrom === element.attributesTo) return false
  if (!(first.tag.flags & BLOCK)) return first.tag.name !== 'a' && first.tag.name !== 'img'
  return first.tag.name === 'div' && first.end < element.end && first.size < 400
}

function isMarkedAsCode(dom: FlatDom, element: Node): boolean {
  const name = dom.className(element)
  if (CODE_CLASS.test(name)) return !NOT_CODE_CLASS.test(name)
  // Doxygen's name for a listing, which slide shows use for other things.
  if (name === 'fragment') return dom.className(dom.nodes[element.index + 1] ?? element) === 'line'
  if (/(?:^|\s)(?:whitespace-pre|font-mono)(?:\s|$)/.test(name))
    return element.end < element.index + 4 || /whitespace-pre/.test(name)
  const style = dom.attribute(element, ATTRIBUTE.style)
  return CODE_STYLE.test(style) && /white-space:\s*pre/i.test(style)
}
