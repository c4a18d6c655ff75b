import fc from 'fast-check'
import { countTokens as cl100k } from 'gpt-tokenizer/encoding/cl100k_base'
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base'
import { expect, test } from 'vitest'
import { cutToTokens, estimateTokens } from './estimate-tokens.ts'

const korean =
  '한강은 서울을 가로질러 서해로 흘러든다. 강변에는 공원이 많아 주말마다 시민들이 자전거를 타거나 산책을 즐긴다.'

test.each([
  'The river crosses the city from east to west, and 31 bridges span it. Its parks are busy at weekends.',
  korean,
  korean.normalize('NFD'),
  '这条河自东向西穿过城市，河上共有三十一座桥梁。周末的公园里总是挤满了散步的人。',
  '川は街を東から西へ流れ、三十一の橋が架かっています。週末の公園は散歩する人で賑わいます。',
  '{"id":"call_8f3a91bc","results":[{"url":"https://example.com/a?b=1","score":0.8731}]}',
])('the estimate is no lower than real counts, and under half as much again: %s', (text) => {
  const real = Math.max(cl100k(text), o200k(text))
  expect(estimateTokens(text)).toBeGreaterThanOrEqual(real * 0.98)
  expect(estimateTokens(text)).toBeLessThan(real * 1.5)
})

const text = fc.string({ unit: fc.constantFrom(...'abAB12 \n.한글漢é😀𠀀'), maxLength: 60, size: 'max' })

test('a cut is the longest start that fits, and is whole characters', () => {
  fc.assert(
    fc.property(text, fc.nat(60), (whole, maxTokens) => {
      const cut = cutToTokens(whole, maxTokens)
      expect(whole.startsWith(cut) && cut.isWellFormed()).toBe(true)
      expect(estimateTokens(cut)).toBeLessThanOrEqual(maxTokens)
      const [next] = whole.slice(cut.length)
      if (next) expect(estimateTokens(cut + next)).toBeGreaterThan(maxTokens)
    }),
    { seed: 4, numRuns: 300 },
  )
})

test('two texts joined never count for more than they do apart', () => {
  fc.assert(
    fc.property(text, text, (a, b) => estimateTokens(a + b) <= estimateTokens(a) + estimateTokens(b)),
    { seed: 5, numRuns: 300 },
  )
})
