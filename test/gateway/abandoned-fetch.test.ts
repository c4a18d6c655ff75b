import { describe, expect, test, vi } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'
import { deferred } from '../kit/scripts.ts'
import { eventually } from '../kit/store-contract.ts'
import { site } from '../kit/web.ts'

describe('a fetch whose client has left', () => {
  async function leave(status) {
    const [asked, answer] = [deferred(), deferred()]
    const web = await site({
      '/tides': async (response) => {
        asked.open()
        await answer.opened
        response.writeHead(status, { 'content-type': 'text/plain' }).end('High tide is at 06:42.')
      },
    })
    const config = { keys: { tests: { key: KEY, fetches_per_day: 1 } }, cache: { page_ttl: 300 } }
    const gateway = await startGateway({ site: web, config })
    const page = { url: `${web.url}/tides` }
    const leaving = new AbortController()
    const options = { method: 'POST', headers: { authorization: `Bearer ${KEY}` }, signal: leaving.signal }
    const asking = fetch(`${gateway.url}/v1/fetch`, { ...options, body: JSON.stringify(page) }).catch(() => {})
    await asked.opened
    leaving.abort()
    await asking
    await vi.waitUntil(() => gateway.logs.length === 1, 20_000)
    answer.open()
    const charged = async () => (await gateway.send('/v1/usage')).json.data[0].fetches
    return { web, charged, again: () => gateway.send('/v1/fetch', page) }
  }

  test('is refunded if the site fails', async () => {
    const { charged } = await leave(404)
    await eventually(async () => expect(await charged()).toBe(0))
  })

  test('is charged and cached if the site answers', async () => {
    const { web, charged, again } = await leave(200)
    expect((await again()).json.content).toContain('06:42')
    expect([await charged(), web.abandoned]).toEqual([1, 0])
  })
})
