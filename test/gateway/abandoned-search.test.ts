import { describe, expect, test, vi } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'
import { deferred } from '../kit/scripts.ts'
import { eventually } from '../kit/store-contract.ts'

describe('a search whose client has left', () => {
  async function leave(count, results, config) {
    const keys = { tests: { key: KEY, admin: true, searches_per_day: 3 } }
    const gateway = await startGateway({ results, config: { keys, ...config } })
    for (let asked = 1; asked <= count; asked++) {
      const leaving = new AbortController()
      const options = { method: 'POST', headers: { authorization: `Bearer ${KEY}` }, signal: leaving.signal }
      const body = JSON.stringify({ query: `tides ${asked}` })
      const asking = fetch(`${gateway.url}/v1/search`, { ...options, body }).catch(() => {})
      await vi.waitUntil(() => gateway.engine.queries.length === asked, 20_000)
      leaving.abort()
      await asking
      await vi.waitUntil(() => gateway.logs.length === asked, 20_000)
    }
    const charged = async () => (await gateway.send('/v1/usage')).json.data[0].searches
    const state = async () => (await gateway.send('/v1/status')).json.engines[0].state
    return { ...gateway, charged, state }
  }

  test('is refunded, and counts against the engine, if the engine never answers', async () => {
    const { charged, state } = await leave(3, () => new Promise(() => {}), { search: { timeout: 3 } })
    await eventually(async () => expect([await charged(), await state()]).toEqual([0, 'resting']))
  })

  test('is charged and cached if the engine answers', async () => {
    const answer = deferred()
    const results = () => answer.opened.then(() => [{ url: 'https://tides.test/', title: 'Tides', content: '06:42' }])
    const { charged, state, send } = await leave(1, results, { cache: { search_ttl: 300 } })
    answer.open()
    await eventually(async () => expect(await state()).toBe('ok'))
    expect([(await send('/v1/search', { query: 'tides 1' })).json.cached, await charged()]).toEqual([true, 1])
  })
})
