import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chunkParser } from './chunk-parser.ts'

const SHAPES = [
  (text) => `{"id":"a","choices":[{"delta":{"content":"${text}"},"finish_reason":null}]}`,
  (text) => `{"id":"a","choices":[{"delta":{"content":"${text}"},"finish_reason":"stop"}]}`,
  (text) => `{"id":"a","choices":[{"delta":{"content": "${text}"}}]}`,
  (text) => `{"content":"${text}","choices":[{"delta":{"content":"same"}}]}`,
  (text) => `{"content":"${text}","choices":[{"delta":{"\\u0063ontent":"same"}}]}`,
  (text) => `{"choices":[{"delta":{"content":"${text}","content":"same"}}]}`,
  (text) => `{"choices":[{"delta":{"reasoning":"a"}},{"delta":{"content":"${text}"}}]}`,
]
const TEXTS = ['', 'same', 'word ', '한글😀', '\\n', '\\"', '\\', '"', '\t', 'a","reasoning":"b']

function outcome(parse, data) {
  try {
    return structuredClone(parse(data))
  } catch {
    return 'not JSON'
  }
}

test('every chunk of a stream reads as JSON.parse reads it', () => {
  const run = fc.tuple(fc.constantFrom(...SHAPES), fc.array(fc.constantFrom(...TEXTS), { maxLength: 4 }))
  fc.assert(
    fc.property(fc.array(run), (runs) => {
      const chunks = runs.flatMap(([shape, texts]) => texts.map(shape))
      const parse = chunkParser()
      expect(chunks.map((data) => outcome(parse, data))).toEqual(chunks.map((data) => outcome(JSON.parse, data)))
    }),
    { seed: 1, numRuns: 500 },
  )
})
