import { children, descendants, type XmlElement } from '../containers/xml.ts'
import type { Piece } from '../document/paragraph.ts'
import type { FileReader } from '../file-reader.ts'
import { raiseDigits, withSign } from '../sheets/format-cell.ts'
import { createSheet, type Sheet } from '../sheets/sheet.ts'
import { sheetSections } from '../sheets/sheet-sections.ts'
import { cellsOf, inlinePieces, type OdfContext, openOdf, repeatsOf } from './odf-text.ts'

function pieceText(piece: Piece): string {
  if ('text' in piece) return piece.script === 'sup' ? raiseDigits(piece.text) : piece.text
  return 'markdown' in piece ? piece.markdown : ''
}

/** A cell's paragraphs hold its value as the sheet shows it. */
const shownText = (cell: XmlElement, context: OdfContext) =>
  children(cell, 'p')
    .map((paragraph) => inlinePieces(paragraph, {}, context).map(pieceText).join(''))
    .join('\n')

function readSheet(table: XmlElement, name: string, context: OdfContext): Sheet {
  const sheet = createSheet(name, context.unread)
  let left = 0
  for (const column of descendants(table, 'table-column')) {
    const width = repeatsOf(column, 'columns-repeated')
    if ((column.attributes.visibility ?? 'visible') !== 'visible') sheet.hideColumns(left, left + width - 1)
    left += width
  }
  for (const { element, row, column, hidden } of cellsOf(table)) {
    if (hidden) sheet.hideRow(row + 1)
    sheet.put(row + 1, column, withSign(shownText(element, context), Number(element.attributes.value)))
    const [height, width] = [repeatsOf(element, 'rows-spanned'), repeatsOf(element, 'columns-spanned')]
    if (height * width > 1) sheet.merge({ top: row + 1, bottom: row + height, left: column, right: column + width - 1 })
  }
  for (const extra of descendants(table, 'annotation', 'frame', 'custom-shape')) {
    context.unread.count(extra.name === 'annotation' ? 'comment' : 'drawing')
  }
  return sheet.finish()
}

/** An OpenDocument spreadsheet. */
export const read: FileReader = async (bytes, options) => {
  const context = openOdf(bytes)
  const { title, styles, unread } = context
  const sections = children(context.body, 'table').flatMap((table) => {
    const { name = '' } = table.attributes
    const hidden = styles.property(table, 'table', 'display') === 'false'
    if (hidden) unread.name(`the hidden sheet "${name}"`)
    return hidden ? [] : sheetSections(readSheet(table, name, context), options)
  })
  return { title, sections, unread: unread.list() }
}
