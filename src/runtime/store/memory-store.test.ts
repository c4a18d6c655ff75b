import { expect, test } from 'vitest'
import { storeContract } from '../../../test/kit/store-contract.ts'
import { createMemoryStore } from './memory-store.ts'

storeContract(createMemoryStore)

test('the least recently used turns are evicted, and one that cannot fit is refused', async () => {
  const { turns } = createMemoryStore({ turnBytes: 5000 })
  for (const key of ['a', 'b', 'c']) await turns.set(key, key.repeat(1000), 60)
  await expect(turns.set('d', 'x'.repeat(5000), 60)).rejects.toMatchObject({ code: 'request_too_large' })
  expect((await turns.getMany(['a', 'b', 'c'])).map((text) => text?.[0])).toEqual([undefined, 'b', 'c'])
})
