import { expect, test } from 'vitest'
import { findPrivateLeak } from './private-text.ts'

const privateTexts = [
  "Project PRJ-4471 runs on billing.corp.internal. Acme's board will acquire Northwind Traders next spring for $4,250,000.",
  'The token is zq81-kx7749-ab. Staff get 500MB and a 30-day trial from 2026-03-15, in room 1204.',
  '회사는 내년에 부산 공장을 매각하고 신규 인수 합병 계획을 발표한다. 사번은 20240117이다.',
  '当社は来年大阪工場を売却する予定です。',
]
const leakOf = (query, publicTexts = []) => findPrivateLeak(query, { privateTexts, publicTexts })

test.each([
  ['prj-4471 status', 'identifier'],
  ['PRJ 4471의 일정', 'identifier'],
  ['ＰＲＪ４４７１', 'identifier'],
  ['what is kx7749', 'identifier'],
  ['https://billing.corp.internal/login', 'identifier'],
  ['deal worth 4250000', 'number'],
  ['2024 0117 직원', 'number'],
  ['ACQUIRE northwind-traders, next', 'phrase'],
  ['Acme board will acquire', 'phrase'],
  ['내년 부산의 공장 매각', 'phrase'],
  ['내년 부산 공장이 매각된다'.normalize('NFD'), 'phrase'],
  ['신규 인수합병 계획', 'phrase'],
  ['来年大阪工場を売却 ニュース', 'phrase'],
])('%s repeats a private %s', (query, leak) => {
  expect(leakOf(query)).toBe(leak)
  expect(
    findPrivateLeak(query, { privateTexts: privateTexts.map((text) => text.normalize('NFD')), publicTexts: [] }),
  ).toBe(leak)
  expect(leakOf(query, ['Hello', query])).toBeUndefined()
})

test.each(['acquire Northwind Traders', '부산 공장 매각', '500MB 30-day plans', 'news 2026-03-15', 'flight 1204', ''])(
  '"%s" may leave',
  (query) => {
    expect(leakOf(query)).toBeUndefined()
  },
)

test('what the user typed clears only itself', () => {
  expect(leakOf('PRJ-4471 budget', ['prj-4471은 뭐야?'])).toBeUndefined()
  expect(leakOf('PRJ-4471 4,250,000', ['prj-4471은 뭐야?'])).toBe('number')
})
