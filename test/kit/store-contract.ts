import fc from 'fast-check'
import { expect, test, vi } from 'vitest'

const change = (key, amount, cap, ttlSeconds = 600) => ({ key, amount, cap, ttlSeconds })

/** Waits for something that a store does in its own time. */
export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 })

/** What every store does. `open(options)` gives an empty store that lasts for one test. */
export function storeContract(open) {
  test('a turn is swapped or deleted only if it still has the expected value', async () => {
    const { turns } = await open()
    expect(await turns.set('a', '하나', 600, { expected: null })).toBe('done')
    const racing = ['2', '3'].map((value) => turns.set('a', value, 600, { expected: '하나' }))
    expect(await Promise.all(racing)).toEqual(['done', 'conflict'])
    expect(await turns.set('a', 'x', 600, { expected: null })).toBe('conflict')
    expect([await turns.delete('a', { expected: '3' }), await turns.get('a')]).toEqual(['conflict', '2'])
    expect([await turns.delete('a', { expected: '2' }), await turns.get('a')]).toEqual(['done', undefined])
  })

  test("an owner's turns stay within its quota, and a replaced or deleted one frees its room", async () => {
    const { turns } = await open()
    const quota = { owner: '팀', maxBytes: 1_000_000 }
    const value = 'x'.repeat(100_000)
    const outcomes = await Promise.all(Array.from({ length: 20 }, (_, at) => turns.set(`${at}`, value, 600, { quota })))
    expect(outcomes.indexOf('over_quota')).toBeGreaterThan(3)
    expect(outcomes.lastIndexOf('done')).toBeLessThan(10)
    expect(await turns.get('19')).toBeUndefined()
    expect(await turns.set('theirs', value, 600, { quota: { ...quota, owner: 'other' } })).toBe('done')
    expect(await turns.set('0', value, 600, { quota })).toBe('done')
    await turns.delete('0', { quota })
    expect(await turns.set('1', value + value, 600, { quota, expected: 'stale' })).toBe('conflict')
    expect(await turns.set('a', value, 600, { quota })).toBe('done')
    expect(await turns.set('b', value, 600, { quota })).toBe('over_quota')
  })

  test.each(['cache', 'turns'])('%s gives back what was set, until it is replaced or deleted', async (name) => {
    const values = (await open())[name]
    const long = JSON.stringify('서울 날씨 😀\0\'"'.repeat(20_000))
    await values.set('a', long, 600)
    await values.set("키'*", '', 600)
    expect(await values.getMany(["키'*", 'absent', 'a'])).toEqual(['', undefined, long])
    expect(await values.getMany([])).toEqual([])
    await values.set('a', '007', 600)
    expect(await values.get('a')).toBe('007')
    await values.delete('a')
    await values.delete('absent')
    expect(await values.get('a')).toBeUndefined()
  })

  test('cache, turns and counters do not share keys', async () => {
    const store = await open()
    await store.cache.set('a', 'cached', 600)
    await store.turns.set('a', 'kept', 600)
    await store.check()
    expect([await store.cache.get('a'), await store.turns.get('a')]).toEqual(['cached', 'kept'])
    expect(await store.counters.list('')).toEqual(new Map())
  })

  test('entries expire, and a counter does so from its first change', async () => {
    const { cache, turns, counters } = await open()
    await Promise.all([cache.set('a', 'x', 0.05), turns.set('a', 'x', 0.05)])
    await counters.add([change('a', 4, 5, 0.05), change('a', 1, 5), change('b', 1)])
    await eventually(async () => {
      expect([await cache.get('a'), await turns.get('a')]).toEqual([undefined, undefined])
      expect(await counters.list('')).toEqual(new Map([['b', 1]]))
    })
    expect(await counters.add([change('a', 2, 5)])).toBeUndefined()
    expect(await counters.list('a')).toEqual(new Map([['a', 2]]))
  })

  test('the cache keeps to its size, and turns stay', async () => {
    const { cache, turns } = await open({ cacheBytes: 50_000 })
    await turns.set('turn', 'kept', 600)
    const keys = Array.from({ length: 40 }, (_, index) => `page${index}`)
    for (const [index, key] of keys.entries()) await cache.set(key, 'x'.repeat(5000), 600 + index)
    await cache.set('huge', 'x'.repeat(60_000), 600)
    await eventually(async () => {
      const kept = await cache.getMany([...keys, 'huge'])
      expect(kept.join('').length).toBeLessThanOrEqual(50_000)
      expect(kept.slice(-4, -1)).not.toContain(undefined)
    })
    expect(await turns.get('turn')).toBe('kept')
  })

  test('a cap of 100 admits exactly 100 of 1,000 changes at once', async () => {
    const { counters } = await open()
    const tries = Array.from({ length: 1000 }, () => counters.add([change('spend', 7), change('count', 1, 100)]))
    expect((await Promise.all(tries)).filter((refused) => !refused)).toHaveLength(100)
    expect(Object.fromEntries(await counters.list(''))).toEqual({ count: 100, spend: 700 })
  })

  test('a prefix is plain text, and large counts stay exact', async () => {
    const { counters } = await open()
    await counters.add(['a%:1', 'a*:😀', 'a*:한', 'ab:1', 'A*:1'].map((key) => change(key, 2 ** 50 + 1)))
    await counters.add([change('a*:한', 2)])
    expect(Object.fromEntries(await counters.list('a*'))).toEqual({ 'a*:😀': 2 ** 50 + 1, 'a*:한': 2 ** 50 + 3 })
    expect([...(await counters.list('a%')).keys()]).toEqual(['a%:1'])
  })

  test('any changes are made all or none, and the first over its cap is named', async () => {
    const { counters } = await open()
    const anyChange = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: -3, max: 5 }), fc.option(fc.nat(8)))
    let run = 0
    const property = fc.asyncProperty(fc.array(fc.array(anyChange, { maxLength: 4 })), async (batches) => {
      const prefix = `${run++}:`
      let expected = {}
      for (const batch of batches) {
        const changes = batch.map(([key, amount, cap]) => change(prefix + key, amount, cap ?? undefined))
        const next = { ...expected }
        const refused = changes.find(({ key, amount, cap = Infinity }) => {
          next[key] = (next[key] ?? 0) + amount
          return next[key] > cap
        })
        expect(await counters.add(changes)).toBe(refused)
        if (!refused) expected = next
      }
      expect(Object.fromEntries(await counters.list(prefix))).toEqual(expected)
    })
    await fc.assert(property, { seed: 7, numRuns: 50 })
  })
}
