import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createBlockReader } from './markdown-blocks.ts'
import { tokensOf } from './markdown-tokens.ts'

const LINES = [
  ...['', '', '', ' ', 'text', '**50%**를', '# head', '---', '===', '> quote', '    indented', '  more'],
  ...['- a', '- a\n- b\n- c', '* b', '-', '  - inner', '- [x] done', '1. one', '7. a\n8. b\n\n9. c'],
  ...['```', '```js\na\n\nb\nc', '  ~~~', '| a | b |\n| - | -: |', '| 1 | 2 |\n| 3 | 4 |\n5 | 6'],
  ...['[link][a]', '[a]: https://a.test/'],
]

/** What is drawn of the tokens. A list's items are drawn alike, be they loose or tight. */
const drawn = (tokens) =>
  tokens
    .filter(({ type }) => !['space', 'checkbox', 'def'].includes(type))
    .map(({ type, text, tokens: inner, items, start, header, rows, href, checked }) => ({
      type: type === 'paragraph' ? 'text' : type,
      content: inner || items ? drawn(inner ?? items) : text,
      ...{ start, header, rows, href, checked },
    }))

test('a text that comes in pieces gives the blocks of the whole', () => {
  const lines = fc.array(fc.constantFrom(...LINES), { maxLength: 25, size: 'max' })
  const property = fc.property(
    lines,
    fc.constantFrom('\n', '\r\n'),
    fc.integer({ min: 1, max: 20 }),
    (all, end, step) => {
      const text = all.join(end)
      const read = createBlockReader()
      for (let length = step; length < text.length; length += step) read(text.slice(0, length), true)
      expect(drawn(read(text, false))).toEqual(drawn(tokensOf(text)))
    },
  )
  fc.assert(property, { seed: 9, numRuns: 500 })
})

test.each([
  ['paragraphs', 'a\n\n', '', (blocks) => blocks[0]],
  ['items', '- a\n', '', ([list]) => list.items[0]],
  ['rows', '| a |\n', '| a |\n| - |\n', ([table]) => table.rows[0]],
])('settled %s are not parsed again', (_, part, start, first) => {
  const read = createBlockReader()
  const before = first(read(start + part.repeat(5), true))
  expect(first(read(start + part.repeat(9), false))).toBe(before)
})
