import { expect, test } from 'vitest'
import { decodeText } from './decode-text.ts'

const KOREAN = '똠방각하와 뷁이라는 글자는 확장 완성형에만 있습니다.\n'
const CP949 = Buffer.from(
  '8c63b9e6b0a2c7cfbfcd2094eec0ccb6f3b4c220b1dbc0dab4c220c8aec0e520bfcfbcbac7fcbfa1b8b820c0d6bdc0b4cfb4d92e0a',
  'hex',
)
const ENGLISH = 'The rest of this file is written in plain English, and there is a lot of it.\n'
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)))

test('CP949 with nothing to say so is read, even far into a file', async () => {
  expect(await decodeText(CP949)).toBe(KOREAN)
  expect(await decodeText(join(ENGLISH.repeat(1000), CP949))).toBe(ENGLISH.repeat(1000) + KOREAN)
})

test('UTF-16 with no BOM is read', async () => {
  expect(await decodeText(Buffer.from(ENGLISH, 'utf16le'))).toBe(ENGLISH)
})

test.each([
  ['UTF-8 with a CP949 line appended', join(KOREAN.repeat(200), CP949)],
  ['the same, after a BOM', join('\ufeff', KOREAN.repeat(200), CP949)],
  ['UTF-8 that happens to be valid CP949, before CP949', join('Café\n', CP949, CP949)],
  ['CP949 with a UTF-8 line appended', join(CP949, CP949, KOREAN)],
  ['CP949 with a bad byte', join(CP949, CP949, [0xff], '\n')],
  ['too little CP949 to be sure of', join(ENGLISH, CP949.subarray(2, 8))],
])('%s gets a message', async (_, bytes) => {
  await expect(decodeText(bytes)).rejects.toThrow(/character encoding/)
})

test('a short CP949 table is read', async () => {
  const bytes = Buffer.from('c0ccb8a72cb1ddbed70ab1e8c3b6bcf62c313230300a', 'hex')
  expect(await decodeText(bytes)).toBe('이름,금액\n김철수,1200\n')
})

test('Windows-1252 with nothing to say so is read', async () => {
  const bytes = Buffer.from('It\x92s the price of the ticket to the caf\xe9, and it is \x8010.\n', 'latin1')
  expect(await decodeText(bytes)).toBe('It’s the price of the ticket to the café, and it is €10.\n')
})

test.each([
  ['a CP949 name', '\xb1\xe8'],
  ['a Mac Roman apostrophe', 'Kim\xd5s'],
  ['Windows-1252 and then UTF-8', 'the caf\xe9 \x96 \xa35 or \xa36 \x96\nthe caf\xc3\xa9'],
])('English with %s gets a message', async (_, text) => {
  const bytes = Buffer.from(`The meeting is in the office of the team with ${text} at three.\n`, 'latin1')
  await expect(decodeText(bytes)).rejects.toThrow(/character encoding/)
})
