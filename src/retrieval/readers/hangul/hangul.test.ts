import { createCipheriv } from 'node:crypto'
import { deflateRawSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  CONTROL,
  cell,
  control,
  hwpOf,
  hwpxOf,
  p,
  paragraph,
  record,
  t,
  tc,
  u16,
  u32,
  wide,
  write,
} from '../../../../test/kit/hangul-files.ts'
import { readBytes } from '../../../../test/kit/office-files.ts'
import { MIN_UNPACK_LIMIT } from '../containers/unpack-limit.ts'
import { TAG } from './hwp-records.ts'

const CELLS = [
  [0, 0, '구분'],
  [0, 1, '수입'],
  [0, 2, '지출'],
  [1, 0, '부산', 2],
  [1, 2, '70'],
  [2, 1, '5'],
]
const EXPECTED =
  '제1조 목적\n\n제2조 금액 480[^1]\n\n[^1]: 세전\n\n| 구분 | 수입 | 지출 |\n| --- | --- | --- |\n| 부산 |  | 70 |\n| 부산 | 5 |  |\n\n$a over b$'

test('HWP gives its numbers, footnotes, tables and equations, and names its pictures', async () => {
  const level = [u32(0, 0, 0), u16(4), wide('제^1조')]
  const docInfo = [
    record(TAG.NUMBERING, [...Array(7).fill(level).flat(), u16(1)]),
    record(TAG.PARA_SHAPE, [Buffer.alloc(32)]),
    record(TAG.PARA_SHAPE, [u32(2 << 23), Buffer.alloc(26), u16(1)]),
  ]
  const body = [
    paragraph('목적', [], 1),
    paragraph(`금액 480${CONTROL}`, [control('fn  ', paragraph('세전'))], 1),
    paragraph(CONTROL.repeat(3), [
      control('tbl ', record(TAG.TABLE, []), ...CELLS.flatMap((one) => cell(...one))),
      control('eqed', record(TAG.EQEDIT, [u32(0), u16(8), wide('a over b')])),
      control('gso ', record(TAG.PICTURE, [])),
    ]),
  ]
  expect(await readBytes(hwpOf(body, { docInfo }))).toMatchObject({
    kind: 'hwp',
    text: EXPECTED,
    unread: ['1 picture'],
  })
})

test('HWPX gives the same, without deleted text', async () => {
  const header = `<hh:head><hh:numbering id="1"><hh:paraHead start="1" numFormat="DIGIT">제^1조</hh:paraHead></hh:numbering>
    <hh:paraPr id="1"><hh:heading type="NUMBER" idRef="1" level="0"/></hh:paraPr></hh:head>`
  const table = `<hp:tbl><hp:pos treatAsChar="1"/><hp:tr>${CELLS.map((one) => tc(...one)).join('')}</hp:tr></hp:tbl>`
  const body =
    p(t('목적'), 1) +
    p(
      `${t('금액 <hp:deleteBegin/>300<hp:deleteEnd/>480')}<hp:ctrl><hp:footNote>${p(t('세전'))}</hp:footNote></hp:ctrl>`,
      1,
    ) +
    p(`${table}<hp:equation><hp:script>a over b</hp:script></hp:equation><hp:pic/>`)
  expect(await readBytes(hwpxOf(body, { 'Contents/header.xml': header }))).toMatchObject({
    kind: 'hwpx',
    text: EXPECTED,
    unread: ['1 picture'],
  })
})

test('a file saved for distribution is read', async () => {
  // From the seed 1, the C library's first numbers are 41, 18467, 6334 and 26500: masks 41 and 190, for 4 and 5 bytes.
  // Then 19169 and 15724 give the mask 225 for 13 bytes. With a record of zeros, the key is the masks from byte 5 on.
  const key = Buffer.of(...Array(4).fill(190), ...Array(12).fill(225))
  const pack = (data) => {
    const cipher = createCipheriv('aes-128-ecb', key, null)
    return Buffer.concat([
      write([record(28, [u32(1), Buffer.alloc(252)])]),
      cipher.update(deflateRawSync(data)),
      cipher.final(),
    ])
  }
  expect((await readBytes(hwpOf([paragraph('배포용')], { flags: 5, name: 'ViewText', pack }))).text).toBe('배포용')
})

test.each([
  ['a password', () => hwpOf([], { flags: 3 }), 'password'],
  ['DRM', () => hwpOf([], { flags: 0x11 }), 'DRM'],
  ['a stream that unpacks without end', () => hwpOf(Buffer.alloc(MIN_UNPACK_LIMIT + 9)), 'unpacks to over 32 MB'],
  ['a record that is cut short', () => hwpOf(write([paragraph('글자')]).subarray(0, -1)), 'damaged'],
  ['a password, in HWPX', () => hwpxOf('', { 'META-INF/manifest.xml': '<m><odf:encryption-data/></m>' }), 'password'],
])('a file with %s is refused with that cause', async (_, file, cause) => {
  await expect(readBytes(file())).rejects.toThrow(cause)
})

test('any paragraphs come back whole and in order, from both formats', async () => {
  const words = fc
    .tuple(fc.stringMatching(/^[가-힣a-z0-9]{1,9}$/), fc.constantFrom(1, 700))
    .map(([word, times]) => word.repeat(times))
  await fc.assert(
    fc.asyncProperty(fc.array(words, { maxLength: 6 }), async (texts) => {
      expect((await readBytes(hwpOf(texts.map((text) => paragraph(text))))).text).toBe(texts.join('\n\n'))
      expect((await readBytes(hwpxOf(texts.map((text) => p(t(text))).join('')))).text).toBe(texts.join('\n\n'))
    }),
    { seed: 1, numRuns: 40 },
  )
})
