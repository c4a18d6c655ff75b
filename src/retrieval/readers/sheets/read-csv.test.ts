import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readBytes } from '../../../../test/kit/office-files.ts'
import { read } from './read-csv.ts'

const TABLE = '| Row | Name | Pay |\n| --- | --- | --- |\n| 2 | Kim | 1,200 |\n| 3 | Lee | 007 |'

test.each([
  ['commas', 'Name,Pay\r\nKim,"1,200"\r\nLee,007\r\n'],
  ['semicolons', 'Name;Pay\nKim;1,200\nLee;007'],
  ['tabs, in UTF-16', Buffer.from('\ufeffName\tPay\r\nKim\t1,200\r\nLee\t007', 'utf16le')],
  ['a line that names the delimiter', 'sep=|\nName|Pay\nKim|1,200\nLee|007'],
  ['empty columns and rows', 'Name,Pay,,\nKim,"1,200",,\nLee,007,,\n,,,\n'],
])('a table with %s reads the same', async (_, content) => {
  expect((await readBytes(content, 'a.csv')).text).toBe(TABLE)
})

test('title rows stay above the table, and count as rows', async () => {
  const { text } = await readBytes('Pay, by name\n\nName;Pay\nKim;1,200\nLee;007', 'a.csv')
  expect(text).toBe(`Pay, by name\n\n${TABLE.replace('| 3', '| 5').replace('| 2', '| 4')}`)
})

test.each([
  ['a date above it', '작성일,2026-01-05\n지역,수입,지출\n부산,5,7', '지역: 부산 | 수입: 5 | 지출: 7'],
  ['a note and an empty row above it', '부서,재무팀\n\n지역,수입,지출\n부산,5,7', '지역: 부산 | 수입: 5 | 지출: 7'],
  ['two rows', '지역,상반기,,비고\n,수입,지출,\n부산,5,7,-', '지역: 부산 | 상반기 수입: 5 | 상반기 지출: 7 | 비고: -'],
  ['an empty corner', ',팀,직급\n김,인사,과장', '김 | 팀: 인사 | 직급: 과장'],
])('a header with %s is found', async (_, csv, row) => {
  expect((await read(Buffer.from(csv), {})).sections.at(-1).text).toBe(row)
})

test('a quotation mark that is never closed is named with its row', async () => {
  await expect(readBytes('a,b\n1,"2\n3,4\n5,6', 'a.csv')).rejects.toThrow('Row 2 has a quotation mark')
})

test('a reply that was cut loses its last, partial row', async () => {
  const { sections } = await read(Buffer.from('a,b\n1,200\n2,3'), { cutBy: 'a limit' })
  expect(sections.map(({ text }) => text)).toEqual(['a: 1 | b: 200'])
})

test('each value comes back beside its header, under any delimiter', async () => {
  const value = fc.stringMatching(/^[a-z가-다0-9][a-z,;"]{0,6}$/)
  const rows = fc.array(fc.tuple(value, value, value), { minLength: 1, maxLength: 8 })
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(',', ';', '\t', '|'), async (rows, delimiter) => {
      const quoted = (cell) =>
        cell.includes('"') || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell
      const csv = [['A', 'B', 'C'], ...rows].map((row) => row.map(quoted).join(delimiter)).join('\r\n')
      const { sections } = await read(Buffer.from(csv), {})
      expect(sections.map(({ text }) => text)).toEqual(rows.map(([a, b, c]) => `A: ${a} | B: ${b} | C: ${c}`))
    }),
    { seed: 1, numRuns: 200 },
  )
})
