import { expect, onTestFinished, test, vi } from 'vitest'
import { createMemoryStore } from '../store/memory-store.ts'
import { storeUnavailable } from '../store/outage.ts'
import { createAccess } from './access.ts'
import { USAGE_DAYS } from './usage.ts'
import { FLUSH_EVERY_MS } from './usage-buffer.ts'

const search = { kind: 'search', engine: 'brave', price: 0.1 }
const fetch = { kind: 'fetch', price: 0.1 }
const works = async () => 'done'
const fails = () => Promise.reject(new Error('engine down'))

function setUp(limits = {}, { at = '2027-01-01T03:00:00Z', timeZone = 'Asia/Seoul' } = {}) {
  vi.useFakeTimers({ now: new Date(at) })
  onTestFinished(() => void vi.useRealTimers())
  const store = createMemoryStore()
  const onUse = vi.fn()
  const keys = { team: { key: 'k', ...limits }, 'team:한': { key: 'other' } }
  const access = createAccess({ keys, domains: {}, store, timeZone, onUse })
  const adds = vi.spyOn(store.counters, 'add')
  const goDown = () => adds.mockRejectedValue(storeUnavailable('test', 'down'))
  return { access, team: access.identify('k'), other: access.identify('other'), adds, goDown, onUse }
}

test.each([
  ['searches_per_day', 3, search, 3],
  ['searches_per_day', 0, search, 0],
  ['fetches_per_day', 2, fetch, 2],
  ['spend_per_day', 0.3, search, 3],
  ['spend_per_day', 0.25, fetch, 2],
])('%s: %d is exact, and starts again at midnight', async (setting, cap, use, admitted) => {
  const { team } = setUp({ [setting]: cap })
  for (const retryAfterSeconds of [12 * 3600, 24 * 3600]) {
    const work = vi.fn(works)
    const results = await Promise.allSettled(Array.from({ length: 10 }, () => team.charge(use, work)))
    expect(work).toHaveBeenCalledTimes(admitted)
    const message = expect.stringContaining(`${setting}: ${cap}`)
    expect(results.at(-1).reason).toMatchObject({ code: 'budget_exceeded', retryAfterSeconds, message })
    vi.advanceTimersByTime(retryAfterSeconds * 1000)
  }
})

test('a day of 25 hours ends at its own midnight', async () => {
  const { team } = setUp({ searches_per_day: 0 }, { at: '2027-11-07T04:00:00Z', timeZone: 'America/New_York' })
  await expect(team.charge(search, works)).rejects.toMatchObject({ retryAfterSeconds: 25 * 3600 })
})

test.each([{}, { searches_per_day: 1 }])('with %j, failed work is not charged, even past midnight', async (limits) => {
  const { access, team, onUse } = setUp(limits)
  await expect(team.charge(search, fails)).rejects.toThrow('engine down')
  await expect(team.charge(search, () => vi.advanceTimersByTimeAsync(13 * 3600_000).then(fails))).rejects.toThrow(
    'down',
  )
  expect(await team.charge(search, works)).toBe('done')
  expect(await access.usage({ days: 2 })).toMatchObject([{ day: '2027-01-02', searches: 1, spend: 0.1 }])
  expect(onUse.mock.calls).toEqual([['team', search]])
})

test('a rate limit holds across the start of a minute, and its Retry-After is long enough', async () => {
  const { team } = setUp({ requests_per_minute: 2 }, { at: '2027-01-01T03:00:59Z' })
  await Promise.all([team.admit(), team.admit()])
  vi.advanceTimersByTime(2000)
  await expect(team.admit()).rejects.toMatchObject({ code: 'rate_limited', retryAfterSeconds: 49 })
  vi.advanceTimersByTime(48_000)
  await expect(team.admit()).rejects.toMatchObject({ retryAfterSeconds: 1 })
  vi.advanceTimersByTime(1000)
  await team.admit()
})

test('a client that keeps to its rate is never refused', async () => {
  const { access, team } = setUp({ requests_per_minute: 20 })
  for (let sent = 0; sent < 100; sent++) {
    await team.admit()
    vi.advanceTimersByTime(3000)
  }
  expect(await access.usage({ days: 1 })).toMatchObject([{ requests: 100 }])
})

test('usage is by key, day and engine', async () => {
  const { access, team, other } = setUp({ spend_per_day: 5 })
  other.admit()
  vi.advanceTimersByTime(24 * 3600_000)
  team.admit()
  team.recordTokens(100, 20)
  team.recordTokens(Number.NaN, 1e30)
  for (const use of [search, search, fetch, { ...search, engine: 'mcp:wiki', price: 0 }]) await team.charge(use, works)
  const engines = { brave: { searches: 2, spend: 0.2 }, 'mcp:wiki': { searches: 1, spend: 0 } }
  const counts = {
    requests: 1,
    searches: 3,
    documentSearches: 0,
    fetches: 1,
    spend: 0.3,
    inputTokens: 100,
    outputTokens: 20,
  }
  const row = { key: 'team', day: '2027-01-02', ...counts, engines }
  expect(await access.usage({ days: 1 })).toEqual([row])
  expect(await access.usage({ key: 'team', days: 2 })).toEqual([row])
  vi.advanceTimersByTime((USAGE_DAYS - 2) * 24 * 3600_000)
  expect(await access.usage({ days: USAGE_DAYS })).toMatchObject([row, { key: 'team:한', day: '2027-01-01' }])
  await expect(access.usage({ days: USAGE_DAYS + 1 })).rejects.toMatchObject({ code: 'invalid_request' })
})

test('a key with no limits touches the store once a second, and on closing', async () => {
  const { access, team, adds } = setUp()
  expect(team.admit()).toBeUndefined()
  await team.charge(search, works)
  expect(adds).not.toHaveBeenCalled()
  await vi.advanceTimersByTimeAsync(5 * FLUSH_EVERY_MS)
  expect(adds).toHaveBeenCalledTimes(1)
  team.recordTokens(1, 1)
  await access.close()
  expect(adds).toHaveBeenCalledTimes(2)
})

test('with the store down only keys with limits are refused, and no count or refund is lost', async () => {
  const { access, team, other, adds, goDown } = setUp({ searches_per_day: 5, requests_per_minute: 5 })
  await expect(team.charge(search, () => goDown() && fails())).rejects.toThrow('engine down')
  await expect(team.admit()).rejects.toMatchObject({ code: 'store_unavailable' })
  await expect(team.charge(search, works)).rejects.toMatchObject({ code: 'store_unavailable', status: 503 })
  expect(await other.charge(search, works)).toBe('done')
  await vi.advanceTimersByTimeAsync(3 * FLUSH_EVERY_MS)
  adds.mockRestore()
  expect(await access.usage({ days: 1 })).toMatchObject([{ key: 'team:한', searches: 1 }])
})

test.each([{}, { searches_per_day: 1 }])('with %j, work that its caller aborts is charged', async (limits) => {
  const { access, team } = setUp(limits)
  await expect(team.charge(search, async () => AbortSignal.abort().throwIfAborted())).rejects.toThrow('aborted')
  expect(await access.usage({ days: 1 })).toMatchObject([{ searches: 1, spend: 0.1 }])
})
