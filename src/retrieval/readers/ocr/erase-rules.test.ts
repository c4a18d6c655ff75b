import fc from 'fast-check'
import { expect, test } from 'vitest'
import { eraseRules } from './erase-rules.ts'

const SIZE = 200

function imageOf(...rectangles) {
  const pixels = new Uint8Array(SIZE * SIZE).fill(255)
  for (const { x, y, width, height } of rectangles)
    for (let row = y; row < y + height; row++) pixels.fill(0, row * SIZE + x, row * SIZE + x + width)
  return { width: SIZE, height: SIZE, pixels }
}

test('long thin lines are erased, and strokes and filled areas are kept', () => {
  const between = (min, max) => fc.integer({ min, max })
  const mark = fc.record({ x: between(30, 60), y: between(30, 60), width: between(2, 60), height: between(2, 60) })
  const filled = fc.record({
    x: between(30, 60),
    y: between(30, 60),
    width: between(100, 130),
    height: between(20, 60),
  })
  fc.assert(
    fc.property(fc.oneof(mark, filled), between(1, 4), between(100, 180), (kept, thickness, length) => {
      const rules = [
        { x: 10, y: 10, width: length, height: thickness },
        { x: 10, y: 10, width: thickness, height: length },
      ]
      expect(Buffer.compare(eraseRules(imageOf(kept, ...rules)).pixels, imageOf(kept).pixels)).toBe(0)
    }),
    { seed: 16, numRuns: 30 },
  )
})
