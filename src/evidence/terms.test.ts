import fc from 'fast-check'
import { expect, test } from 'vitest'
import { queryTermsOf, termsOf } from './terms.ts'

test('English words are stemmed, and lose their case and accents', () => {
  expect(termsOf('Running CAFÉS cost 1,000 or 1,20')).toEqual(['run', 'cafe', 'cost', '1000', 'or', '1', '20'])
})

test('Korean gives the first syllable and each pair', () => {
  expect(termsOf('서울은 2024년')).toEqual(['서', '서울', '울은', '2024', '년'])
})

test.each([
  ['What is the population of Seoul?', ['popul', 'seoul']],
  ['서울의 인구는 얼마인가?', ['서', '서울', '인', '인구']],
  ['달은 언제 생겼나요', ['달', '생', '생겼']],
  ['北京的人口是多少', ['北', '北京', '京', '人', '人口', '口']],
  ['タワーの高さ', ['タワ', 'ワー', '高', '高さ']],
  ['The Who', ['the', 'who']],
])('the query %s looks for its subject', (query, terms) => {
  expect(queryTermsOf(query)).toEqual(terms)
})

test('full-width forms, ligatures and invisible marks fold away', () => {
  expect(termsOf('ＧＰＵ ｶﾀｶﾅ ﬁle soft\u00adware')).toEqual(termsOf('gpu カタカナ file software'))
})

const text = fc.string({ unit: fc.constantFrom(...'aeRsé 한국어는を東京が1,.-"*\n😀') })

test('NFD text has the terms of NFC text', () => {
  fc.assert(
    fc.property(text, (each) => {
      expect(termsOf(each.normalize('NFD'))).toEqual(termsOf(each))
    }),
    { seed: 1 },
  )
})

test('a term holds only letters and digits, so it is safe in an index query', () => {
  fc.assert(
    fc.property(fc.oneof(text, fc.string({ unit: 'binary' })), (each) => {
      for (const term of [...termsOf(each), ...queryTermsOf(each)]) expect(term).toMatch(/^[^\0-/:-@[-`{-\x7f\s]+$/)
    }),
    { seed: 2 },
  )
})

test('a word under a million combining marks is still read', () => {
  expect(termsOf(`Seoul${'\u0316\u0301'.repeat(500_000)} river`)).toEqual(['seoul', 'river'])
})
