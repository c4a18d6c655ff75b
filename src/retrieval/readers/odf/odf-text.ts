import { child, children, descendants, isTrue, numberOf, textOf, type XmlElement } from '../containers/xml.ts'
import { openZip, resolveEntry, type Zip } from '../containers/zip.ts'
import { type Block, checkTableSize, type TableCell, tableOf } from '../document/blocks.ts'
import { createListCounters } from '../document/numbering.ts'
import {
  footnoteOf,
  formulaOf,
  linkOf,
  type ParagraphStyle,
  type Piece,
  paragraphOf,
  pictureOf,
  type RunStyle,
} from '../document/paragraph.ts'
import { createUnread } from '../document/unread.ts'
import { createVisibility } from '../document/visibility.ts'
import { hasPassword } from '../read-errors.ts'
import { appearanceFor, appearanceOf, fillsOf, type OdfAppearance } from './odf-colors.ts'
import { readOdfStyles } from './odf-styles.ts'

export type OdfContext = ReturnType<typeof openOdf>

const CHARACTERS = new Map(Object.entries({ s: ' ', tab: ' ', 'line-break': '\n' }))
/** Deleted text, the templates of indexes, descriptions of shapes, and what belongs to one page. */
const NOT_SHOWN = /^(tracked-changes|ruby-text|page-number|number|desc|notes|forms|.*-source)$/

/** Opens an OpenDocument file of any kind. */
export function openOdf(bytes: Buffer) {
  const zip = openZip(bytes)
  if (descendants(zip.xml('META-INF/manifest.xml'), 'encryption-data').length > 0) throw hasPassword()
  const [shared, content] = [zip.xml('styles.xml'), zip.requiredXml('content.xml')]
  const unread = createUnread()
  return {
    zip,
    title: textOf(child(zip.xml('meta.xml'), 'meta', 'title')).trim(),
    body: children(child(content, 'body'))[0],
    masterPages: children(child(shared, 'master-styles'), 'master-page'),
    styles: readOdfStyles([shared, content]),
    /** For the master pages, whose automatic styles may have the same names as the content's. */
    masterStyles: readOdfStyles([shared]),
    unread,
    visibility: createVisibility(unread),

    counterOf: createListCounters(),
    /** The counter's key of each list that another may continue, by its id and by its style. */
    lists: new Map<string | undefined, unknown>(),
    notes: 0,
  }
}

function isHidden(element: XmlElement, { styles, unread }: OdfContext): boolean {
  const { display, 'is-hidden': switchedOff } = element.attributes
  const hidden =
    ((element.name === 'section' || element.prefix === 'draw') && /^(none|printer)$/.test(display ?? '')) ||
    isTrue(switchedOff) ||
    styles.property(element, 'text', 'display') === 'none'
  if (hidden) unread.name('hidden text')
  return hidden
}

/** Reads what is inside these elements, over whatever they paint. */
function within<T>(elements: XmlElement[], { visibility, styles }: OdfContext, read: () => T): T {
  return visibility.over(
    elements.flatMap((element) => fillsOf(element, styles)),
    read,
  )
}

function runStyleOf(element: XmlElement, outer: RunStyle, { styles }: OdfContext): RunStyle {
  const position = styles.property(element, 'text', 'text-position')
  const line = styles.property(element, 'text', 'text-line-through-style')
  const script = /^(super|[1-9])/.test(position ?? '') ? 'sup' : /^(sub|-)/.test(position ?? '') ? 'sub' : undefined
  return { script: position ? script : outer.script, struck: line ? line !== 'none' : outer.struck }
}

/** The source of an embedded formula. */
function formulaIn(zip: Zip, object: XmlElement): string {
  const root = zip.xml(resolveEntry('', `${object.attributes.href}/content.xml`))
  return root?.name === 'math' ? textOf(descendants(root, 'annotation')[0] ?? root) : ''
}

/** A frame holds alternatives, such as a table and a picture of it. The first is read. */
function framePieces(frame: XmlElement, context: OdfContext): Piece[] {
  const [content] = children(frame)
  if (content?.name === 'image') return pictureOf(context.unread, textOf(child(frame, 'desc') ?? child(frame, 'title')))
  if (!content?.name.startsWith('object'))
    return content ? [{ blocks: elementBlocks(content, context), floats: true }] : []
  const formula = formulaIn(context.zip, content)
  if (!formula) context.unread.count('embedded object')
  return [formulaOf(formula)]
}

export function inlinePieces(parent: XmlElement, outer: RunStyle & OdfAppearance, context: OdfContext): Piece[] {
  const run = runStyleOf(parent, outer, context)
  const style = { ...run, ...appearanceOf(parent, outer, context.styles) }
  const shown = (text: string) => context.visibility.shown(text, appearanceFor(text, style))
  return parent.nodes.flatMap((node): Piece[] => {
    if (typeof node === 'string') return [{ text: shown(node.replaceAll('\n', ' ')), ...run }]
    const { name } = node
    if (CHARACTERS.has(name)) return [{ text: CHARACTERS.get(name) ?? '' }]
    if (NOT_SHOWN.test(name) || isHidden(node, context)) return []
    if (name === 'note') return footnoteOf(++context.notes, blocksOf(child(node, 'note-body'), context))
    if (name === 'frame') return within([node], context, () => framePieces(node, context))
    if (name === 'a') return linkOf(inlinePieces(node, style, context), node.attributes.href)
    if (name === 'annotation' || node.prefix === 'draw') return [{ blocks: elementBlocks(node, context), floats: true }]
    return inlinePieces(node, style, context)
  })
}

function paragraphBlocks(element: XmlElement, context: OdfContext, item?: ParagraphStyle): Block[] {
  const pieces = inlinePieces(element, {}, context)
  const isTitle = element.attributes['style-name'] === 'Title'
  if (element.name === 'p') return paragraphOf(pieces, { ...item, headingLevel: isTitle ? 1 : undefined })
  const headingLevel = Math.max(1, numberOf(element.attributes['outline-level'], 1))
  const isNumbered = !item && !isTrue(element.attributes['is-list-header'])
  const label = isNumbered ? context.counterOf('outline').next(context.styles.outline, headingLevel - 1) : item?.label
  return paragraphOf(pieces, { headingLevel, label })
}

interface List {
  key: unknown
  style: string | undefined
  indent: number
}

function outerList(list: XmlElement, { lists }: OdfContext): List {
  const { id, 'style-name': style, 'continue-list': continued, 'continue-numbering': continues } = list.attributes
  const key = (continued ? lists.get(continued) : isTrue(continues) ? lists.get(style) : undefined) ?? list
  lists.set(id, key).set(style, key)
  return { key, style, indent: 0 }
}

function listBlocks(element: XmlElement, list: List, context: OdfContext): Block[] {
  const { key, style, indent } = list
  const counter = context.counterOf(key)
  const levels = context.styles.lists.get(style)
  return children(element).flatMap((item) => {
    const start = item.attributes['start-value']
    if (start) counter.restart(indent, numberOf(start, 1))
    return children(item).flatMap((inner, at) => {
      if (inner.name === 'list') return listBlocks(inner, { ...list, indent: indent + 1 }, context)
      const isFirst = at === 0 && item.name === 'list-item'
      const label = isFirst ? (levels ? counter.next(levels, indent) : '-') : undefined
      return elementBlocks(inner, context, { indent, label })
    })
  })
}

export interface OdfCell {
  element: XmlElement
  rowElement: XmlElement
  row: number
  column: number
  hidden: boolean
}

export const repeatsOf = ({ attributes }: XmlElement, what: string) =>
  Math.max(1, numberOf(attributes[`number-${what}`], 1))

/** A table's cells that are not empty, with each repeat. Rows and columns count from 0. */
export function* cellsOf(table: XmlElement): Generator<OdfCell> {
  let top = 0
  let count = 0
  for (const rowElement of descendants(table, 'table-row')) {
    const height = repeatsOf(rowElement, 'rows-repeated')
    const hidden = (rowElement.attributes.visibility ?? 'visible') !== 'visible'
    let left = 0
    for (const element of children(rowElement)) {
      const width = repeatsOf(element, 'columns-repeated')
      const size = element.name === 'table-cell' && children(element).length > 0 ? width * height : 0
      count += size
      checkTableSize(count)
      for (let at = 0; at < size; at++)
        yield { element, rowElement, row: top + Math.floor(at / width), column: left + (at % width), hidden }
      left += width
    }
    top += height
  }
}

function tableBlocks(table: XmlElement, context: OdfContext): Block[] {
  const cells: TableCell[] = []
  let last: { element: XmlElement; blocks: Block[] } | undefined
  for (const { element, rowElement, row, column } of cellsOf(table)) {
    if (last?.element !== element)
      last = { element, blocks: within([rowElement, element], context, () => blocksOf(element, context)) }
    cells.push({ row, column, rowSpan: repeatsOf(element, 'rows-spanned'), blocks: last.blocks })
  }
  return tableOf(cells)
}

export function elementBlocks(element: XmlElement, context: OdfContext, item?: ParagraphStyle): Block[] {
  const { name } = element
  if (name === 'annotation') context.unread.count('comment')
  if (name === 'annotation' || NOT_SHOWN.test(name) || isHidden(element, context)) return []
  return within([element, ...children(element, 'table-column')], context, () => shownBlocks(element, context, item))
}

function shownBlocks(element: XmlElement, context: OdfContext, item: ParagraphStyle | undefined): Block[] {
  const { name } = element
  if (name === 'p' || name === 'h') return paragraphBlocks(element, context, item)
  if (name === 'list') return listBlocks(element, outerList(element, context), context)
  if (name === 'table') return tableBlocks(element, context)
  return name === 'frame' ? paragraphOf(framePieces(element, context)) : blocksOf(element, context)
}

export const blocksOf = (parent: XmlElement | undefined, context: OdfContext): Block[] =>
  children(parent).flatMap((element) => elementBlocks(element, context))
