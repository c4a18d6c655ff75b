import { expect, test } from 'vitest'
import { lineText } from './line-text.ts'
import { lineOf } from './lines.ts'

/** Words of 10 points, 2 points apart, or 3.5 after one that ends in a space. The file stores no spaces. */
function textOf(...texts) {
  const leftOf = (order) => texts.slice(0, order).reduce((sum, text) => sum + (text.endsWith(' ') ? 13.5 : 12), 0)
  const words = texts.map((text, order) => ({
    text: text.trim(),
    left: leftOf(order),
    right: leftOf(order) + 10,
    top: 0,
    bottom: 10,
    baseline: 8,
    order,
    style: { size: 10 },
  }))
  return lineText(lineOf(words), new Set())
}

test('the gap that a word processor puts around a digit in Korean text is no space', () => {
  expect(textOf('제', '1', '장 ', '총칙')).toBe('제1장 총칙')
})

test('a gap that is as wide as the spaces of its line is one', () => {
  expect(textOf('이들', '모두', '3', '곳')).toBe('이들 모두 3 곳')
})
