import { statSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { packageFile } from '../../runtime/package-files.ts'
import { createCiter } from '../citer.ts'
import { findSupport } from '../find-support.ts'
import { selectPassages } from '../select-passages.ts'
import { HANGUL } from '../words.ts'
import { mayStartAlike, soundLikeness, soundOf } from './sounds.ts'
import { tableWordsOf } from './table-words.ts'
import { TABLE_FILE, wordTable } from './word-table.ts'

const EN = {
  bank: 'The central bank raised interest rates to fight inflation.',
  budget: 'The government will spend $700 billion to rescue the failing banks.',
  flood: 'The flood destroyed the homes of 23 million people in the southern region.',
  vaccine: 'The vaccine does not prevent infection in children.',
  museum: 'The museum opens at 9:30 a.m. and is closed on Mondays.',
}
const KO = {
  bank: '중앙은행은 인플레이션을 잡기 위해 금리를 인상했습니다.',
  budget: '정부는 부실 은행을 구제하는 데 7,000억 달러를 지출합니다.',
  flood: '홍수로 남부 지역에서 2,300만 명의 집이 파괴되었습니다.',
  vaccine: '이 백신은 어린이의 감염을 예방하지 않습니다.',
  museum: '박물관은 오전 9시 30분에 열고 월요일에는 문을 닫습니다.',
}
const sourcesOf = (sentences) => Object.values(sentences).map((text) => ({ title: 'News', text }))
const pageOf = (sentences) => [{ title: 'News', text: Object.values(sentences).join('\n\n') }]

function citationsOf(answer, sentences) {
  const passages = Object.values(sentences).map((text) => ({ text }))
  const events = []
  const source = { number: 1, url: 'https://a.example/', title: 'News', retrievedAt: '', passages }
  const citer = createCiter([source], (event) => events.push(event))
  citer.write(answer)
  citer.end()
  return events.flatMap((event) => event.citations ?? [])
}

test('the table is within its size', () => {
  expect(statSync(packageFile(TABLE_FILE)).size).toBeLessThan(15e6)
})

test('a compound is split into its words, without its particle', () => {
  expect(tableWordsOf(wordTable(), '인공지능연구소에서', HANGUL).at(-1).text).toBe('연구소')
})

test.each([
  ['포터', 'potter', 'peterson'],
  ['스니켓', 'snicket', 'snake'],
  ['맥그리거', 'mcgregor', 'mcdonald'],
  ['부산', 'busan', 'boston'],
  ['ワシントン', 'washington', 'wellington'],
])('%s sounds like %s, and not like %s', (word, same, other) => {
  expect(mayStartAlike(soundOf(word), same.charCodeAt(0))).toBe(true)
  expect(mayStartAlike(soundOf(same), word.charCodeAt(0))).toBe(true)
  expect(soundLikeness(soundOf(word), soundOf(same))).toBeGreaterThan(0.62)
  expect(soundLikeness(soundOf(word), soundOf(other))).toBeLessThan(0.62)
})

test.each([...'abcdefghijklmnopqrstuvwxyz'])('the quick test lets through a word that starts with %s', (letter) => {
  for (const word of [`${letter}an`, `${letter}en`]) expect(mayStartAlike(soundOf(word), word.charCodeAt(0))).toBe(true)
})

test.each(Object.keys(EN))('a claim on the %s finds its sentence in the other language', (key) => {
  expect(findSupport(KO[key], sourcesOf(EN))).toMatchObject([{ text: EN[key] }])
  expect(findSupport(KO[key].normalize('NFD'), pageOf(EN))).toMatchObject([{ text: EN[key] }])
  expect(findSupport(EN[key], sourcesOf(KO))).toMatchObject([{ text: KO[key] }])
})

test.each(['中央銀行はインフレを抑えるために金利を引き上げた。', '中央银行为了抑制通货膨胀提高了利率。'])(
  '%s is found in English and in Korean',
  (claim) => {
    expect(findSupport(claim, pageOf(EN))).toMatchObject([{ text: EN.bank }])
    expect(findSupport(claim, pageOf(KO))).toMatchObject([{ text: KO.bank }])
  },
)

test.each([
  [KO.budget.replace('7,000억', '700억'), EN.budget],
  [KO.flood.replace('2,300만', '230만'), EN.flood],
  [KO.museum.replace('9시', '10시'), EN.museum],
  ['이 백신은 어린이의 감염을 예방합니다.', EN.vaccine],
])('%s conflicts with its source, and is cited only where the model marked it', (claim, quote) => {
  expect(citationsOf(`${claim} [1]`, EN)).toMatchObject([{ match: 'conflict', quote }])
  expect(citationsOf(claim, EN)).toEqual([])
  expect(findSupport(claim, sourcesOf(EN))).toEqual([])
})

test('a day of the month does not count against a source that names the weekday', () => {
  const text = EN.bank.replace('.', ' on Tuesday.')
  expect(findSupport(KO.bank.replace('은행은', '은행은 22일'), sourcesOf([text]))).toMatchObject([{ text }])
})

test('a bound is not met by a number that stands elsewhere', () => {
  const page = pageOf([EN.flood, EN.bank, 'The country has 45 million cars.'])
  expect(findSupport(KO.flood.replace('2,300만 명', '3,000만 명 이상'), page)).toEqual([])
})

test('a true claim is found, also with a conversion, and an invented one has no quote', () => {
  const converted = KO.budget.replace('달러', '달러(약 930조 원)')
  expect(citationsOf(`${converted} [1]`, EN)).toMatchObject([{ match: 'found', quote: EN.budget }])
  expect(citationsOf(KO.flood, EN)).toMatchObject([{ match: 'found', quote: EN.flood }])
  expect(citationsOf('고양이는 하루 대부분을 잠을 자며 보냅니다. [1]', EN)).toMatchObject([
    { match: 'none', quote: '' },
  ])
})

test.each([
  ['박물관 휴관일은 언제야', EN, EN.museum],
  ['홍수 피해', EN, EN.flood],
  ['ワクチンの効果', EN, EN.vaccine],
  ['when does the museum open', KO, KO.museum],
])('%s picks its passage in the other language', (query, sentences, expected) => {
  expect(selectPassages(query, pageOf(sentences), { maxCharacters: expected.length + 5 })).toMatchObject([
    { text: expected },
  ])
})

test('a name that the table lacks is found by its sound', () => {
  const text = ['Hollings', 'Zabrinsky', 'Merriton'].map(
    (name) => `The company hired ${name} as an engineer last spring.`,
  )
  const [best] = selectPassages('자브린스키', [{ title: '', text: text.join('\n\n') }], { maxCharacters: 70 })
  expect(best.text).toBe(text[1])
})

test('in any mix of languages, a quote is its source from start to end', () => {
  const bit = fc.constantFrom(
    ...Object.values(EN),
    ...Object.values(KO),
    '東京のホテル',
    '😀',
    '3만',
    'constructor',
    '\n',
    ' ',
  )
  const text = fc.array(bit, { maxLength: 8 }).map((bits) => bits.join(''))
  fc.assert(
    fc.property(text, fc.array(fc.record({ title: text, text }), { maxLength: 3 }), (asked, given) => {
      for (const { source, text: quote, start, end } of [...findSupport(asked, given), ...selectPassages(asked, given)])
        expect(quote).toBe(given[source].text.slice(start, end))
    }),
    { seed: 18, numRuns: 100 },
  )
})
