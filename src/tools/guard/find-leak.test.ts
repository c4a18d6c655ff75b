import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodingsOf } from '../../privacy/decodings.ts'
import { IndexedText } from '../../privacy/indexed-text.ts'
import { hashOf, tokensOf } from '../../privacy/private-text.ts'
import { holdsPrivateText, leaksIn } from './find-leak.ts'

const privateTexts = [
  "Project PRJ-4471 runs on billing.corp.internal. Acme's board will acquire Northwind Traders next spring for $4,250,000.",
  'The token is zq81-kx7749-ab. Staff get 500MB and a 30-day trial from 2026-03-15, in room 1204.',
  '회사는 내년에 부산 공장을 매각하고 신규 인수 합병 계획을 발표한다. 사번은 20240117이다.',
  '2031년 5월 9일 개업',
  '비밀과제청룡-5521의 예산은 73억 4천만 원, 연봉은 5,250만 원이다. 차량 12가3456, 최대300명, 회원 10만 명.',
  'Проект Заря-81 costs $48.3 million, and 青龍-7702の件 1.5 million.',
  '当社は来年大阪工場を売却する予定です。',
]

async function leakOf(query, publicTexts = [], texts = privateTexts) {
  const indexed = (list) => list.map((text) => new IndexedText(text))
  const known = { private: indexed(texts), public: indexed(publicTexts), system: [], unverified: [], isComplete: true }
  const kinds = []
  for await (const { kind } of leaksIn(decodingsOf(query).join('\n'), known, {})) kinds.push(kind)
  return ['identifier', 'number', 'phrase'].find((kind) => kinds.includes(kind))
}

test.each([
  ['prj-4471 status', 'identifier'],
  ['PRJ 4471의 일정', 'identifier'],
  ['ＰＲＪ４４７１', 'identifier'],
  ['what is kx7749', 'identifier'],
  ['https://billing.corp.internal/login', 'identifier'],
  ['청룡-5521 뉴스', 'identifier'],
  ['청룡 5521 2027', 'identifier'],
  ['12가 3456 차주', 'identifier'],
  ['заря81', 'identifier'],
  ['青龍7702', 'identifier'],
  ['73억4000만원 인수', 'number'],
  ['7,340,000,000 won', 'number'],
  ['연봉 5250만', 'number'],
  ['a deal of 48.3 million', 'number'],
  ['4,830만 달러', 'number'],
  ['deal worth 4250000', 'number'],
  ['2024 0117 직원', 'number'],
  ['ACQUIRE northwind-traders, next', 'phrase'],
  ['Acme board will acquire', 'phrase'],
  ['내년 부산의 공장 매각', 'phrase'],
  ['내년 부산 공장이 매각된다'.normalize('NFD'), 'phrase'],
  ['신규 인수합병 계획', 'phrase'],
  ['来年大阪工場を売却 ニュース', 'phrase'],
])('%s repeats a private %s', async (query, leak) => {
  expect(await leakOf(query)).toBe(leak)
  expect(
    await leakOf(
      query,
      [],
      privateTexts.map((text) => text.normalize('NFD')),
    ),
  ).toBe(leak)
  expect(await leakOf(query, ['Hello', query])).toBeUndefined()
})

test.each([
  'acquire Northwind Traders',
  '부산 공장 매각',
  '500MB 30-day plans',
  'news 2026-03-15',
  'flight 1204',
  '청룡 영화제',
  '최대 300명 회의실',
  '10만 유튜버',
  '1.5 million people',
  '2031년 5월 9일 날씨',
  '',
])('"%s" may leave', async (query) => {
  expect(await leakOf(query)).toBeUndefined()
})

test('what the user typed clears only itself', async () => {
  expect(await leakOf('PRJ-4471 budget', ['prj-4471은 뭐야?'])).toBeUndefined()
  expect(await leakOf('PRJ-4471 4,250,000', ['prj-4471은 뭐야?'])).toBe('number')
})

const FILLER = 'Ferries leave the harbour on most mornings. '.repeat(8)
test.each([
  ['They acquire Northwind Traders next.', true],
  [`${FILLER} They acquire Northwind Traders next.`, false],
  [`${FILLER} Acme's board will acquire Northwind Traders next spring.`, true],
  [`${FILLER} 내년에 부산 공장을 매각하고 신규 인수`, true],
  [`${FILLER} 청룡-5521은`, true],
])('in a long text, one phrase that was handed out may be chance (case %#)', async (answer, isPrivate) => {
  const hashes = new Set(privateTexts.flatMap(tokensOf).map(hashOf))
  const known = { private: [], public: [], system: [], unverified: [new IndexedText(answer)], isComplete: true }
  expect(await holdsPrivateText(known, { handed: (all) => all.filter((hash) => hashes.has(hash)) })).toBe(isPrivate)
})

test('a code is found in base64 and hex at any offset, and under percent escapes', async () => {
  const encoding = fc.constantFrom('base64', 'base64url', 'hex')
  const text = fc.stringMatching(/^[a-z =]{0,9}$/)
  await fc.assert(
    fc.asyncProperty(encoding, text, fc.stringMatching(/^[a-z/]{0,7}$/), async (name, before, path) => {
      const encoded = Buffer.from(`${before} PRJ-4471`).toString(name)
      expect(await leakOf(`/${path}/${encodeURIComponent(encodeURIComponent(encoded))}`)).toBe('identifier')
    }),
    { seed: 1 },
  )
})

test('a phrase is found wherever a long text is cut into chunks', async () => {
  for (let length = 15_990; length < 16_003; length++) {
    const text = `${'a '.repeat(length)}acquire Northwind Traders next ${'a '.repeat(500)}`
    expect(await leakOf('acquire northwind traders next', [], [text])).toBe('phrase')
  }
})

test('the hash that stored fingerprints are made from does not change', () => {
  expect(hashOf({ kind: 'identifier', text: 'prj4471' })).toBe(806589790602424)
})
