import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseObject } from '../../core/json.ts'
import { isPlainJson } from './plain-json.ts'

test.each([
  '{"id":"a","choices":[{"index":0,"delta":{"content":"밀물 \\"\\u00e9\\n"},"logprobs":null}]}',
  '{"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": ""}}',
  '{"type":"response.output_text.delta","logprobs":[],"sequence_number":12}',
])('the usual deltas go on unparsed: %s', (data) => {
  expect(isPlainJson(data)).toBe(true)
})

test('whatever is cut out of JSON or put into it, only JSON passes', () => {
  const json = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })).map((value) => JSON.stringify(value))
  const filler = fc.constantFrom('', ...'{}[]",:\\\n 0-.e')
  fc.assert(
    fc.property(json, fc.nat(), fc.nat(3), filler, (text, place, length, put) => {
      const at = place % text.length
      const changed = text.slice(0, at) + put + text.slice(at + length)
      if (isPlainJson(changed)) expect(parseObject(changed)).toBeDefined()
    }),
    { seed: 1, numRuns: 3000 },
  )
})
