import { DoornoteError } from '../../../core/error.ts'
import { child, children, descendants, isTrue, numberOf, textOf, type XmlElement } from '../containers/xml.ts'
import { openZip } from '../containers/zip.ts'
import { type Block, tableOf } from '../document/blocks.ts'
import { formatNumber, MAX_LIST_LEVELS } from '../document/numbering.ts'
import { footnoteOf, formulaOf, type Piece, paragraphOf, type RunStyle } from '../document/paragraph.ts'
import { backgroundOf, type Fill, WHITE } from '../document/visibility.ts'
import type { FileReader } from '../file-reader.ts'
import {
  type CharacterShape,
  createHangulDocument,
  fillLookup,
  type HangulDocument,
  type HangulStyles,
} from './hangul-document.ts'
import { appearanceOf, borderFillOf, fillIdOf, pageColorOf } from './hwpx-colors.ts'
import {
  createParagraphStyles,
  type Head,
  listLevelOf,
  numberFormatOf,
  standardCharacters,
} from './paragraph-styles.ts'

interface Context extends HangulDocument {
  /** Inside a tracked deletion, which may span paragraphs. */
  deleting: boolean
  /** The mark of a highlighter, which may span paragraphs too. */
  highlight: Fill[]
}

const CHARACTERS = new Map(Object.entries({ tab: ' ', lineBreak: '\n', hyphen: '-', nbSpace: ' ', fwSpace: ' ' }))
const UNREAD = new Map(
  Object.entries({ pic: 'picture', ole: 'embedded object', chart: 'chart', video: 'video', hiddenComment: 'comment' }),
)

function runStyleOf(properties: XmlElement): RunStyle {
  const line = child(properties, 'strikeout')?.attributes.shape ?? 'NONE'
  const script = child(properties, 'supscript') ? 'sup' : child(properties, 'subscript') ? 'sub' : undefined
  // Hangul writes a 3D shape for text that has no line through it.
  return { script, struck: !/NONE|3D/.test(line) }
}

function headOf(properties: XmlElement): Head {
  const { type = 'NONE', idRef, level } = descendants(properties, 'heading')[0]?.attributes ?? {}
  return { type, id: numberOf(idRef, 0), level: numberOf(level, 0) }
}

const levelsOf = (numbering: XmlElement) =>
  children(numbering, 'paraHead')
    .slice(0, MAX_LIST_LEVELS)
    .map((head, level) =>
      listLevelOf(textOf(head), head.attributes.numFormat, numberOf(head.attributes.start, 1), level),
    )

function readStyles(header: XmlElement | undefined): HangulStyles {
  const byId = <T>(name: string, convert: (element: XmlElement) => T) =>
    new Map(descendants(header, name).map((element) => [numberOf(element.attributes.id, -1), convert(element)]))
  const paragraphStyles = createParagraphStyles(byId('paraPr', headOf), byId('numbering', levelsOf))
  const fillOf = fillLookup(byId('borderFill', borderFillOf))
  return {
    fillOf,
    paragraphStyles,
    paragraphFills: byId('paraPr', (properties) => fillOf(fillIdOf(child(properties, 'border')))),
    runStyles: byId('charPr', (properties) => ({
      ...runStyleOf(properties),
      appearance: appearanceOf(properties, fillOf),
    })),
  }
}

function textPieces(element: XmlElement, style: CharacterShape | undefined, context: Context): Piece[] {
  return element.nodes.flatMap((node) => {
    const name = typeof node === 'string' ? '' : node.name
    if (name === 'deleteBegin' || name === 'deleteEnd') context.deleting = name === 'deleteBegin'
    if (name === 'markpenBegin' || name === 'markpenEnd') context.highlight = name === 'markpenBegin' ? ['unknown'] : []
    return context.deleting ? [] : context.textPiece(CHARACTERS.get(name) ?? textOf(node), style, context.highlight)
  })
}

function tableBlocks(table: XmlElement, context: Context): Block[] {
  const caption = blocksOf(child(table, 'caption'), context)
  // A zone fills a range of cells.
  const tableFill = backgroundOf(
    WHITE,
    [table, ...children(child(table, 'cellzoneList'))].map(fillIdOf).map(context.fillOf),
  )
  const cells = children(table, 'tr').flatMap((cells, row) =>
    children(cells, 'tc').map((cell, column) => ({
      row: numberOf(child(cell, 'cellAddr')?.attributes.rowAddr, row),
      column: numberOf(child(cell, 'cellAddr')?.attributes.colAddr, column),
      rowSpan: numberOf(child(cell, 'cellSpan')?.attributes.rowSpan, 1),
      blocks: context.visibility.over([tableFill, context.fillOf(fillIdOf(cell))], () => blocksOf(cell, context)),
    })),
  )
  return [...caption, ...tableOf(cells)]
}

function controlPieces(control: XmlElement, context: Context): Piece[] {
  const { name, attributes } = control
  const floats = !isTrue(child(control, 'pos')?.attributes.treatAsChar)
  switch (name) {
    case 'ctrl':
      return children(control).flatMap((inner) => controlPieces(inner, context))
    case 'switch':
      return children(children(control)[0]).flatMap((inner) => controlPieces(inner, context))
    case 'tbl':
      return [{ blocks: tableBlocks(control, context), floats }]
    case 'equation':
      return [formulaOf(textOf(child(control, 'script')))]
    case 'footNote':
    case 'endNote':
      return footnoteOf(++context.notes, blocksOf(control, context))
    case 'header':
    case 'footer':
      context.margins.push(blocksOf(control, context))
      return []
    case 'autoNum': {
      const format = numberFormatOf(child(control, 'autoNumFormat')?.attributes.type)
      return /PAGE|NOTE/.test(attributes.numType ?? '')
        ? []
        : [{ text: formatNumber(numberOf(attributes.num, 1), format) }]
    }
    case 'compose':
      return [{ text: standardCharacters(attributes.composeText ?? '') }]
    case 'dutmal':
      return [{ text: textOf(child(control, 'mainText')) }]
    case 'checkBtn':
    case 'radioBtn':
      return [{ text: `${attributes.value === 'CHECKED' ? '☒' : '☐'} ${attributes.caption ?? ''} ` }]
    case 'edit':
      return [{ text: textOf(child(control, 'text')) }]
    case 'secPr':
      context.paragraphStyles.setOutline(numberOf(attributes.outlineShapeIDRef, 1))
      return []
    case 'fieldBegin':
      if (attributes.type === 'MEMO') context.unread.count('comment')
      return []
    default: {
      const blocks = context.visibility.on('unknown', () => elementBlocks(control, context))
      return blocks.length > 0 ? [{ blocks, floats }] : []
    }
  }
}

function elementBlocks(element: XmlElement, context: Context): Block[] {
  const noun = UNREAD.get(element.name)
  if (noun) context.unread.count(noun)
  if (element.name !== 'p') return blocksOf(noun ? child(element, 'caption') : element, context)
  const shape = numberOf(element.attributes.paraPrIDRef, -1)
  const pieces = context.visibility.over([context.paragraphFills.get(shape) ?? 'unknown'], () =>
    children(element, 'run').flatMap((run) => {
      const style = context.runStyles.get(numberOf(run.attributes.charPrIDRef, -1))
      return children(run).flatMap((item) => {
        if (item.name === 't') return textPieces(item, style, context)
        return context.deleting ? [] : controlPieces(item, context)
      })
    }),
  )
  return paragraphOf(pieces, context.paragraphStyles.next(shape))
}

/** The paragraphs below an element, also those inside shapes and groups of shapes. */
const blocksOf = (parent: XmlElement | undefined, context: Context): Block[] =>
  children(parent).flatMap((element) => elementBlocks(element, context))

/** Hangul's XML format (OWPML). */
export const read: FileReader = async (bytes) => {
  const zip = openZip(bytes)
  if (descendants(zip.xml('META-INF/manifest.xml'), 'encryption-data').length > 0) {
    throw new DoornoteError(
      'page_blocked',
      'It is encrypted: it has a password, or was saved for distribution (배포용). Save a plain copy.',
    )
  }
  const styles = readStyles(zip.xml('Contents/header.xml'))
  const context: Context = { ...createHangulDocument(styles), deleting: false, highlight: [] }
  // A section may go on with the headers and master pages of an earlier one.
  let page: Fill = WHITE
  const blocksIn = (part: RegExp) =>
    zip.names
      .filter((name) => part.test(name))
      .sort((a, b) => a.length - b.length || a.localeCompare(b))
      .flatMap((name) => {
        const root = zip.xml(name)
        page = backgroundOf(page, [pageColorOf(root, context.fillOf)])
        return context.visibility.on(page, () => blocksOf(root, context))
      })
  const body = blocksIn(/^contents\/section\d+\.xml$/)
  context.margins.push(blocksIn(/^contents\/masterpage\d+\.xml$/))
  return context.finish(body)
}
