import { request as httpRequest } from 'node:http'
import { describe, expect, test, vi } from 'vitest'
import { loadConfig } from '../../src/config/load-config.ts'
import { MAX_BODY_BYTES } from '../../src/entry/server/read-body.ts'
import { startServer } from '../../src/entry/server/start-server.ts'
import { chatModel } from '../kit/chat-model.ts'
import { clientsOf, KEY, runGateway, startGateway } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, deferred } from '../kit/scripts.ts'
import { article, site } from '../kit/web.ts'

const plain = { model: 'm', messages: [{ role: 'user', content: 'Hi' }] }
const online = { ...plain, web_search_options: {} }
const CHAT = '/v1/chat/completions'

const statusOf = (url, options) =>
  new Promise((resolve, reject) =>
    httpRequest(url, options, (reply) => resolve(reply.resume().statusCode))
      .on('error', reject)
      .end(),
  )

describe('a malformed request', () => {
  test.each([
    [{ messages: plain.messages }, 'model'],
    [{ model: 'm', messages: [] }, 'messages'],
    [{ model: 'm', messages: [{ role: 'robot', content: 'x' }] }, 'messages[0].role'],
    [{ model: 'm', messages: [{ role: 'tool', content: 'x' }] }, 'messages[0].tool_call_id'],
    [{ ...online, messages: [{ role: 'user', content: [{ type: 'text' }] }] }, 'messages[0].content[0].text'],
    [{ ...plain, temperature: 'hot' }, 'temperature'],
    [{ ...plain, web_search_options: { search_context_size: 'huge' } }, 'web_search_options.search_context_size'],
    [
      { ...plain, web_search_options: { user_location: { approximate: { timezone: 'Mars/Base' } } } },
      'web_search_options.user_location.approximate.timezone',
    ],
    [{ ...online, n: 2 }, 'n'],
    [{ ...online, tool_choice: { type: 'function', function: { name: 'absent' } } }, 'tool_choice'],
    [{ ...online, doornote: { tools: ['erase'] } }, 'doornote.tools[0]'],
  ])('names its field (%#)', async (body, param) => {
    const { send, model } = await startGateway()
    expect(await send(CHAT, body)).toMatchObject({
      status: 400,
      json: { error: { type: 'invalid_request_error', param, message: expect.stringContaining(param) } },
    })
    expect(model.requests).toEqual([])
  })

  test.each([
    ['{"model":', 400, /not JSON/],
    ['[]', 400, /JSON object/],
    [Buffer.from('{"model":"\xc7\xd1"}', 'latin1'), 400, /not UTF-8/],
    [
      JSON.stringify(online).replace('{', `{"deep":${'['.repeat(50_000)}${']'.repeat(50_000)},`),
      400,
      /nested too deeply/,
    ],
    [JSON.stringify({ ...plain, model: 'other' }), 404, /"other" is not in the config/],
  ])('names its cause (%#)', async (body, status, cause) => {
    const { send } = await startGateway()
    expect(await send(CHAT, body)).toMatchObject({ status, json: { error: { message: expect.stringMatching(cause) } } })
  })

  test('that is too large is refused before it is read', async () => {
    const { url } = await startGateway()
    const headers = {
      authorization: `Bearer ${KEY}`,
      'content-type': 'application/json',
      'content-length': MAX_BODY_BYTES + 1,
    }
    expect(await statusOf(url + CHAT, { method: 'POST', headers })).toBe(413)
  })
})

test('a key is needed in any of the usual headers, but not for health', async () => {
  const { url, send } = await startGateway()
  expect((await send('/v1/models', undefined, { authorization: 'Bearer wrong' })).json.error.code).toBe(
    'invalid_api_key',
  )
  for (const name of ['x-api-key', 'x-litellm-api-key', 'api-key']) {
    expect((await send('/models', undefined, { authorization: 'Bearer other', [name]: KEY })).status).toBe(200)
  }
  for (const path of ['/metrics', '/v1/usage', '/v1/status']) expect(await statusOf(url + path)).toBe(401)
  for (const path of ['/health', '/health/readiness']) expect(await statusOf(url + path)).toBe(200)
  expect(await (await fetch(`${url}/health/liveliness`)).json()).toBe("I'm alive!")
})

test('a foreign Host or Origin is refused, unless it is listed', async () => {
  const { url } = await runGateway({
    engines: [],
    server: { allowed_hosts: ['gateway.test'], allowed_origins: ['https://app.test'] },
  })
  const cases = [
    { host: 'evil.test' },
    { host: '127.0.0.1.evil.test' },
    { origin: 'https://evil.test' },
    { origin: 'null' },
    { host: 'gateway.test:80' },
    { origin: 'https://app.test' },
    { origin: url },
  ]
  expect(await Promise.all(cases.map((headers) => statusOf(`${url}/v1/models`, { headers })))).toEqual([
    403, 403, 403, 403, 200, 200, 200,
  ])
})

test('any address but loopback needs a key', async () => {
  const env = { DOORNOTE_DATA_DIR: scratch(), DOORNOTE_KEYLESS: 'off' }
  await expect(startServer(await loadConfig(undefined, env), { host: '0.0.0.0', port: 0, env })).rejects.toThrow(
    /needs a key/,
  )
})

test('with no file, provider/name models work from their variables', async () => {
  const model = await chatModel(answers('Hello.'))
  const { openai } = await runGateway(undefined, {
    env: { OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: 'from-env' },
  })
  await openai.chat.completions.create({ ...plain, model: 'openai/org/name' })
  expect(model.seen).toMatchObject([{ body: { model: 'org/name' }, headers: { authorization: 'Bearer from-env' } }])
  await expect(openai.chat.completions.create({ ...plain, model: 'groq/x' })).rejects.toThrow(/GROQ_API_KEY/)
})

test('a wildcard serves the names that it matches, and one missing variable stops no other model', async () => {
  const other = await chatModel(answers('Hello.'))
  const models = {
    'team/*': { ...other.settings, model: 'openai/*' },
    lost: { model: 'openai/x', base_url: `\${UNSET_URL}` },
  }
  const { openai } = await startGateway({ config: { models } })
  await openai.chat.completions.create({ ...plain, model: 'team/big' })
  expect(other.seen[0].body.model).toBe('big')
  await expect(openai.chat.completions.create({ ...plain, model: 'lost' })).rejects.toThrow(/UNSET_URL/)
  expect((await openai.models.list()).data.map(({ id }) => id)).toEqual(['m'])
})

test('a key keeps to its models, tools, rate and cap, and sees only its own usage', async () => {
  const keys = {
    boss: { key: KEY, admin: true },
    narrow: { key: 'narrow-key', models: ['other'], tools: ['fetch_url'] },
    slow: { key: 'slow-key', requests_per_minute: 1 },
    capped: { key: 'capped-key', searches_per_day: 1 },
  }
  const gateway = await startGateway({ config: { keys }, now: () => new Date('2027-01-01T00:00:00Z') })
  const [narrow, slow, capped] = ['narrow', 'slow', 'capped'].map((name) => clientsOf(gateway.url, `${name}-key`))
  const search = ({ send }) => send('/v1/search', { query: 'tides' })
  expect([(await narrow.send(CHAT, plain)).status, (await search(narrow)).status]).toEqual([403, 403])
  expect([(await search(slow)).status, (await search(slow)).status]).toEqual([200, 429])
  expect([(await search(capped)).status, (await search(capped)).json.error.code]).toEqual([200, 'budget_exceeded'])

  expect((await capped.send(CHAT, online)).status).toBe(200)
  expect(gateway.model.seen[1].results[0]).toMatch(/^The call failed/)
  expect((await capped.send(CHAT, { ...online, doornote: { placement: 'provider' } })).status).toBe(403)
  expect((await capped.send('/v1/usage')).json.data.map(({ key }) => key)).toEqual(['capped'])
  expect([(await capped.send('/v1/usage?key=slow')).status, (await capped.send('/metrics')).status]).toEqual([403, 403])
  expect((await gateway.send('/metrics')).text).toContain('doornote_searches_total{key="capped",engine="searxng"} 1')
})

test('overload gets a quick 503, and closing lets the open stream finish', async () => {
  const held = deferred()
  const model = answers(['One ', 'two.'], { pause: (at) => at === 1 && held.opened })
  const gateway = await startGateway({ model, config: { server: { max_concurrent_requests: 1 } } })
  const answering = gateway.openai.chat.completions.stream(plain).finalContent()
  await vi.waitUntil(() => gateway.model.seen.length === 1, 10_000)
  expect((await gateway.send(CHAT, plain)).status).toBe(503)
  const closing = gateway.server.close()
  held.open()
  expect(await answering).toBe('One two.')
  await closing
})

test("/v1/search answers in LiteLLM's format, under the request's domain filter", async () => {
  const { send } = await startGateway()
  expect(
    (await send('/search/searxng', { query: ['tides', '날씨'], search_domain_filter: ['-tides.test'] })).json,
  ).toMatchObject({
    object: 'search',
    results: [
      {
        title: '서울 날씨',
        url: 'https://weather.test/seoul',
        snippet: expect.any(String),
        date: null,
        last_updated: null,
      },
    ],
  })
  expect((await send('/v1/search/other', { query: 'tides' })).status).toBe(404)
  expect((await send('/v1/search', { query: Array(6).fill('x') })).json.error.param).toBe('query')
})

test('/v1/fetch cuts a long page, reads on, picks passages for a query, and names a refusal (B37)', async () => {
  const filler = Array.from(
    { length: 2000 },
    (_, at) => `Section ${at} describes the harbour's ordinary business in a good many plain words, as all do.`,
  )
  const web = await site({ '/long': article('Manual', ...filler, 'The lighthouse keeper is called Ondine.') })
  const { send } = await startGateway({ site: web })
  const url = `${web.url}/long`
  const first = (await send('/v1/fetch', { url, max_content_length: 500 })).json
  expect(first).toMatchObject({
    url,
    title: 'Manual',
    truncated: true,
    next_index: 500,
    notice: expect.stringContaining('start_index 500'),
  })
  const rest = (await send('/v1/fetch', { url, start_index: 500, max_content_length: 1e6 })).json
  expect([rest.truncated, (first.content + rest.content).length]).toEqual([false, first.total_length])
  expect((await send('/v1/fetch', { url, query: 'lighthouse keeper' })).json.content).toContain('Ondine')
  expect(await send('/v1/fetch', { url: 'file:///etc/hosts' })).toMatchObject({
    status: 400,
    json: { error: { code: 'invalid_url' } },
  })
})
