import { child, children, descendants, isTrue, numberOf, textOf, type XmlElement } from '../containers/xml.ts'
import { openZip, type Zip } from '../containers/zip.ts'
import { renderBlocks } from '../document/blocks.ts'
import { createUnread, type Unread } from '../document/unread.ts'
import type { FileReader, FileSection } from '../file-reader.ts'
import { graphicBlocks, textBodyBlocks } from '../office/drawing.ts'
import { mainPart, type Part, partOf, propertyOf, titleOf } from '../office/package.ts'
import { builtInFormat, formatCell, raiseDigits } from './format-cell.ts'
import { createSheet, type Sheet, type SheetBuilder } from './sheet.ts'
import { sheetSections } from './sheet-sections.ts'

interface Workbook {
  strings: string[]
  /** By the index of a cell's style. */
  formats: string[]
  from1904: boolean
  unread: Unread
}

function runText(run: XmlElement): string {
  const text = textOf(run.name === 't' ? run : child(run, 't'))
  const isRaised = propertyOf(run, 'rPr', 'vertAlign') === 'superscript'
  return isRaised ? raiseDigits(text) : text
}

/** A string's runs, without the phonetic guide beside them. */
const stringOf = (item: XmlElement | undefined) =>
  children(item)
    .map((run) => (run.name === 't' || run.name === 'r' ? runText(run) : ''))
    .join('')
    .replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))

/** @example positionOf('B7') // { row: 7, column: 1 } */
function positionOf(reference: string) {
  const [, letters = '', digits] = /^\$?([A-Z]{1,3})\$?(\d{1,7})$/.exec(reference) ?? []
  let column = 0
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64
  return digits ? { row: Number(digits), column: column - 1 } : undefined
}

function cellText(cell: XmlElement, { strings, formats, from1904, unread }: Workbook): string {
  const { t: type = 'n', s: style } = cell.attributes
  const value = textOf(child(cell, 'v'))
  const pattern = formats[numberOf(style, 0)]
  if (pattern === ';;;' && (value || type === 'inlineStr')) unread.count('hidden cell')
  if (type === 'inlineStr') return formatCell(stringOf(child(cell, 'is')), pattern)
  if (!value) {
    const formula = child(cell, 'f')
    if (!formula || (type === 'str' && child(cell, 'v'))) return ''
    unread.name('the values of formulas, which the file does not store (open it in Excel and save it)')
    return `=${textOf(formula)}`
  }
  if (type === 's') return formatCell(strings[Number(value)] ?? '', pattern)
  if (type === 'b') return isTrue(value) ? 'TRUE' : 'FALSE'
  return type === 'n' && Number.isFinite(Number(value)) ? formatCell(Number(value), pattern, from1904) : value
}

function readRow(element: XmlElement, row: number, sheet: SheetBuilder, workbook: Workbook): void {
  if (isTrue(element.attributes.hidden)) sheet.hideRow(row)
  let column = -1
  for (const cell of children(element, 'c')) {
    column = positionOf(cell.attributes.r ?? '')?.column ?? column + 1
    sheet.put(row, column, cellText(cell, workbook))
  }
}

function readSheet({ zip, name: entry }: Part, name: string, workbook: Workbook): Sheet {
  const sheet = createSheet(name, workbook.unread)
  let row = 0
  const root = zip.requiredXml(entry, (element) => {
    if (element.name !== 'row' || element.prefix === 'xdr') return false
    row = numberOf(element.attributes.r, row + 1)
    readRow(element, row, sheet, workbook)
    return true
  })
  for (const { attributes } of children(child(root, 'cols'))) {
    if (isTrue(attributes.hidden)) sheet.hideColumns(numberOf(attributes.min, 1) - 1, numberOf(attributes.max, 0) - 1)
  }
  for (const { attributes } of children(child(root, 'mergeCells'))) {
    const [from, to] = (attributes.ref ?? '').split(':').map(positionOf)
    if (from && to) sheet.merge({ top: from.row, bottom: to.row, left: from.column, right: to.column })
  }
  return sheet.finish()
}

/** The text boxes and charts that lie over a sheet. */
function drawingSections(part: Part, sheet: string, unread: Unread): FileSection[] {
  const { zip } = part
  for (const name of part.targetsOfType('comments'))
    unread.count('comment', descendants(zip.xml(name), 'comment').length)
  unread.count('embedded object', part.targetsOfType('oleObject').length + part.targetsOfType('package').length)
  return part.targetsOfType('drawing').map((name) => {
    const context = { part: partOf(zip, name), unread }
    const blocks = descendants(zip.xml(name), 'pic', 'txBody', 'chart', 'relIds', 'Fallback').flatMap((element) => {
      if (element.name === 'pic') unread.count('picture')
      if (element.name === 'pic' || element.name === 'Fallback') return []
      return element.name === 'txBody' ? textBodyBlocks(element, context) : graphicBlocks(element, context)
    })
    return { place: { sheet }, headings: [sheet], text: renderBlocks(blocks) }
  })
}

function readStrings(zip: Zip, name: string): string[] {
  const strings: string[] = []
  zip.xml(name, (element) => element.name === 'si' && strings.push(stringOf(element)) > 0)
  return strings
}

function formatsOf(styles: XmlElement | undefined): string[] {
  const own = new Map(
    children(child(styles, 'numFmts')).map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  )
  return descendants(child(styles, 'cellXfs'), 'xf', 'Fallback')
    .filter(({ name }) => name === 'xf')
    .map(({ attributes: { numFmtId } }) => own.get(numFmtId) ?? builtInFormat(numberOf(numFmtId, 0)))
}

export const read: FileReader = async (bytes, options) => {
  const zip = openZip(bytes)
  const part = mainPart(zip, 'xl/workbook.xml')
  const root = zip.requiredXml(part.name)
  const unread = createUnread()
  const nameOf = (type: string) => part.targetsOfType(type)[0] ?? `xl/${type}.xml`
  const workbook = {
    strings: readStrings(zip, nameOf('sharedStrings')),
    formats: formatsOf(zip.xml(nameOf('styles'))),
    from1904: isTrue(child(root, 'workbookPr')?.attributes.date1904),
    unread,
  }
  const sections = children(child(root, 'sheets')).flatMap(({ attributes: { name = '', id, state = 'visible' } }) => {
    if (state !== 'visible') {
      unread.name(`the hidden sheet "${name}"`)
      return []
    }
    const sheet = partOf(zip, part.target(id) ?? '')
    return [...sheetSections(readSheet(sheet, name, workbook), options), ...drawingSections(sheet, name, unread)]
  })
  return { title: titleOf(zip), sections, unread: unread.list() }
}
