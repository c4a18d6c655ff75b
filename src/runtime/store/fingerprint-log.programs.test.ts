import { expect, onTestFinished, test } from 'vitest'
import { startRedis } from '../../../test/kit/redis.ts'
import { FingerprintLog } from './fingerprint-log.ts'
import { openStore } from './open-store.ts'

test('nodes on one Redis that add at once lose nothing', async () => {
  const { url } = await startRedis()
  const stores = await Promise.all([0, 1, 2].map(() => openStore(url)))
  for (const store of stores) onTestFinished(() => store.close())
  const nodes = stores.map((store) => new FingerprintLog(store, ['the secret of the tests'], 'team'))
  const hashes = Array.from({ length: 60 }, (_, at) => at)
  await Promise.all(hashes.map((hash) => nodes[hash % 3].add([hash])))
  for (const node of nodes) {
    expect(await node.isEmpty()).toBe(false)
    expect(node.filter([...hashes, 99]).sort((a, b) => a - b)).toEqual(hashes)
  }
})
