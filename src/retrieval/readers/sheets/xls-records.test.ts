import fc from 'fast-check'
import { expect, test } from 'vitest'
import { shortNumber, stringsOf } from './xls-records.ts'

test('a string that crosses records is whole, even where its characters change width', () => {
  const part = fc.stringMatching(/^([a-zé]{1,5}|[가-다a]{1,5})$/)
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 5 }), (parts) => {
      const [first, ...continued] = parts.map((text) => {
        const isWide = /[가-다]/.test(text)
        return Buffer.concat([Buffer.of(Number(isWide)), Buffer.from(text, isWide ? 'utf16le' : 'latin1')])
      })
      const data = Buffer.concat([Buffer.of(parts.join('').length, 0), first])
      const next = stringsOf({ type: 0, data, continued: [...continued, Buffer.of(1, 0, 0, 0x7a)] }, 0)
      expect([next(), next()]).toEqual([parts.join(''), 'z'])
    }),
    { seed: 1 },
  )
})

test.each([
  [0x3ff00000, 1],
  [0x3ff00001, 0.01],
  [(-5 << 2) | 2, -5],
  [(1530 << 2) | 3, 15.3],
])('the short number %i is %d', (bits, value) => {
  expect(shortNumber(Buffer.from(Int32Array.of(bits).buffer), 0)).toBe(value)
})
