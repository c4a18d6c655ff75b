import fc from 'fast-check'
import { expect, test } from 'vitest'
import { excessIn, MAX_JSON_DEPTH } from './json-excess.ts'

const nested = (depth) => '[{"a":'.repeat(depth / 2) + 0 + '}]'.repeat(depth / 2)

test('depth is counted exactly, whatever the strings before it hold', () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\[]{}:,a') })
  fc.assert(
    fc.property(text, text, (key, value) => {
      const head = `{${JSON.stringify(key)}:${JSON.stringify({ value })},"deep":`
      expect(excessIn(`${head}[${nested(MAX_JSON_DEPTH - 2)}]}`)).toBeUndefined()
      expect(excessIn(`${head}${nested(MAX_JSON_DEPTH)}}`)).toEqual({ kind: 'depth', field: 'deep' })
    }),
    { seed: 1 },
  )
})

test('values are counted, but not the commas in a text', () => {
  expect(excessIn(JSON.stringify({ text: ','.repeat(2000) }), 1000)).toBeUndefined()
  expect(excessIn(JSON.stringify(Array(1000).fill(0)), 1000)).toBeUndefined()
  expect(excessIn(JSON.stringify(Array(1001).fill(0)), 1000)).toEqual({ kind: 'values', field: undefined })
})
