import fc from 'fast-check'
import { expect, test } from 'vitest'
import { findSupport } from './find-support.ts'
import { MAX_QUOTE_LENGTH } from './support/support-index.ts'

const CAPITAL = 'Seoul is the capital and largest city of South Korea.'
const RATE = '한국은행 금융통화위원회는 11일 기준금리를 연 3.5%로 동결했다.'
const sources = [
  { title: 'Seoul', text: `${CAPITAL} The city has a population of about 9,400,000 people.` },
  { title: 'Node.js 22', text: 'It was released on April 24, 2024. It adds a WebSocket client. Downloads are below.' },
  { title: '기준금리', text: `물가 상승률이 둔화하고 있다. ${RATE}` },
  { title: '東京', text: '東京は日本の首都であり、最大の都市である。大阪は西にある。' },
]
const strictly = (sentence, given = sources) => findSupport(sentence, given, { strict: true })

test.each([
  ['The capital of South Korea is Seoul.', 0, CAPITAL],
  ['3. The population is 9400000 people.', 0, 'The city has a population of about 9,400,000 people.'],
  ['한국은행은 기준금리를 3.5%로 동결했습니다.', 2, RATE],
  ['한국은행은 기준금리를 3.5%로 동결했습니다.'.normalize('NFD'), 2, RATE],
  ['東京は日本の首都である。', 3, '東京は日本の首都であり、最大の都市である。'],
])('%s is a sure match', (sentence, source, text) => {
  expect(strictly(sentence)).toMatchObject([{ source, text }])
})

test('a claim made of two neighbouring sentences quotes both', () => {
  expect(findSupport('Node.js 22, released on April 24, 2024, adds a WebSocket client.', sources)).toMatchObject([
    { source: 1, text: 'It was released on April 24, 2024. It adds a WebSocket client.' },
  ])
})

test.each(['Seoul is famous for spicy street food.', '우산을 챙기세요.', '', '…'])('nothing fits "%s"', (sentence) => {
  expect(findSupport(sentence, sources)).toEqual([])
})

test.each([
  'The city has a population of about 12,000,000 people.',
  'Seoul is not the capital and largest city of South Korea.',
  '한국은행 금융통화위원회는 11일 기준금리를 연 2.75%로 동결했다.',
  'It was released on May 24, 2024.',
  'South Korea.',
])('a wrong number or date, a negation or too few words is never sure: %s', (sentence) => {
  expect(strictly(sentence)).toEqual([])
})

test('sources that say the same do not make each other less sure', () => {
  const sentence = 'Node.js 22, officially released on April 24, 2024, adds a WebSocket client.'
  expect(strictly(sentence, [sources[1], sources[0], sources[1], sources[1]]).map(({ source }) => source)).toEqual([
    0, 2, 3,
  ])
})

test('a quote from a text with no full stops is short, and NFD text keeps its offsets', () => {
  const [{ text }] = strictly(CAPITAL, [{ title: '', text: `${'more filler '.repeat(500)}${CAPITAL}` }])
  expect(text).toContain(CAPITAL)
  expect(text.length).toBeLessThanOrEqual(MAX_QUOTE_LENGTH.letters)
  expect(strictly(RATE, [{ title: '', text: sources[2].text.normalize('NFD') }])[0].text).toBe(RATE.normalize('NFD'))
})

test('whatever is found is its source from start to end', () => {
  const bit = fc.constantFrom(
    CAPITAL,
    RATE,
    RATE.normalize('NFD'),
    '😀'.repeat(150),
    'İ',
    'ﬁ',
    '\n',
    '\r\n',
    ' ',
    '| ',
    '# ',
  )
  const text = fc.array(bit, { maxLength: 12 }).map((bits) => bits.join(''))
  fc.assert(
    fc.property(text, fc.array(fc.record({ title: text, text }), { maxLength: 3 }), (sentence, given) => {
      for (const { source, text: quote, start, end } of findSupport(sentence, given)) {
        expect(quote).toBe(given[source].text.slice(start, end))
        expect(quote.trim()).not.toBe('')
        expect(quote.isWellFormed()).toBe(true)
      }
    }),
    { seed: 6, numRuns: 300 },
  )
})

test.each(['', '# '])('a line that repeats the title is never the quote: "%s"', (mark) => {
  const heading = 'Norvane opens its first battery plant in Georgia'
  const body = 'Norvane has opened its first battery plant, in Georgia.'
  for (const title of [heading, `${heading} | Daily Post`]) {
    expect(findSupport(heading, [{ title, text: `${mark}${heading}` }])).toEqual([])
    expect(findSupport(heading, [{ title, text: `${mark}${heading}\r\n\r\n${body}` }])).toMatchObject([{ text: body }])
  }
})

const PLANT = [
  'Revenue rose 18.4% to $7.9 billion last year.',
  'The site lies 12 miles from the port.',
  'Public tours start at 2:30 p.m. every Friday.',
  'It employs 1,850 people today and plans to hire 650 more by the end of next year.',
  'The price of natural gas fell to $9.70, its first finish below $10 since April.',
  'Females give birth every two years after a long pregnancy.',
  'The board has 12 members.',
]
const quotesFor = (claim) => findSupport(claim, [{ title: '', text: PLANT.join(' ') }]).map(({ text }) => text)

test.each([
  ['지난해 매출은 약 18% 늘어난 79억 달러였습니다.', '18%', '28%', 0],
  ['부지는 항구에서 19km 떨어져 있습니다.', '19km', '12km', 1],
  ['일반인 견학은 매주 금요일 오후 2시 30분에 시작합니다.', '금요일', '월요일', 2],
  ['내년 말까지 채용을 마치면 직원은 총 2,500명이 될 계획입니다.', '2,500', '3,500', 3],
  ['천연가스 가격은 4월 이후 처음으로 10달러 이하로 떨어졌습니다.', '10달러', '16달러', 4],
  ['암컷은 긴 임신 기간을 거쳐 2년마다 새끼를 낳습니다.', '2년', '5년', 5],
])('%s is cited, and not once %s is %s', (claim, right, wrong, sentence) => {
  expect(quotesFor(claim)).toEqual([PLANT[sentence]])
  expect(quotesFor(claim.replace(right, wrong))).toEqual([])
})
