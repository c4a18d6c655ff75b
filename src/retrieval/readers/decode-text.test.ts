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
