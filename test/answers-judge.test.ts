import { expect, test } from 'vitest'
import { pairedInterval, wilsonInterval } from '../bench/answers/interval.ts'
import { canJudge, holdsAnswer } from '../bench/answers/judge.ts'

test.each([
  ['It came out on November 14th, 2001.', '14 November 2001', true],
  ['Phylicia Rashad played her.', 'Phylicia Rashād', true],
  ['It came out on November 4, 2001.', '14 November 2001', false],
  ['There were 158.', '58', false],
])('the benchmark of answers judges "%s" against "%s" as %s', (reply, answer, right) => {
  expect(holdsAnswer(reply, [answer])).toBe(right)
})

test('an answer that the question holds is not judged', () => {
  expect(['Florida', 'Miami', 'the'].map((answer) => canJudge(answer, 'where in florida'))).toEqual([
    false,
    true,
    false,
  ])
})

test('the intervals have their known values', () => {
  const near = (...values) => values.map((value) => expect.closeTo(value, 3))
  expect(wilsonInterval(81, 263)).toEqual(near(0.2553, 0.3662))
  expect(pairedInterval(19, 9, 98)).toEqual(near(-0.0056, 0.2056))
})
