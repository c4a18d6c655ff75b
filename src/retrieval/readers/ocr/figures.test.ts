import { expect, test } from 'vitest'
import { withDoubt, withPoint } from './figures.ts'

/** `#` is a digit and `.` a point. Each is one pixel wide, with one between them. */
function read(figure, marks) {
  const [width, height] = [2 * marks.length, 10]
  const pixels = new Uint8Array(width * height).map((_, at) => {
    const mark = marks[(at % width) / 2]
    return mark === '#' || (mark === '.' && at >= 8 * width) ? 0 : 255
  })
  return withPoint(figure, { width, height, pixels }, { x0: 0, y0: 0, x1: width, y1: height })
}

test.each([
  ['73', '#.#', '7.3'],
  ['1250', '##.##', '12.50'],
  ['73', '##', '73'],
  ['73', '##.', '73'],
  ['1200', '#.###', '1200'],
  ['731', '#.#', '731'],
])('%s over the marks %s reads as %s', (figure, marks, expected) => {
  expect(read(figure, marks)).toBe(expected)
})

test('a figure that OCR doubts is marked', () => {
  expect([withDoubt('1117', 46), withDoubt('11.7', 90), withDoubt('word', 46)]).toEqual(['1117[?]', '11.7', 'word'])
})
