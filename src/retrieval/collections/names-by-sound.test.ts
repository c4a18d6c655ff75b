import { expect, test } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'

const FILES = {
  'a.md': 'The budget is approved by Ingrid Halvorsen.',
  'b.md': 'The budget for travel is approved by Peter Lindqvist.',
  'c.md': 'The harvest is in the hall of the village.',
  'd.md': '출장 예산은 코왈스키가 승인한다.',
  'e.md': '교육 예산은 벨라스케즈에게 문의한다.',
  'f.md': '코와 귀는 겨울에 시리다.',
}

test.each([
  ['할보르센', ['a.md']],
  ['린드크비스트는 누구인가요?', ['b.md']],
  ['Kowalsky', ['d.md']],
  ['Who is Velazquez?', ['e.md']],
  ['할리스코프', []],
  ['Kolmanskop', []],
])('the name in "%s" is found by its sound in %j', async (query, expected) => {
  const { index, titles } = startDocuments(FILES)
  await index(Object.keys(FILES))
  expect(await titles(query)).toEqual(expected)
})

test('a name that is indexed after a search is found too', async () => {
  const { index, titles } = startDocuments(FILES)
  await index('c.md')
  expect(await titles('할보르센')).toEqual([])
  await index('a.md')
  expect(await titles('할보르센')).toEqual(['a.md'])
})
