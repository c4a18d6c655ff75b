import { expect, onTestFinished, test, vi } from 'vitest'
import { WRITE_BACK_EVERY_MS } from './backlog.ts'
import { createKeepers } from './keeper.ts'
import { createMemoryStore } from './memory-store.ts'
import { storeUnavailable } from './outage.ts'

test('what was kept during an outage moves to the store afterwards, unless it was replaced, forgotten or not to be stored', async () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const store = createMemoryStore()
  const startNode = () => createKeepers({ secrets: ['the secret of the tests'], store })
  const [node, other] = [startNode(), startNode()('team')]
  const keeper = node('team')
  const ids = ['kept', 'replaced', 'forgotten', 'unstored']

  const outage = vi.spyOn(store.turns, 'set').mockRejectedValue(storeUnavailable('test', 'down'))
  for (const id of ids) await node('team', { store: id !== 'unstored' }).keep(id, 'old', 60)
  await vi.advanceTimersByTimeAsync(3 * WRITE_BACK_EVERY_MS)
  expect(await keeper.recall(ids)).toEqual(['old', 'old', 'old', 'old'])

  outage.mockRestore()
  await keeper.keep('replaced', 'new')
  await keeper.forget('forgotten')
  await vi.advanceTimersByTimeAsync(WRITE_BACK_EVERY_MS)
  expect(await other.recall(ids)).toEqual(['old', 'new', undefined, undefined])
  expect(vi.getTimerCount()).toBe(0)

  await other.keep('kept', 'changed elsewhere')
  expect(await keeper.recall(['kept'])).toEqual(['changed elsewhere'])
})
