import fc from 'fast-check'
import { expect, test } from 'vitest'
import { escapeFraming } from './escape-framing.ts'

test.each([
  'arr[0]',
  'x = m[1][2]',
  'argv[1] is the name',
  'ports: [80]',
  'between [1, 5]',
  '`a [3] b`',
  '[1],',
  '  [3]',
])('%s is left as it is', (text) => expect(escapeFraming(text)).toBe(text))

test('a footnote mark is dropped after a full stop, and escaped where it may mean something', () => {
  expect(escapeFraming('It rained.[12][3] See [4] too.')).toBe('It rained. See \\[4\\] too.')
})

test('no line comes out as a header, and only escapes are added', () => {
  const pieces = fc.constantFrom('[', ']', '2', '9', '0', ' ', '\n', '`', '```', ' Notice', '【', '】', '\\')
  const property = fc.property(fc.array(pieces, { size: 'medium' }), fc.boolean(), (list, isData) => {
    const escaped = escapeFraming(list.join(''), isData)
    expect(escaped).not.toMatch(/^ {0,20}\[\d{1,9}\] +\S/m)
    expect(escaped.replaceAll('\\', '')).toBe(list.join('').replaceAll('\\', ''))
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})
