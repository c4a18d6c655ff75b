import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readBytes } from '../../../../test/kit/office-files.ts'

const FONTS = String.raw`{\fonttbl{\f0\fcharset129 Gulim;}{\f1\fcharset0{\*\panose 0202}Arial;}}`
const rtf = (body) => readBytes(String.raw`{\rtf1\ansi\ansicpg949\deff0${FONTS}{\*\generator Riched20;}${body}}`)

test('bytes are read in the code page of their font', async () => {
  expect((await rtf(String.raw`\'8c\'63\'b9\'e6 {\f1 Caf\'e9} \uc2\u-21504\'b0\'a1!`)).text).toBe('똠방 Café 가!')
})

test('a field gives its result, deleted text goes, and a footnote follows its paragraph', async () => {
  const body = String.raw`Fee {\field{\*\fldinst X}{\fldrslt 340}}{\deleted 9}{\super\chftn{\footnote\pard Net.}}\par{\pict 00}End`
  expect(await rtf(body)).toMatchObject({ text: 'Fee 340[^1]\n\n[^1]: Net.\n\nEnd', unread: ['1 picture'] })
})

test('cells are placed by their edges, where rows differ', async () => {
  const row = (edges, ...cells) =>
    String.raw`\trowd${edges}\pard\intbl ${cells.map((cell) => `${cell}\\cell `).join('')}\row`
  const body =
    row(String.raw`\cellx1000\cellx2000\cellx3000`, 'A', 'B', 'C') + row(String.raw`\cellx2010\cellx3000`, 'Sum', '7')
  expect((await rtf(body)).text).toBe('| A | B | C |\n| --- | --- | --- |\n| Sum |  | 7 |')
})

test('any text comes back whole, however it is grouped', async () => {
  const escaped = (letter) =>
    letter > '~' ? `\\u${(letter.charCodeAt(0) << 16) >> 16}?` : letter.replace(/[{}]/, '\\$&')
  await fc.assert(
    fc.asyncProperty(fc.array(fc.stringMatching(/^[a-z0-9가-힣é{}?]{1,6}$/)), async (words) => {
      const body = words.map((word) => `{\\b ${[...word].map(escaped).join('')}}\r\n`).join('')
      expect((await rtf(body)).text).toBe(words.join(''))
    }),
    { seed: 1, numRuns: 50 },
  )
})
