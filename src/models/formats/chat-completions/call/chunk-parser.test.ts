import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createChunkParser } from './chunk-parser.ts'

const chunkOf = (content, more = {}, finish_reason = null) =>
  JSON.stringify({ id: 'c', choices: [{ delta: { content, ...more }, finish_reason }] })

test('a chunk that differs only in its text is not parsed again, and a broken one is refused', () => {
  const parse = createChunkParser()
  expect(parse(chunkOf('One'))).toBe(parse(chunkOf(' 둘')))
  expect(() => parse(chunkOf('@').replace('@', '\u0001'))).toThrow(/not JSON/)
})

test('every chunk is read as JSON.parse reads it', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('a', '', '"', '\\', 'a","content":"b', null))
  const more = fc.constantFrom({}, {}, { refusal: 'a' }, { tool_calls: [{ content: 'a' }] })
  const chunks = fc.array(fc.tuple(text, more, fc.constantFrom(null, null, 'stop')), { size: 'medium' })
  const agrees = (given) => {
    const parse = createChunkParser()
    for (const json of given.map((each) => chunkOf(...each))) expect(parse(json)).toEqual(JSON.parse(json))
  }
  fc.assert(fc.property(chunks, agrees), { seed: 1 })
})
