import { expect, test } from 'vitest'
import { startDocuments } from '../../../../test/kit/documents.ts'
import { readBytes, xlsxOf } from '../../../../test/kit/office-files.ts'

const shown = async (cell, properties = '') =>
  (await readBytes(xlsxOf([{ name: 'S', rows: [[cell]] }], properties))).text.replace('## Sheet: S\n\n', '')

test.each([
  [0.153, '0.0%', '15.3%'],
  [0.153, 10, '15.30%'],
  [45000, 14, '2023-03-15'],
  [45000, 31, '2023년 03월 15일'],
  [45000, 'yyyy"년" m"월" d"일" (aaa)', '2023년 3월 15일 (수)'],
  [1.5, 46, '36:00:00'],
  [1234567, '_-"₩"* #,##0_-;-"₩"* #,##0_-', '₩1,234,567'],
  [-1200, '#,##0;[Red]△#,##0', '△1,200'],
  [-1200, '#,##0;[Red]#,##0', '-1,200'],
  [-1200, '#,##0;(#,##0)', '(1,200)'],
  [1234, '00000', '01234'],
  [0.1 + 0.2, 0, '0.3'],
  [1234567890123, 0, '1234567890123'],
])('%d in the format %s reads as %s', async (value, format, text) => {
  expect(await shown({ value, format })).toBe(text)
})

test('a date in a workbook that counts from 1904 is the same day', async () => {
  expect(await shown({ value: 45000 - 1462, format: 14 }, 'date1904="1"')).toBe('2023-03-15')
})

test('a formula gives its value, and says so where the file stores none', async () => {
  expect(await shown({ formula: 'A2*2', value: 2400, format: 3 })).toBe('2,400')
  expect(await readBytes(xlsxOf([{ name: 'S', rows: [[{ formula: 'A2+2' }]] }]))).toMatchObject({
    text: expect.stringContaining('=A2+2'),
    unread: [expect.stringContaining('values of formulas')],
  })
})

test('hidden sheets, rows and columns are left out and named', async () => {
  const rows = [
    ['Name', 'Pay', 'Team'],
    ['Kim', 900, 'A'],
    ['Lee', 800, 'B'],
  ]
  const extra = '<cols><col min="2" max="2" hidden="1"/></cols>'
  const file = xlsxOf([
    { name: 'S', rows, extra, hiddenRows: [2] },
    { name: 'Old', rows, state: 'veryHidden' },
  ])
  expect(await readBytes(file)).toMatchObject({
    text: '## Sheet: S\n\n| Row | Name | Team |\n| --- | --- | --- |\n| 3 | Lee | B |',
    unread: ['the hidden columns of the sheet "S"', 'the hidden sheet "Old"', '1 hidden row'],
  })
})

test('a row is cited by sheet and row, with the header of its own table', async () => {
  const rows = [
    ['실적 (단위: 천 원)'],
    [],
    ['지역', '상반기', undefined, '비고'],
    [undefined, '수입', '지출'],
    ['부산', undefined, 70],
    [undefined, 5, undefined, '추경'],
    [],
    ['대구', 1, 2],
    [],
    ['Team', 'Share'],
    ['Walrus', { value: 0.153, format: '0.0%' }],
  ]
  const extra = `<mergeCells>${['A3:A4', 'B3:C3', 'A5:A6'].map((range) => `<mergeCell ref="${range}"/>`).join('')}</mergeCells>`
  const { index, search } = startDocuments({ 'a.xlsx': xlsxOf([{ name: '1 분기', rows, extra }]) })
  await index('a.xlsx')
  expect((await search('추경'))[0]).toMatchObject({
    title: 'a.xlsx, sheet 1 분기, row 6',
    url: 'doc://hr/a.xlsx#sheet=1%20분기&row=6',
    snippet: '지역: 부산 | 상반기 수입: 5 | 비고: 추경',
    context: '실적 (단위: 천 원)',
  })
  expect((await search('70'))[0].snippet).toBe('지역: 부산 | 상반기 지출: 70')
  expect((await search('대구'))[0].snippet).toBe('지역: 대구 | 상반기 수입: 1 | 상반기 지출: 2')
  expect((await search('walrus'))[0].snippet).toBe('Team: Walrus | Share: 15.3%')
})

test('a first row that is data names no column', async () => {
  const rows = [
    ['Invoice', 1042],
    ['Customer', 'Acme'],
  ]
  const { index, search } = startDocuments({ 'a.xlsx': xlsxOf([{ name: 'S', rows }]) })
  await index('a.xlsx')
  expect(await search('Acme')).toMatchObject([{ snippet: 'Customer | Acme' }])
  expect(await search('Invoice')).toMatchObject([{ snippet: 'Invoice | 1042' }])
})

test('a cell that its format hides is named', async () => {
  const file = await readBytes(xlsxOf([{ name: 'S', rows: [['Pay', { value: 900, format: ';;;' }]] }]))
  expect(file).toMatchObject({ text: '## Sheet: S\n\nPay', unread: ['1 hidden cell'] })
})
