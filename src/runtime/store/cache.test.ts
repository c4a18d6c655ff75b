import { expect, onTestFinished, test, vi } from 'vitest'
import { DoornoteError } from '../../core/error.ts'
import { createCache } from './cache.ts'
import { CACHE_BYTES_IN_MEMORY, MAX_SHARED_VALUE_BYTES } from './limits.ts'
import { createMemoryStore } from './memory-store.ts'

const request = { key: 'search:서울 날씨', ttlSeconds: 300 }
const settle = () => new Promise(setImmediate)
const gives = (value) => async () => value

function setUp() {
  const store = createMemoryStore()
  return { cache: createCache(store), otherNode: createCache(store), writes: vi.spyOn(store.cache, 'set') }
}

/** A load that the test ends. */
function held() {
  const state = { calls: 0 }
  state.load = (signal) =>
    new Promise((resolve, reject) => void Object.assign(state, { calls: state.calls + 1, signal, resolve, reject }))
  return state
}

test('a value is loaded once for all nodes, under a key that hides the query', async () => {
  const { cache, otherNode, writes } = setUp()
  expect(await cache.through(request, gives(['a']))).toEqual({ value: ['a'], cached: false })
  expect(await otherNode.through(request, gives(['b']))).toEqual({ value: ['a'], cached: true })
  expect(await otherNode.through({ ...request, key: 'other' }, gives(null))).toEqual({ value: null, cached: false })
  expect(otherNode.stats()).toEqual({ hits: 1, misses: 1 })
  expect(writes.mock.calls[0][0]).toMatch(/^[\w-]{43}$/)
})

test.each([true, false])('with store: %s, an entry is no older than the reader allows', async (store) => {
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const { cache } = setUp()
  const read = async (value, more) => (await cache.through({ ...request, store, ...more }, gives(value))).value
  await read('first')
  vi.advanceTimersByTime(61_000)
  expect(await read('second')).toBe('first')
  expect(await read('third', { maxAgeSeconds: 60 })).toBe('third')
  expect(await read('fourth')).toBe('third')
  vi.advanceTimersByTime(300_000)
  expect(await read('fifth', { maxAgeSeconds: 900 })).toBe('fifth')
})

test('with no time to live, nothing is read, written or shared', async () => {
  const { cache, writes } = setUp()
  await cache.through(request, gives('old'))
  const both = await Promise.all(['a', 'b'].map((value) => cache.through({ ...request, ttlSeconds: 0 }, gives(value))))
  expect(both.map(({ value }) => value)).toEqual(['a', 'b'])
  expect(writes).toHaveBeenCalledTimes(1)
})

test.each([
  ['store: false', false, 'short'],
  ['a huge value', true, 'x'.repeat(MAX_SHARED_VALUE_BYTES / 2)],
])('%s stays in this process', async (_, store, value) => {
  const { cache, writes } = setUp()
  await cache.through({ ...request, store }, gives(value))
  expect(await cache.through(request, gives('other'))).toEqual({ value, cached: true })
  expect(writes).not.toHaveBeenCalled()
})

test('what stays in this process is bounded', async () => {
  const { cache } = setUp()
  const page = 'x'.repeat(CACHE_BYTES_IN_MEMORY / 5)
  const cached = []
  for (const key of ['a', 'b', 'c', 'c', 'a'])
    cached.push((await cache.through({ ...request, key }, gives(page))).cached)
  expect(cached).toEqual([false, false, false, true, false])
})

test('failures and rejected values are not cached', async () => {
  const { cache } = setUp()
  await expect(cache.through(request, () => Promise.reject(new Error('down')))).rejects.toThrow('down')
  await cache.through({ ...request, keep: (results) => results.length > 0 }, gives([]))
  expect(await cache.through(request, gives(['a']))).toEqual({ value: ['a'], cached: false })
})

test('a reply does not wait for the write', async () => {
  const { cache, writes } = setUp()
  writes.mockReturnValue(new Promise(() => {}))
  expect((await cache.through(request, gives('a'))).value).toBe('a')
})

test.each([true, false])('with store: %s, a caller that changes its value changes no other', async (store) => {
  const { cache } = setUp()
  const take = async () => (await cache.through({ ...request, store }, gives({ results: ['a'] }))).value.results.pop()
  expect([...(await Promise.all([take(), take(), take()])), await take(), await take()]).toEqual([...'aaaaa'])
})

test('equal requests share one load, which outlives the one who started it', async () => {
  const { cache } = setUp()
  const [engine, starter] = [held(), new AbortController()]
  const first = cache.through({ ...request, signal: starter.signal }, engine.load)
  const second = cache.through(request, engine.load)
  await settle()
  starter.abort(new Error('left'))
  await expect(first).rejects.toThrow('left')
  expect([engine.calls, engine.signal.aborted]).toEqual([1, false])
  engine.resolve('a')
  expect(await second).toEqual({ value: 'a', cached: true })
})

test('a load is aborted when the last waiter leaves, and no one gets what it still gives', async () => {
  const { cache } = setUp()
  const engine = held()
  const waiters = [new AbortController(), new AbortController()]
  const all = Promise.allSettled(waiters.map(({ signal }) => cache.through({ ...request, signal }, engine.load)))
  await settle()
  for (const waiter of waiters) waiter.abort()
  expect((await all).map(({ status }) => status)).toEqual(['rejected', 'rejected'])
  expect(engine.signal.aborted).toBe(true)
  expect((await cache.through(request, gives('whole'))).value).toBe('whole')
  engine.resolve('a part')
  await settle()
  expect((await cache.through(request, gives('other'))).value).toBe('whole')
})

test('a waiter leaves at once while the store is silent', async () => {
  const store = createMemoryStore()
  vi.spyOn(store.cache, 'get').mockReturnValue(new Promise(() => {}))
  const waiter = new AbortController()
  const waiting = createCache(store).through({ ...request, signal: waiter.signal }, gives('a'))
  waiter.abort(new Error('left'))
  await expect(waiting).rejects.toThrow('left')
})

test.each([
  ['budget_exceeded', { value: { value: 'own', cached: false } }],
  ['store_unavailable', { value: { value: 'own', cached: false } }],
  ['search_failed', { reason: { code: 'search_failed' } }],
])('when the first caller fails with %s, a joiner gets %j', async (code, outcome) => {
  const { cache } = setUp()
  const engine = held()
  const both = Promise.allSettled([cache.through(request, engine.load), cache.through(request, gives('own'))])
  await settle()
  engine.reject(new DoornoteError(code, 'No.'))
  expect(await both).toMatchObject([{ reason: { code } }, outcome])
})
