import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withoutLinks } from '../../src/tools/readable-text.ts'
import { spanOf } from './highlight.tsx'

const FORMS = [
  (word) => word,
  (word) => `[${word}](https://a.test/b_(c))`,
  (word) => `[${word}[1]](#note)`,
  (word) => `![chart](https://a.test/c.png)${word}`,
]

test('any run of words that a search quotes is found in the page that has links', () => {
  const forms = fc.array(fc.constantFrom(...FORMS), { minLength: 1, maxLength: 12 })
  const isFound = (chosen, from, length) => {
    const pieces = chosen.map((form, index) => form(`w${index}x`))
    const first = from % pieces.length
    const [text, quote] = [pieces.join(' '), withoutLinks(pieces.slice(first, first + length).join(' '))]
    const { start, end } = spanOf(quote, text)
    expect(text.slice(start, end).match(/w\d+x/g)).toEqual(quote.match(/w\d+x/g))
  }
  fc.assert(fc.property(forms, fc.nat(), fc.integer({ min: 1, max: 6 }), isFound), { seed: 1 })
})

test('a quote that the page does not hold is not found', () => {
  expect(spanOf('High tide is at 07:15', '[High tide](/a) is at 06:42')).toBeUndefined()
})
