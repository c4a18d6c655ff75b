import fc from 'fast-check'
import { expect, test } from 'vitest'
import { markdownOf, pageOf, pdfOf, ruleAt, textAt } from '../../../../test/kit/pdf.ts'
import { DoornoteError } from '../../../core/error.ts'

const options = { seed: 16, numRuns: 60 }
const holds = (...args) => fc.assert(fc.asyncProperty(...args), options)
const range = (length) => Array.from({ length }, (_, index) => index)
const WIDTH_OF_DIGIT = 5.56

/** Labels down the first column and across the first row, and numbers or nothing in the other cells. */
const tables = fc
  .tuple(fc.integer({ min: 3, max: 8 }), fc.integer({ min: 2, max: 5 }))
  .chain(([rows, columns]) => {
    const cell = fc.option(fc.nat(99_999).map(String), { nil: '', freq: 5 })
    const row = fc.array(cell, { minLength: columns, maxLength: columns }).filter((cells) => cells.some(Boolean))
    return fc.array(row, { minLength: rows, maxLength: rows })
  })
  .map((body) => [
    ['Item', ...body[0].map((_, column) => `${2001 + column}`)],
    ...body.map((row, at) => [`Boat ${'ABCDEFGH'[at]}`, ...row]),
  ])

test('every cell of a table is in its row and column, however the table is ruled, aligned and drawn', () =>
  holds(
    tables,
    fc.constantFrom('grid', 'rows', 'none'),
    fc.boolean(),
    fc.boolean(),
    async (table, ruling, alignsRight, byColumn) => {
      const [width, height] = [80 * table[0].length, 18 * table.length]
      const cells = table.flatMap((row, y) => row.map((text, x) => ({ text, x, y })))
      if (byColumn) cells.sort((a, b) => a.x - b.x)
      const indent = ({ text, x }) => (alignsRight && x > 0 ? 75 - WIDTH_OF_DIGIT * text.length : 5)
      const page = pageOf(
        cells.map((cell) => textAt(40 + 80 * cell.x + indent(cell), 113 + 18 * cell.y, cell.text)),
        range(ruling === 'none' ? 0 : table.length + 1).map((y) => ruleAt(40, 100 + 18 * y, 40 + width, 100 + 18 * y)),
        range(ruling === 'grid' ? table[0].length + 1 : 0).map((x) =>
          ruleAt(40 + 80 * x, 100, 40 + 80 * x, 100 + height),
        ),
      )
      const lines = (await markdownOf(pdfOf([page]))).split('\n').toSpliced(1, 1)
      expect(lines).toEqual(table.map((row) => `| ${row.join(' | ')} |`))
    },
  ))

test('columns are read one after the other, in whatever order their lines are drawn', () =>
  holds(
    fc.integer({ min: 2, max: 3 }),
    fc.integer({ min: 4, max: 30 }),
    fc.constantFrom('columns', 'rows', 'backwards'),
    async (columns, rows, order) => {
      const lines = range(columns * rows).map((at) => ({ at, x: Math.floor(at / rows), y: at % rows }))
      const drawn = {
        columns: lines,
        rows: lines.toSorted((a, b) => a.y - b.y),
        backwards: lines.toSorted((a, b) => b.x - a.x),
      }[order]
      const gapAbove = (y) => 8 * Math.floor(y / 7)
      const page = pageOf(
        drawn.map(({ at, x, y }) =>
          textAt(40 + 180 * x, 100 + 12 * y + gapAbove(y), `and then the line w${at} runs on to its end`, { size: 9 }),
        ),
      )
      const markdown = await markdownOf(pdfOf([page]))
      expect(markdown.match(/w\d+/g)).toEqual(lines.map(({ at }) => `w${at}`))
      expect(markdown).not.toContain('|')
    },
  ))

test('no word is lost or made up, wherever words and lines are strewn', () => {
  const place = fc.tuple(fc.nat(7), fc.nat(39))
  const words = fc.uniqueArray(place, { selector: String, minLength: 1, maxLength: 150, size: 'max' })
  const rules = fc.array(fc.tuple(place, place, fc.boolean()), { maxLength: 30, size: 'max' })
  return holds(words, rules, fc.array(fc.constantFrom(7, 10, 14), { minLength: 1 }), async (places, lines, sizes) => {
    const [xOf, yOf] = [(x) => 30 + 68 * x, (y) => 50 + 17 * y]
    const page = pageOf(
      places.map(([x, y], at) => textAt(xOf(x) + 4, yOf(y) + 13, `w${at}w`, { size: sizes[at % sizes.length] })),
      lines.map(([[x0, y0], [x1, y1], across]) =>
        ruleAt(xOf(x0), yOf(y0), xOf(across ? x1 : x0), yOf(across ? y0 : y1)),
      ),
    )
    const found = new Set((await markdownOf(pdfOf([page]))).match(/w\d+w/g))
    expect(found).toEqual(new Set(places.map((_, at) => `w${at}w`)))
  })
})

test('a file with damaged bytes is read, or refused with a message', () => {
  const whole = pdfOf(['First page\nSecond line', pageOf(ruleAt(0, 0, 90, 0), textAt(40, 40, 'Last page'))])
  return holds(fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { maxLength: 20 }), async (changes) => {
    const bytes = Buffer.from(whole)
    for (const [at, byte] of changes) bytes[at] = byte
    const outcome = await markdownOf(bytes).catch((error) => error)
    expect(typeof outcome === 'string' || outcome instanceof DoornoteError).toBe(true)
  })
})
