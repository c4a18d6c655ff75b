import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeUtf8 } from './utf8.ts'

test('any text comes back from its bytes', () => {
  const comesBack = (text) => decodeUtf8(Buffer.from(text)) === text
  fc.assert(fc.property(fc.oneof(fc.string(), fc.string({ unit: 'binary' })), comesBack), { seed: 1 })
  expect(comesBack('\ufeff물때 🌊'.repeat(100_000))).toBe(true)
  expect(comesBack('\ufeff물때')).toBe(true)
})
