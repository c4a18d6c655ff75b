import { child, children, descendants, indexBy, isTrue, numberOf, textOf, type XmlElement } from '../containers/xml.ts'
import { openZip } from '../containers/zip.ts'
import { type Block, joinContinuedCells, renderDocument, tableOf } from '../document/blocks.ts'
import { footnoteOf, formulaOf, linkOf, type Piece, paragraphOf, pictureOf } from '../document/paragraph.ts'
import { createUnread } from '../document/unread.ts'
import { createVisibility, type Visibility } from '../document/visibility.ts'
import type { FileReader } from '../file-reader.ts'
import { type DrawingContext, GRAPHICS, graphicBlocks } from './drawing.ts'
import { equationToTex } from './equation.ts'
import { contentOf, mainPart, type Part, partOf, propertyOf, titleOf } from './package.ts'
import { pageColorOf, shadingsIn } from './word-colors.ts'
import { hidesText, type OpenField, PAGE_FIELD } from './word-fields.ts'
import { createWordStyles, type WordStyles } from './word-styles.ts'
import { formFieldText, symbolOf } from './word-symbols.ts'

interface Context extends DrawingContext {
  styles: WordStyles
  visibility: Visibility
  /** Outermost first. */
  fields: OpenField[]
  note(kind: 'footnote' | 'endnote', id: string | undefined): Piece[]
}

const CHARACTERS = new Map(Object.entries({ tab: ' ', ptab: ' ', br: '\n', cr: '\n', noBreakHyphen: '-' }))
const DELETED = new Set(['del', 'moveFrom'])

const isDeleted = (properties: XmlElement | undefined) => children(properties).some(({ name }) => DELETED.has(name))

function fieldPieces(mark: XmlElement, { fields }: Context): Piece[] {
  const type = mark.attributes.fldCharType
  const field = fields.at(-1)
  if (type === 'begin') fields.push({ instruction: '', inResult: false })
  else if (type === 'end') fields.pop()
  else if (field) field.inResult = true
  return [{ text: formFieldText(child(mark, 'ffData')) }]
}

function drawingPieces(element: XmlElement, context: Context, description?: string): Piece[] {
  if (isTrue(child(element, 'docPr')?.attributes.hidden)) {
    context.unread.count('hidden shape')
    return []
  }
  if (element.name === 'txbxContent') return [{ blocks: blocksOf(element, context), floats: true }]
  if (GRAPHICS.includes(element.name)) return [{ blocks: graphicBlocks(element, context), floats: true }]
  if (element.name === 'pic' || element.name === 'imagedata') return pictureOf(context.unread, description)
  const own = child(element, 'docPr')?.attributes.descr ?? description
  return contentOf(element).flatMap((inner) => drawingPieces(inner, context, own))
}

function runItemPieces(item: XmlElement, paragraph: XmlElement | undefined, context: Context): Piece[] {
  switch (item.name) {
    case 't':
      return [{ text: textOf(item).replaceAll('\n', ' ') }]
    case 'sym': {
      const text = symbolOf(item)
      if (!text) context.unread.count('unknown symbol')
      return [{ text: text ?? ' ' }]
    }
    case 'footnoteReference':
      return context.note('footnote', item.attributes.id)
    case 'endnoteReference':
      return context.note('endnote', item.attributes.id)
    case 'commentReference':
      context.unread.count('comment')
      return []
    case 'ruby':
      return inlinePieces(child(item, 'rubyBase'), paragraph, context)
    case 'drawing':
    case 'pict':
    case 'object':
      return context.visibility.on('unknown', () => drawingPieces(item, context))
    default:
      return CHARACTERS.has(item.name) ? [{ text: CHARACTERS.get(item.name) ?? '' }] : []
  }
}

function runPieces(run: XmlElement, paragraph: XmlElement | undefined, context: Context): Piece[] {
  const { hidden, appearance, ...style } = context.styles.run(child(run, 'rPr'), paragraph)
  return contentOf(run).flatMap((item) => {
    if (item.name === 'fldChar') return fieldPieces(item, context).filter(() => !hidden)
    const field = context.fields.at(-1)
    if (field && item.name === 'instrText') field.instruction += textOf(item)
    if (hidesText(context.fields)) return []
    if (hidden && item.name === 't') context.unread.name('hidden text')
    if (hidden) return []
    return runItemPieces(item, paragraph, context).map((piece) =>
      'text' in piece ? { ...style, ...piece, text: context.visibility.shown(piece.text, appearance) } : piece,
    )
  })
}

/** `paragraph` is the paragraph's properties. Wrappers, such as insertions and content controls, give what they hold. */
function inlinePieces(parent: XmlElement | undefined, paragraph: XmlElement | undefined, context: Context): Piece[] {
  return contentOf(parent).flatMap((element) => {
    const { name, attributes } = element
    if (name === 'r') return runPieces(element, paragraph, context)
    if (name === 'oMath') return formulaOf(equationToTex(element))
    if (name.endsWith('Pr') || DELETED.has(name) || PAGE_FIELD.test(attributes.instr ?? '')) return []
    const pieces = inlinePieces(element, paragraph, context)
    return name === 'hyperlink' ? linkOf(pieces, context.part.target(attributes.id)) : pieces
  })
}

function tableBlocks(table: XmlElement, context: Context): Block[] {
  const rows = descendants(table, 'tr').filter((row) => !isDeleted(child(row, 'trPr')))
  const tableFills = context.styles.tableFills(child(table, 'tblPr'))
  const cells = rows.flatMap((element, row) => {
    let next = numberOf(propertyOf(element, 'trPr', 'gridBefore'), 0)
    return descendants(element, 'tc').map((cell) => {
      const column = next
      next += Math.max(1, numberOf(propertyOf(cell, 'tcPr', 'gridSpan'), 1))
      const merge = child(cell, 'tcPr', 'vMerge')
      const continues = merge && merge.attributes.val !== 'restart'
      const fills = shadingsIn(child(element, 'tblPrEx'), child(cell, 'tcPr'))
      const read = () => context.visibility.over([...tableFills, ...fills], () => blocksOf(cell, context))
      return { row, column, continues, read }
    })
  })
  return tableOf(joinContinuedCells(cells).map(({ read, ...cell }) => ({ ...cell, blocks: read() })))
}

function blocksOf(parent: XmlElement | undefined, context: Context): Block[] {
  let carried: Piece[][] = []
  const takeCarried = () => {
    const pieces = carried.flat()
    carried = []
    return pieces
  }
  const blocks = contentOf(parent).flatMap((element): Block[] => {
    const { name } = element
    if (name === 'altChunk') context.unread.count('embedded document')
    if (name.endsWith('Pr') || DELETED.has(name)) return []
    if (name === 'tbl') return [...paragraphOf(takeCarried()), ...tableBlocks(element, context)]
    if (name === 'oMath') return paragraphOf([formulaOf(equationToTex(element))])
    if (name !== 'p') return blocksOf(element, context)
    const properties = child(element, 'pPr')
    const mark = child(properties, 'rPr')
    const fills = [context.styles.paragraphFill(properties)]
    carried.push(context.visibility.over(fills, () => inlinePieces(element, properties, context)))
    // A paragraph whose mark is deleted or hidden joins the next one, and takes no number.
    if (isDeleted(mark) || context.styles.run(mark, properties).hidden) return []
    return paragraphOf(takeCarried(), context.styles.paragraph(properties))
  })
  return [...blocks, ...paragraphOf(takeCarried())]
}

function contextOf(document: Part): Context {
  const { zip } = document
  const nameOf = (type: string) => document.targetsOfType(type)[0] ?? `word/${type}.xml`
  const notesOf = (type: string) => ({
    part: partOf(zip, nameOf(type)),
    byId: indexBy(children(zip.xml(nameOf(type))), 'id'),
  })
  const notes = { footnote: notesOf('footnotes'), endnote: notesOf('endnotes') }
  let noteCount = 0
  const unread = createUnread()
  const context: Context = {
    part: document,
    unread,
    visibility: createVisibility(unread),
    styles: createWordStyles(zip.xml(nameOf('styles')), zip.xml(nameOf('numbering'))),
    fields: [],
    note(kind, id) {
      const { part, byId } = notes[kind]
      const note = byId.get(id)
      // Each is read once, so that a note that refers to itself ends.
      byId.delete(id)
      return note ? footnoteOf(++noteCount, blocksOf(note, { ...context, part, fields: [] })) : []
    },
  }
  return context
}

/** A Word file as it reads with all changes accepted. Page headers and footers come first, once each. */
export const read: FileReader = async (bytes) => {
  const zip = openZip(bytes)
  const document = mainPart(zip, 'word/document.xml')
  const context = contextOf(document)
  const root = zip.requiredXml(document.name)
  const margins = [...document.targetsOfType('header'), ...document.targetsOfType('footer')].map((name) => ({
    name,
    root: zip.xml(name),
  }))
  const text = context.visibility.on(
    pageColorOf(
      root,
      margins.map((margin) => margin.root),
    ),
    () => {
      const body = blocksOf(child(root, 'body'), context)
      const blocks = margins.flatMap(({ name, root }) =>
        blocksOf(root, { ...context, part: partOf(zip, name), fields: [] }),
      )
      return renderDocument(blocks, body)
    },
  )
  return { title: titleOf(zip), sections: [{ text }], unread: context.unread.list() }
}
