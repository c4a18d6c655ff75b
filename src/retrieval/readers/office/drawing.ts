import { child, children, descendants, isTrue, numberOf, textOf, type XmlElement } from '../containers/xml.ts'
import { type Block, tableOf } from '../document/blocks.ts'
import { createListCounter, type ListLevel, MAX_LIST_LEVELS } from '../document/numbering.ts'
import { formulaOf, linkOf, type Piece, paragraphOf } from '../document/paragraph.ts'
import type { Unread } from '../document/unread.ts'
import type { Visibility } from '../document/visibility.ts'
import { chartBlocks } from './chart.ts'
import { appearanceOf, type Scheme } from './drawing-colors.ts'
import { equationToTex } from './equation.ts'
import { contentOf, type Part } from './package.ts'

export interface DrawingContext {
  part: Part
  unread: Unread
  /** A slide's notes have none: the speaker sees them in any colour and size. */
  visibility?: Visibility
  scheme?: Scheme
}

/** By the start of an automatic number's type, such as `alphaLcParenR`. */
const NUMBER_FORMATS = Object.entries({
  alphaLc: 'lowerLetter',
  alphaUc: 'upperLetter',
  romanLc: 'lowerRoman',
  romanUc: 'upperRoman',
  circleNum: 'decimalEnclosedCircle',
})
const TEMPLATES = Object.entries({ ParenBoth: '(%)', ParenR: '%)', Plain: '%' })

function listLevelOf({ attributes: { type = '', startAt } }: XmlElement, level: number): ListLevel {
  const template = TEMPLATES.find(([end]) => type.endsWith(end))?.[1] ?? '%.'
  return {
    format: NUMBER_FORMATS.find(([start]) => type.startsWith(start))?.[1] ?? 'decimal',
    template: template.replace('%', `%${level + 1}`),
    start: numberOf(startAt, 1),
  }
}

function runPieces(run: XmlElement, { part, visibility, scheme }: DrawingContext): Piece[] {
  if (run.name === 'br') return [{ text: '\n' }]
  if (run.name === 'm') return [formulaOf(equationToTex(run))]
  if (run.name !== 'r' && run.name !== 'fld') return []
  const properties = child(run, 'rPr')
  const { baseline, strike = 'noStrike' } = properties?.attributes ?? {}
  const raised = numberOf(baseline, 0)
  const script = raised === 0 ? undefined : raised > 0 ? 'sup' : 'sub'
  const text = textOf(child(run, 't'))
  const piece: Piece = {
    text: visibility?.shown(text, appearanceOf(properties, scheme)) ?? text,
    script,
    struck: strike !== 'noStrike',
  }
  return linkOf([piece], part.target(child(properties, 'hlinkClick')?.attributes.id))
}

/** The paragraphs of a shape or a table cell. */
export function textBodyBlocks(body: XmlElement | undefined, context: DrawingContext): Block[] {
  let counter = createListCounter()
  const levels: ListLevel[] = []
  return children(body, 'p').flatMap((paragraph) => {
    const pieces = contentOf(paragraph).flatMap((run) => runPieces(run, context))
    if (pieces.length === 0) return []
    const properties = child(paragraph, 'pPr')
    const indent = Math.max(0, Math.min(numberOf(properties?.attributes.lvl, 0), MAX_LIST_LEVELS))
    const number = child(properties, 'buAutoNum')
    if (number) levels[indent] = listLevelOf(number, indent)
    else if (indent === 0) counter = createListCounter()
    const bullet = child(properties, 'buChar') && '-'
    return paragraphOf(pieces, { indent, label: number ? counter.next(levels, indent) : bullet })
  })
}

function tableBlocks(table: XmlElement, context: DrawingContext): Block[] {
  const cells = children(table, 'tr').flatMap((cells, row) =>
    children(cells, 'tc').flatMap((cell, column) => {
      const { hMerge, vMerge, rowSpan } = cell.attributes
      if (isTrue(hMerge) || isTrue(vMerge)) return []
      return { row, column, rowSpan: numberOf(rowSpan, 1), blocks: textBodyBlocks(child(cell, 'txBody'), context) }
    }),
  )
  return tableOf(cells)
}

export const GRAPHICS = ['tbl', 'chart', 'relIds', 'oleObj', 'OLEObject']

/** A table, a chart's data or the text of a SmartArt diagram: one of `GRAPHICS`. */
export function graphicBlocks(graphic: XmlElement, context: DrawingContext): Block[] {
  const { part, unread } = context
  if (graphic.name === 'tbl') return tableBlocks(graphic, context)
  const data = part.zip.xml(
    graphic.name === 'chart' || graphic.name === 'relIds'
      ? part.target(graphic.attributes.dm ?? graphic.attributes.id)
      : undefined,
  )
  const blocks =
    graphic.name === 'chart'
      ? chartBlocks(data)
      : descendants(data, 'pt').flatMap((point) => textBodyBlocks(child(point, 't'), context))
  if (blocks.length === 0) unread.count(graphic.name === 'chart' ? 'chart' : 'embedded object')
  return blocks
}
