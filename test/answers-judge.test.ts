import { expect, test } from 'vitest'
import { isRight, JUDGED_CHARACTERS } from '../bench/answers/judge.ts'
import { renderInstruction, renderSources } from '../src/tools/render-sources.ts'

test.each([
  ['It came out on November 14th, 2001.', '14 November 2001', true],
  ['Phylicia Rashad played her.', 'Phylicia Rashād', true],
  ['나폴레옹이 이끌었다.', '나폴레옹', true],
  ['It came out on November 4, 2001.', '14 November 2001', false],
  ['There were 158.', '58', false],
  ['No one knows [2]. ([127.0.0.1](http://127.0.0.1/page/2))', '2', false],
  [`${'so '.repeat(JUDGED_CHARACTERS / 3 + 1)}Florida`, 'Florida', false],
])('the benchmark of answers judges "%s" against "%s" as %s', (reply, answer, right) => {
  expect(isRight(reply, [answer])).toBe(right)
})

test('a reply that copies the prompt is never right', () => {
  const source = { number: 1, title: 'Florida', url: 'https://a.test/', retrievedAt: '2027-01-01T00:00', passages: [] }
  expect(isRight(renderSources([source]), ['Florida'])).toBe(false)
  expect(isRight(`Florida. ${renderInstruction('2027-01-01')}`, ['Florida'])).toBe(false)
})
