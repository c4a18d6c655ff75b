import { expect, onTestFinished, test, vi } from 'vitest'
import { createMemoryStore } from './memory-store.ts'
import { storeUnavailable } from './outage.ts'
import { createSessionStores } from './session-store.ts'
import { WRITE_BACK_EVERY_MS } from './write-back-queue.ts'

test('what was buffered during an outage moves to the store afterwards, unless it was replaced, deleted or not to be stored', async () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const store = createMemoryStore()
  const startNode = () => createSessionStores({ secrets: ['the secret of the tests'], store })
  const [node, other] = [startNode(), startNode()('team')]
  const sessionStore = node('team')
  const ids = ['kept', 'replaced', 'deleted', 'unstored']

  const outage = vi.spyOn(store.turns, 'set').mockRejectedValue(storeUnavailable('test', 'down'))
  for (const id of ids) await node('team', { store: id !== 'unstored' }).set(id, 'old', 60)
  await vi.advanceTimersByTimeAsync(3 * WRITE_BACK_EVERY_MS)
  expect(await sessionStore.getMany(ids)).toEqual(['old', 'old', 'old', 'old'])

  outage.mockRestore()
  await sessionStore.set('replaced', 'new')
  await sessionStore.delete('deleted')
  await vi.advanceTimersByTimeAsync(WRITE_BACK_EVERY_MS)
  expect(await other.getMany(ids)).toEqual(['old', 'new', undefined, undefined])
  expect(vi.getTimerCount()).toBe(0)

  await other.set('kept', 'changed elsewhere')
  expect(await sessionStore.getMany(['kept'])).toEqual(['changed elsewhere'])
})
