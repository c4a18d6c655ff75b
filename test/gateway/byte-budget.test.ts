import { once } from 'node:events'
import { request } from 'node:http'
import { describe, expect, test, vi } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'
import { answers, deferred } from '../kit/scripts.ts'

const MB = 2 ** 20
const chat = (content, more = {}) => ({ model: 'm', messages: [{ role: 'user', content }], ...more })

describe('while open requests hold most of the byte budget', () => {
  async function startBusy() {
    const held = deferred()
    const model = async ({ text }) => {
      if (text.startsWith('hold')) await held.opened
      return answers('Yes.')()
    }
    const gateway = await startGateway({ model, config: { server: { max_concurrent_mb: 8 } } })
    const stored = await gateway.openai.responses.create({ model: 'm', input: 'a'.repeat(4 * MB) })
    const first = gateway.send('/v1/chat/completions', chat('hold'.padEnd(5 * MB)))
    await vi.waitUntil(() => gateway.model.seen.length === 2, 20_000)
    const release = () => {
      held.open()
      return first
    }
    return { ...gateway, stored, release }
  }

  test('a large one gets a 503 on every route, a small one is served, and the room comes back', async () => {
    const { send, release } = await startBusy()
    const large = chat('a'.repeat(4 * MB))
    for (const path of ['/v1/chat/completions', '/v1/messages', '/v1/responses', '/v1/search', '/mcp']) {
      const { status, headers } = await send(path, large)
      expect([path, status, headers.get('retry-after')]).toEqual([path, 503, '1'])
    }
    expect((await send('/v1/chat/completions', chat('Hi'))).status).toBe(200)
    expect((await release()).status).toBe(200)
    expect((await send('/v1/chat/completions', large)).status).toBe(200)
    expect((await send('/v1/chat/completions', chat('a'.repeat(9 * MB)))).status).toBe(200)
  })

  test('so does one that is chunked, has wide characters or many values, or loads stored history', async () => {
    const { url, send, stored, release } = await startBusy()
    const chunked = request(`${url}/v1/messages`, { method: 'POST', headers: { authorization: `Bearer ${KEY}` } })
    chunked.setHeader('content-type', 'application/json').write(JSON.stringify(chat('a'.repeat(4 * MB))))
    const [reply] = await once(chunked.end(), 'response')
    const others = await Promise.all([
      send('/v1/chat/completions', chat('한'.padEnd(2 * MB))),
      send('/v1/chat/completions', chat('Hi', { extra: Array(200_000).fill(0) })),
      send('/v1/responses', { model: 'm', input: 'And?', previous_response_id: stored.id }),
    ])
    await release()
    expect([reply.resume().statusCode, ...others.map(({ status }) => status)]).toEqual([503, 503, 503, 503])
  })
})
