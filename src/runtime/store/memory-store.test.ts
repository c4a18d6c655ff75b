import { expect, test } from 'vitest'
import { storeContract } from '../../../test/kit/store-contract.ts'
import { createMemoryStore } from './memory-store.ts'

storeContract(createMemoryStore)

test('a turn that does not fit is refused, and none is evicted for it', async () => {
  const { turns } = createMemoryStore({ turnBytes: 5000 })
  const outcomes = await Promise.all(['a', 'b', 'c'].map((key) => turns.set(key, key.repeat(1000), 60)))
  expect(outcomes).toEqual(['done', 'done', 'over_quota'])
  expect((await turns.getMany(['a', 'b', 'c'])).map((text) => text?.[0])).toEqual(['a', 'b', undefined])
})
