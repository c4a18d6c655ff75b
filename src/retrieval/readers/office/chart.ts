import { child, children, descendants, numberOf, textOf, type XmlElement } from '../containers/xml.ts'
import { type Block, type TableCell, tableOf } from '../document/blocks.ts'
import { paragraphOf } from '../document/paragraph.ts'
import { formatCell } from '../sheets/format-cell.ts'

/** The values that the file keeps for one axis of a series, by their index. */
function pointsOf(source: XmlElement | undefined): [number, string][] {
  const pattern = textOf(descendants(source, 'formatCode')[0])
  const innermost = descendants(source, 'lvl')[0] ?? source
  return descendants(innermost, 'pt').map((point) => {
    const value = textOf(child(point, 'v'))
    const isNumber = pattern && value && Number.isFinite(Number(value))
    return [numberOf(point.attributes.idx, 0), isNumber ? formatCell(Number(value), pattern) : value]
  })
}

/** A chart's title, and its data as a table with a column for each series. */
export function chartBlocks(chartSpace: XmlElement | undefined): Block[] {
  const chart = child(chartSpace, 'chart')
  const cells: TableCell[] = []
  const put = (row: number, column: number, text: string) =>
    cells.push({ row, column, blocks: paragraphOf([{ text }]) })
  let column = 0
  let categories = ''
  for (const series of descendants(chart, 'ser')) {
    const own = pointsOf(child(series, 'cat') ?? child(series, 'xVal'))
    // Series share a column of categories, unless each has its own, as in a scatter chart.
    if (String(own) !== categories) {
      for (const [at, text] of own) put(at + 1, column, text)
      categories = String(own)
      column++
    }
    put(0, column, descendants(child(series, 'tx'), 'v').map(textOf).join(' ') || 'Value')
    for (const [at, text] of pointsOf(children(series).find(({ name }) => /^(val|yVal)$/.test(name))))
      put(at + 1, column, text)
    column++
  }
  if (cells.length === 0) return []
  const title = descendants(child(chart, 'title'), 't', 'v').map(textOf).join('')
  return [...paragraphOf([{ text: title ? `Chart: ${title}` : 'Chart:' }]), ...tableOf(cells)]
}
