import { expect, test } from 'vitest'
import { createMemoryStore } from '../store/memory-store.ts'
import { createPeople, OTHERS } from './people.ts'

test('past the limit, new people count as one, on every node, for that key and day', async () => {
  const { counters } = createMemoryStore()
  const [node, other] = [createPeople(counters, 2), createPeople(counters, 2)]
  const count = (people, day, names) => Promise.all(names.map((name) => people.countedAs(day, 'team', name)))
  expect(await count(node, 'monday', ['a', 'a', 'b', 'c'])).toEqual(['a', 'a', 'b', OTHERS])
  expect(await count(other, 'monday', ['d', 'b'])).toEqual([OTHERS, 'b'])
  expect(await count(other, 'tuesday', ['d'])).toEqual(['d'])
  expect((await counters.list('people:monday')).size).toBe(3)
})
