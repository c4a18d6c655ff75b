import { anyOf } from './any-of.ts'
import { collapseWhitespace, type FlatDom, type Node } from './flat-dom.ts'
import { ATTRIBUTE, BLOCK, CELL, TEXT } from './tags.ts'

/** A longer hidden text is not a label. */
export const MAX_LABEL_LENGTH = 40
const MAX_ICON_NODES = 12
const STATUS = anyOf(
  '^(?:yes|no|(?:not |un)?(?:included|available|supported)|excluded):?$',
  '^(?:미|불)?(?:포함|지원|제공|가능)(?:됨| 안 ?[됨함])?$',
)
const TICK = /(?:^|[\s_#/-])(?:check|checkmark|tick)(?![a-z])/i
const CROSS = /(?:^|[\s_#/])(?:[a-z]+-)+(?:times|xmark|cross|close|x)(?:-circle|-lg|-icon)?(?:[\s"]|$)|\bcross\b/i

export const isIcon = (dom: FlatDom, node: Node): boolean =>
  node.tag.name === 'svg' ||
  node.tag.name === 'img' ||
  (node.size === 0 &&
    node.tag !== TEXT &&
    (node.tag.name === 'i' ||
      /icon|arrow|chevron|check|tick|cross/i.test(dom.className(node)) ||
      dom.attribute(node, ATTRIBUTE.role) === 'img'))

interface CellVisibility {
  isShown(element: Node): boolean
  isCollapsed(element: Node): boolean
}

function ownLabel(dom: FlatDom, node: Node): string {
  const drawn = node.tag.name === 'svg' ? /<title[^<>]*>([^<]*)/.exec(dom.source(node).slice(0, 300))?.[1] : undefined
  return (
    dom.attribute(node, ATTRIBUTE['aria-label']) ||
    dom.attribute(node, ATTRIBUTE.alt) ||
    drawn ||
    dom.attribute(node, ATTRIBUTE.title)
  )
}

/** What a table cell with no visible text says by its icon: the icon's label, or else a tick or a cross. */
function labelOfCell(dom: FlatDom, cell: Node, visibility: CellVisibility): string | undefined {
  const nodes = dom.subtree(cell, MAX_ICON_NODES)
  const icon = nodes.find((node) => node !== cell && isIcon(dom, node) && visibility.isShown(node))
  if (!icon) return stateOfCheckbox(dom, nodes)
  const collapsed = nodes.filter((node) => node.tag !== TEXT && node.size > 0 && visibility.isCollapsed(node))
  const texts = nodes.filter((node) => node.tag === TEXT && !collapsed.some((element) => element.contains(node)))
  const label = [
    texts.map((node) => dom.text(node)).join(''),
    ownLabel(dom, icon),
    ...nodes.filter((node) => node.contains(icon)).map((node) => ownLabel(dom, node)),
  ]
    .map(collapseWhitespace)
    .find((text) => text && text.length <= MAX_LABEL_LENGTH)
  if (label) return label
  const name = `${dom.className(icon)} ${dom.attribute(icon, ATTRIBUTE['data-icon'])} ${/[\w-]+(?=\.\w+$)/.exec(dom.attribute(icon, ATTRIBUTE.src, 200)) ?? ''} ${/href="[^"]*"/.exec(dom.source(icon).slice(0, 300)) ?? ''}`
  return TICK.test(name) ? '✓' : CROSS.test(name) ? '✗' : undefined
}

/** A box that cannot be changed states a fact. Any other only selects its row. */
function stateOfCheckbox(dom: FlatDom, nodes: Node[]): string | undefined {
  const box = nodes.find(
    (node) => dom.has(node, ATTRIBUTE.disabled) && dom.attribute(node, ATTRIBUTE.type) === 'checkbox',
  )
  return box && (dom.has(box, ATTRIBUTE.checked) ? '✓' : '✗')
}

/** Beside other text, as in a plan's list of features, only an icon's label that says yes or no is read. */
export function statusOf(dom: FlatDom, node: Node, isHidden: boolean): string | undefined {
  if (node.size > MAX_LABEL_LENGTH) return undefined
  const isLabel = isHidden && [node.previous, dom.next(node)].some((other) => other && isIcon(dom, other))
  const label = collapseWhitespace(isLabel ? dom.textInside(node) : isHidden ? '' : ownLabel(dom, node))
  return STATUS.test(label) ? label : undefined
}

/** A row's pieces, where each cell that shows only an icon has the icon's label instead. */
export function labelIconCells(dom: FlatDom, pieces: Node[], visibility: CellVisibility): Node[] {
  const isText = (node: Node) =>
    node.tag === TEXT ? node.size > 0 : !(node.tag.flags & BLOCK) && node.tag.name !== 'img'
  // A row of pictures alone is a gallery or a strip of logos.
  if (!pieces.some(isText)) return pieces
  const labelled: Node[] = []
  for (let at = 0, end = 1; at < pieces.length; at = end++) {
    while (end < pieces.length && !((pieces[end] as Node).tag.flags & CELL)) end++
    const [cell, inside] = [pieces[at] as Node, pieces.slice(at + 1, end)]
    const label = cell.tag.flags & CELL && !inside.some(isText) ? labelOfCell(dom, cell, visibility) : undefined
    labelled.push(cell)
    for (const piece of label ? [dom.createText(cell, label)] : inside) labelled.push(piece)
  }
  return labelled
}
