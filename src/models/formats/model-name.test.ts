import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withUpstreamModel } from './model-name.ts'

const sent = (text, model) => withUpstreamModel({ body: JSON.parse(text), bytes: Buffer.from(text) }, model).bytes

test('only the name changes in the bytes that go upstream', () => {
  const text = '{"user":"김", "model" : "모델", "seed":12345678901234567890,"tools":{"model":{},"required":["model"]}}'
  expect(sent(text, 'b').toString()).toBe(text.replace('"model" : "모델"', '"model":"b"'))
  expect(sent(text, '모델').toString()).toBe(text)
})

test.each([
  '{"model":"other","model":"a"}',
  `{"model"${' '.repeat(2000)}:"other","model":"a"}`,
  '{"metadata":{"model":"a"},"model":"a"}',
])('a body with two names is written anew: %#', (text) => {
  expect(sent(text, 'a')).toBeUndefined()
})

test('bytes that go upstream hold the same request under the new name', () => {
  const name = fc.string({ unit: 'grapheme' })
  const others = fc.dictionary(
    fc.oneof(name, fc.constant('model')),
    fc.oneof(fc.jsonValue(), fc.constant('"model":"x"')),
  )
  const holds = (before, given, model, indent) => {
    const text = JSON.stringify({ before, model: given }, null, indent)
    const bytes = sent(text, model)
    if (typeof before.model !== 'string') expect(JSON.parse(bytes)).toEqual({ ...JSON.parse(text), model })
  }
  fc.assert(fc.property(others, name, name, fc.nat(2), holds), { seed: 1 })
})
