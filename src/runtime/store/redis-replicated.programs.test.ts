import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { freePort } from '../../../test/kit/free-port.ts'
import { startCluster, startSentinels, until } from '../../../test/kit/redis-replicated.ts'
import { createAccess } from '../access/access.ts'
import { openStore } from './open-store.ts'

const CAP = 400
const search = { kind: 'search', engine: 'brave', price: 0 }

async function open(url) {
  const store = await openStore(url)
  onTestFinished(() => store.close())
  return store
}

/** Two nodes search until the cap refuses them. `fail` runs once a quarter of it is used. */
async function searchThrough(url, fail) {
  const stores = await Promise.all([open(url), open(url)])
  let [searches, failing] = [0, undefined]
  async function keepSearching(store) {
    const team = createAccess({ keys: { team: { key: 'k', searches_per_day: CAP } }, domains: {}, store }).identify('k')
    for (;;) {
      const error = await team.charge(search, async () => void searches++).catch((thrown) => thrown)
      if (error?.code === 'budget_exceeded') return
      if (error) expect(error.code).toBe('store_unavailable')
      if (searches >= CAP / 4) failing ??= fail()
      await sleep(50)
    }
  }
  await Promise.all(stores.flatMap((store) => Array.from({ length: 4 }, () => keepSearching(store))))
  await failing
  // What was undone after the first refusal is free again.
  await Promise.all(stores.map((store) => until(() => store.check())))
  await keepSearching(stores[0])
  return searches
}

describe.each([
  ['Sentinel', startSentinels],
  ['Cluster', startCluster],
])('%s', { timeout: 120_000 }, (_, start) => {
  test('turns and the cache are shared, and no cap is passed when the primary dies ahead of its replicas', async () => {
    const { url, primary, replicas } = await start()
    const [one, other] = await Promise.all([open(url), open(url)])
    const keys = [...'abcdefgh']
    const quota = { owner: 'team', maxBytes: 1e6 }
    for (const key of keys) {
      expect(await one.turns.set(key, key, 600, { quota, expected: null })).toBe('done')
      await one.cache.set(key, key, 600)
    }
    expect([await other.turns.getMany(keys), await other.cache.getMany(keys)]).toEqual([keys, keys])

    const searches = await searchThrough(url, async () => {
      // The replicas can no longer log in, so the primary goes on alone.
      for (const { client } of replicas) await client.config('SET', 'masteruser', 'nobody', 'masterauth', 'wrong')
      await primary.client.call('client', 'kill', 'type', 'replica')
      await sleep(300)
      await primary.stop()
      for (const { client } of replicas) await client.config('SET', 'masteruser', '', 'masterauth', '')
    })
    expect(searches).toBe(CAP)
    await until(async () => expect(await other.turns.getMany(keys)).toEqual(keys))
  })

  test('no cap is passed in a planned failover', async () => {
    const { url, primary, switchOver } = await start()
    expect(await searchThrough(url, switchOver)).toBe(CAP)
    await until(async () => expect((await primary.client.role())[0]).toBe('slave'))
  })
})

test('a cluster takes a password, and a wrong one is refused at the start', { timeout: 60_000 }, async () => {
  const { url } = await startCluster({ password: 'right' })
  await (await open(url)).check()
  await expect(open(url.replace('right', 'wrong'))).rejects.toMatchObject({ code: 'invalid_config' })
})

test.each(['redis+cluster://HOST', 'redis+sentinel://HOST/main'])('a node starts with %s down', async (url) => {
  const store = await open(url.replace('HOST', `127.0.0.1:${await freePort()}`))
  await expect(store.check()).rejects.toMatchObject({ code: 'store_unavailable' })
})
