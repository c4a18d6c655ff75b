import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'
import { refusal } from '../../../test/kit/fetching.ts'
import { markdownOf, PAGE_IMAGE, pageOf, pdfOf, ruleAt, SCANNED_PAGE, textAt } from '../../../test/kit/pdf.ts'
import { read } from './read-pdf.ts'

const sample = (name) => readFileSync(new URL(`../../../test/samples/${name}-a.pdf`, import.meta.url))
const SENTENCE = 'The harbour board met on Monday and agreed to dredge the channel.'

test.each([
  ['N18', 'right-to-left text is in reading order', 'مكتب الميناء مفتوح كل يوم'],
  ['N19', 'columns that are drawn row by row are not spliced', 'met on Monday and agreed to dredge'],
  [
    'N20',
    'an empty cell keeps its place',
    '| Item | Paid in | Paid out |\n| --- | --- | --- |\n| Berth fees | 900 |  |\n| Crane repair |  | 650 |',
  ],
  ['N21', "a form's values stand by their labels", 'Name of vessel Grey Heron\n\nLength in metres 11.4'],
  ['N22', "a note's mark is apart from its number", 'rose to 480[^2] by'],
  ['N23', 'text that is printed twice is read once', 'due: 250 crowns'],
])('%s: %s', async (name, _, expected) => {
  expect(await markdownOf(sample(name))).toContain(expected)
})

test('N22: an exponent is no digit of its base', async () => {
  const page = pageOf(textAt(40, 100, 'About 10'), textAt(80, 96, '4', { size: 7 }), textAt(87, 100, 'boats'))
  expect(await markdownOf(pdfOf([page]))).toBe('About 10^4 boats')
})

test('N24: a word that is hyphenated at the end of a line is found', async () => {
  const { index, search } = startDocuments({ 'a.pdf': sample('N24') })
  await index('a.pdf')
  expect(await search('reimbursement')).toMatchObject([{ snippet: expect.stringContaining('sixty days') }])
})

test("N21: a form's check boxes are read as they are ticked", async () => {
  const box = (name, x, state) =>
    `<< /Subtype /Widget /FT /Btn /T (${name}) /Rect [${x} 690 ${x + 10} 700] /AS /${state} >>`
  const entries = `/Annots [${box('a', 80, 'Yes')} ${box('b', 150, 'Off')}]`
  const page = { ...pageOf(textAt(40, 100, 'Insured'), textAt(110, 100, 'Foreign')), entries }
  expect(await markdownOf(pdfOf([page]))).toBe('Insured ☑ Foreign ☐')
})

test('a compound keeps its hyphen at the end of a line', async () => {
  const text = 'The board has long wanted a well-\nknown pilot for all the in-\nhouse work, as in-house is best.'
  expect(await markdownOf(pdfOf([text]))).toMatch(/well-known pilot for all the in-house work/)
})

test('N33: a font with no Unicode map is refused', async () => {
  await expect(read(sample('N33'), {})).rejects.toMatchObject(refusal('page_unreadable', /page 1 .*no Unicode map/))
})

test('scanned pages are named, even with a stamp on them, and blank pages are not', async () => {
  const stamped = pageOf(PAGE_IMAGE, textAt(40, 40, 'Received on 3 May by the harbour office'))
  const { unread } = await read(pdfOf([SENTENCE, SCANNED_PAGE, SCANNED_PAGE, '', stamped]), {})
  expect(unread).toEqual(['pages 2-3, 5 (scanned; set "ocr: true" in the config)'])
})

test('a large picture on a page of text is named', async () => {
  const page = pageOf('q 1 0 0 0.4 0 0 cm', PAGE_IMAGE, 'Q', textAt(40, 100, SENTENCE))
  expect((await read(pdfOf([page]), {})).unread).toEqual(['pictures on page 1'])
})

test('a character that its font does not name is marked and named, not dropped', async () => {
  const content = await read(pdfOf([`${SENTENCE}\nThe fee is \\001 crowns.`]), {})
  expect(content.sections[0].text).toContain('The fee is \ufffd crowns.')
  expect(content.unread).toEqual([expect.stringMatching(/^some characters on page 1/)])
})

test('text that nobody can see is dropped, but for the text behind a scan', async () => {
  const invisible = textAt(40, 200, 'This line is drawn with no ink at all.', { mode: 3 })
  const hidden = pageOf(
    textAt(40, 100, SENTENCE),
    textAt(700, 100, 'Off the page'),
    invisible,
    '1 g',
    textAt(40, 300, 'White'),
  )
  expect(await markdownOf(pdfOf([hidden]))).toBe(SENTENCE)
  const searchable = await read(pdfOf([pageOf(PAGE_IMAGE, invisible)]), {})
  expect(searchable).toMatchObject({ ocr: true, sections: [{ text: 'This line is drawn with no ink at all.' }] })
  expect(searchable.unread).toBeUndefined()
})

test('headings have levels, lists are nested, and other text is not taken for Markdown', async () => {
  const page = pageOf(
    textAt(40, 100, 'Harbour rules', { size: 18 }),
    textAt(40, 130, 'Fees', { bold: true }),
    textAt(40, 150, SENTENCE),
    textAt(40, 170, '- Berths'),
    textAt(60, 182, '- Winter berths'),
    textAt(40, 210, '# of boats: *all* <b>'),
  )
  expect(await markdownOf(pdfOf([page]))).toBe(
    `# Harbour rules\n\n## Fees\n\n${SENTENCE}\n\n- Berths\n  - Winter berths\n\n\\# of boats: \\*all\\* \\<b>`,
  )
})

test('a merged cell is repeated in each of its rows, and followed by empty cells across', async () => {
  const page = pageOf(
    [100, 120, 160].map((y) => ruleAt(40, y, 340, y)),
    [40, 140, 340].map((x) => ruleAt(x, 100, x, 160)),
    [ruleAt(140, 140, 340, 140), ruleAt(240, 120, 240, 160)],
    [textAt(45, 114, 'Port'), textAt(220, 114, 'Boats'), textAt(45, 144, 'Busan')],
    [textAt(145, 134, 'Ferry'), textAt(245, 134, '4'), textAt(145, 154, 'Tug'), textAt(245, 154, '7')],
  )
  expect(await markdownOf(pdfOf([page]))).toBe(
    '| Port | Boats |  |\n| --- | --- | --- |\n| Busan | Ferry | 4 |\n| Busan | Tug | 7 |',
  )
})

test("a book's running head is dropped, and the first line of a bill is not", async () => {
  const head = [textAt(40, 40, 'Invoice', { size: 8 }), textAt(300, 40, '172', { size: 8 })]
  const text = Array.from({ length: 30 }, (_, line) => textAt(40, 100 + 12 * line, SENTENCE))
  expect(await markdownOf(pdfOf([pageOf(head, text)]))).toMatch(/^The harbour board/)
  expect(await markdownOf(pdfOf([pageOf(head, text.slice(0, 3))]))).toMatch(/^Invoice 172/)
})

test('a page that is drawn sideways reads as an upright one', async () => {
  const page = pageOf('0 1 -1 0 800 0 cm', textAt(40, 300, SENTENCE), textAt(40, 340, 'Signed'))
  expect(await markdownOf(pdfOf([page]))).toBe(`${SENTENCE}\n\nSigned`)
})
