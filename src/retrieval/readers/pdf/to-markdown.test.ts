import { expect, test } from 'vitest'
import { markdownOf, pageOf, pdfOf, ruleAt, textAt } from '../../../../test/kit/pdf.ts'
import { read } from '../read-pdf.ts'

const pageText = (...commands) => markdownOf(pdfOf([pageOf(commands)]))

test('text that a line strikes through is marked, and underlined or crossed text is not', async () => {
  const text = textAt(40, 100, '500, now 450')
  expect(await pageText(text, ruleAt(40, 97, 56.7, 97))).toBe('~~500~~, now 450')
  expect(await pageText(text, ruleAt(40, 101, 56.7, 101))).toBe('500, now 450')
  expect(await pageText(text, ruleAt(20, 97, 300, 97))).toBe('500, now 450')
})

test.each([
  ['Size 2', 'N-1', 'Size 2^(N-1)'],
  ['Size x', 'k', 'Size x^k'],
  ['Size 2', 'nd', 'Size 2nd'],
])('%s with %s raised reads as %s', async (base, raised, expected) => {
  expect(await pageText(textAt(40, 100, base), textAt(67.8, 96, raised, { size: 7 }))).toBe(expected)
})

const BAR = '38 589 80 14 re f'
test.each([
  ['too small to see', textAt(40, 200, 'secret', { size: 0.5 })],
  ['blacked out', [textAt(40, 200, 'secret'), BAR]],
  ['white on bare paper', ['1 g', textAt(40, 200, 'secret')]],
])('text that is %s is left out and named', async (_, hidden) => {
  expect(await read(pdfOf([pageOf(textAt(40, 100, 'Shown'), hidden)]), {})).toMatchObject({
    sections: [{ text: 'Shown' }],
    unread: ['hidden text on page 1'],
  })
})

test('black text in a white box on a black bar is read', async () => {
  expect(await pageText(BAR, '1 g 39 590 78 12 re f 0 g', textAt(40, 200, 'Shown'))).toBe('Shown')
})

const tableAt = (top, rows) => rows.map((row, y) => row.map((text, x) => textAt(40 + 120 * x, top + 18 * y, text)))
const HEADER = ['Boat', 'Income', 'Cost']
const BODY = [
  ['Heron', '10', '20'],
  ['Tern', '30', '40'],
  ['Gull', '50', '60'],
]
const lastPage = async (...pages) => (await read(pdfOf(pages.map((page) => pageOf(page))), {})).sections.at(-1).text
const ends = tableAt(660, [HEADER, ...BODY])

test('a table that runs over several pages has its header on each', async () => {
  const full = tableAt(100, Array.from({ length: 11 }, () => BODY).flat())
  expect(await lastPage(ends, full, tableAt(100, BODY))).toMatch(/^\| Boat \| Income \| Cost \|\n.*\n\| Heron \| 10/)
})

test.each([
  ['has a header of its own', ends, tableAt(100, [['Crew', '2024', '2025'], ...BODY])],
  ['stands under a caption', ends, [textAt(40, 120, 'Fees of the other harbour'), tableAt(160, BODY)]],
  ['follows one that had room to go on', tableAt(100, [HEADER, ...BODY]), tableAt(100, BODY)],
])('a table that %s gets no header from the page before', async (_, first, second) => {
  const text = await lastPage(first, second)
  expect(text).toContain('| Tern | 30 | 40 |')
  expect(text).not.toContain('Income')
})

test('an item of a list in another font is no heading', async () => {
  const page = pageOf(
    textAt(40, 100, '1. The first of the items'),
    textAt(40, 125, '2. Second').replace('/F1', '/F3'),
    textAt(40, 150, '3. The third of the items'),
  )
  const pdf = pdfOf([page])
    .toString('latin1')
    .replace('/F1 3 0 R', '/F1 3 0 R /F3 << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman >>')
  expect(await markdownOf(Buffer.from(pdf, 'latin1'))).toContain('\n2. Second')
})

test("a program's placeholder is no title", async () => {
  expect((await read(pdfOf(['Text'], { title: '\\(anonymous\\)' }), {})).title).toBeUndefined()
})
