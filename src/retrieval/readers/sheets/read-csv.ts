import { stripVTControlCharacters } from 'node:util'
import Papa from 'papaparse'
import { DoornoteError } from '../../../core/error.ts'
import { decodeText } from '../decode-text.ts'
import { createUnread } from '../document/unread.ts'
import type { FileReader } from '../file-reader.ts'
import { createSheet } from './sheet.ts'
import { sheetSections } from './sheet-sections.ts'

const DELIMITERS = ['\t', ',', ';', '|']
const SAMPLE_ROWS = 60
/** Excel's first line for a file with another delimiter. It is no row of the sheet. */
const DELIMITER_LINE = /^"?sep=(.)"?\n/i

/** The delimiter that splits the most rows into the same number of cells. The parser's own guess fails under a title row. */
function delimiterOf(text: string): string {
  const ranked = DELIMITERS.map((delimiter) => {
    const { data, errors } = Papa.parse<string[]>(text, {
      delimiter,
      preview: SAMPLE_ROWS,
      fastMode: false,
      newline: '\n',
    })
    const counts = new Map<number, number>()
    for (const { length } of data) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1)
    const [width = 0, rows = 0] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? []
    return { delimiter, rows: errors.length > 0 ? rows / 2 : rows, width }
  })
  const [best] = ranked.sort((a, b) => b.rows - a.rows || b.width - a.width)
  return best?.delimiter ?? ','
}

/** CSV and TSV, with any of the usual delimiters. Values stay as they are written. */
export const read: FileReader = async (bytes, options) => {
  const whole = stripVTControlCharacters(await decodeText(bytes, options)).replace(/\r\r?\n?/g, '\n')
  const [line = '', declared] = DELIMITER_LINE.exec(whole) ?? []
  // A reply that was cut ends in part of a row, which could show part of a number.
  const text = whole.slice(line.length, options.cutBy ? whole.lastIndexOf('\n') : undefined)
  const delimiter = declared ?? delimiterOf(text)
  const sheet = createSheet(undefined, createUnread())
  let row = 0
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step({ data, errors }) {
      row++
      // A stray quote harms nothing until it swallows a line.
      const swallows = errors.length > 0 && data.some((cell) => cell.trimEnd().includes('\n'))
      if (swallows && !options.cutBy) {
        throw new DoornoteError('page_unreadable', `Row ${row} has a quotation mark that is not closed. Mend it.`)
      }
      if (!swallows) for (const [column, cell] of data.entries()) sheet.put(row, column, cell)
    },
  })
  return { sections: sheetSections(sheet.finish(), options) }
}
