import { expect, test, vi } from 'vitest'
import { DoornoteError } from '../../core/error.ts'
import { FINGERPRINTS_PER_ENTRY, FingerprintLog, MAX_ENTRIES } from './fingerprint-log.ts'
import { createMemoryStore } from './memory-store.ts'

const logOn = (store, secret = 'the secret of the tests') => new FingerprintLog(store, [secret], 'team')
const range = (length, from = 0) => Array.from({ length }, (_, at) => from + at)

async function known(log, hashes) {
  await log.isEmpty()
  return log.filter(hashes).sort((a, b) => a - b)
}

test('nodes that add at once lose nothing, and another secret finds nothing', async () => {
  const store = createMemoryStore()
  const nodes = range(4).map(() => logOn(store))
  await Promise.all(range(40).map((hash) => nodes[hash % 4].add([hash])))
  for (const log of [...nodes, logOn(store)]) expect(await known(log, range(50))).toEqual(range(40))
  expect(await known(logOn(store, 'another secret'), range(50))).toEqual([])
})

test('what was added during an outage is used at once, and written afterwards', async () => {
  const store = createMemoryStore()
  const log = logOn(store)
  const down = vi.spyOn(store.turns, 'set').mockRejectedValue(new DoornoteError('store_unavailable', 'Down.'))
  await log.add([7])
  expect(await known(log, [7])).toEqual([7])
  down.mockRestore()
  await log.isEmpty()
  expect(await known(logOn(store), [7])).toEqual([7])
})

test('the oldest entry gives way when the ring is full', async () => {
  const store = createMemoryStore()
  const log = logOn(store)
  await log.add([1])
  await store.counters.add([
    { key: [...(await store.counters.list('')).keys()][0], amount: MAX_ENTRIES - 1, ttlSeconds: 60 },
  ])
  await log.add(range(FINGERPRINTS_PER_ENTRY, 2))
  for (const node of [log, logOn(store)]) expect(await known(node, [1, 2])).toEqual([2])
})
