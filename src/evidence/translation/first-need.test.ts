import { expect, test, vi } from 'vitest'
import { findSupport } from '../find-support.ts'
import { selectPassages } from '../select-passages.ts'
import { wordTable } from './word-table.ts'

vi.mock('./word-table.ts', { spy: true })

const ENGLISH = 'The useState hook keeps a value between renders of a component.'
const KOREAN = 'React의 useState는 component가 다시 그려져도 값을 유지한다.'

test('the table is read only when two languages meet', () => {
  for (const text of [ENGLISH, KOREAN]) {
    expect(selectPassages(text, [{ title: 'React', text }])).toHaveLength(1)
    expect(findSupport(text, [{ title: 'React', text }])).toHaveLength(1)
  }
  expect(wordTable).not.toHaveBeenCalled()
  selectPassages(KOREAN, [{ title: 'React', text: ENGLISH }])
  expect(wordTable).toHaveBeenCalled()
})
