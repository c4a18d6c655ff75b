import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { describe, expect, onTestFinished, test } from 'vitest'
import { CLI, startCli } from '../../../test/kit/cli.ts'
import { startDocuments } from '../../../test/kit/documents.ts'
import { KEY, startGateway } from '../../../test/kit/gateway.ts'
import { configFile, standIns } from '../../../test/kit/library.ts'
import { deferred } from '../../../test/kit/scripts.ts'
import { article, site, TIDES } from '../../../test/kit/web.ts'
import { DEFAULT_TOOL_CONTENT_LENGTH } from '../../tools/fetch-url.ts'

const PLANS = { 'plans.md': '# Plans\n\nThe codename of the project is BLUEFIN-7731.' }

async function connect(transport, mode = 'auto') {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } })
  await client.connect(transport)
  onTestFinished(() => client.close())
  return {
    client,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, input, options = undefined) {
      const { content, isError = false, structuredContent } = await client.callTool({ name, arguments: input }, options)
      expect(structuredContent).toBeUndefined()
      return { text: content[0].text, isError }
    },
  }
}

const overHttp = (url, key = KEY, headers = {}) =>
  new StreamableHTTPClientTransport(new URL(`${url}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${key}`, ...headers } },
  })

const WAYS = {
  async stdio({ dataDir, ...options }) {
    const { config, engine } = await standIns(options)
    const args = [CLI, 'mcp', '--config', configFile(config)]
    const env = { DOORNOTE_DATA_DIR: dataDir }
    return { engine, transport: new StdioClientTransport({ command: process.execPath, args, env }) }
  },
  async http(options) {
    const { url, engine } = await startGateway(options)
    return { engine, transport: overHttp(url) }
  },
}

describe.each([
  ['stdio', 'auto'],
  ['stdio', 'legacy'],
  ['http', 'auto'],
  ['http', 'legacy'],
])('over %s, negotiating %s', (way, mode) => {
  test('it searches, reads, names failures, and keeps private text in', async () => {
    const long = Array.from({ length: 900 }, (_, at) => `Day ${at} has a high tide in the early morning.`)
    const pages = await site({ '/a': article('Tides', ...long) })
    const documents = startDocuments(PLANS)
    const { engine, transport } = await WAYS[way]({ site: pages, dataDir: documents.dataDir })
    const { client, call, names } = await connect(transport, mode)
    expect(client.getNegotiatedProtocolVersion() >= '2026').toBe(mode === 'auto')
    expect((await client.listTools()).tools).toMatchObject([
      { name: 'web_search', inputSchema: { required: ['query'] }, annotations: { readOnlyHint: true } },
      { name: 'fetch_url', inputSchema: { required: ['url'] } },
    ])

    const found = await call('web_search', { query: 'tides', top_n: 1 })
    expect(found.text).toContain(TIDES[0].url)
    expect(found.text).not.toContain(TIDES[1].url)
    expect((await call('fetch_url', { url: `${pages.url}/a` })).text).toContain(
      `start_index ${DEFAULT_TOOL_CONTENT_LENGTH}`,
    )
    expect((await call('fetch_url', { url: `${pages.url}/a`, max_content_length: 50 })).text).toContain(
      'start_index 50',
    )
    expect(await call('fetch_url', { url: `${pages.url}/gone` })).toEqual({
      isError: true,
      text: expect.stringContaining('404'),
    })
    expect(await call('web_search', {})).toEqual({ isError: true, text: expect.stringContaining('query') })
    expect(await call('web_search', { query: 'x', top_n: -1 })).toEqual({
      isError: true,
      text: expect.stringContaining('top_n'),
    })
    await expect(call('nope', {})).rejects.toMatchObject({ code: -32602 })

    await documents.index('plans.md')
    expect(await names()).toContain('search_documents')
    expect((await call('search_documents', { query: 'codename' })).text).toContain('BLUEFIN-7731')
    expect(await call('web_search', { query: 'bluefin 7731 news' })).toMatchObject({ isError: true })
    expect(engine.queries).toEqual(['tides'])
  })
})

test('a key decides the tools, budget and collections, and has its own history', async () => {
  const documents = startDocuments(PLANS)
  await documents.index('plans.md')
  const keys = {
    staff: { key: 'staff', collections: ['hr'] },
    guest: { key: 'guest', tools: ['web_search', 'search_documents'], searches_per_day: 1 },
  }
  const { url } = await startGateway({ config: { keys }, dataDir: documents.dataDir })
  const [staff, guest] = [await connect(overHttp(url, 'staff')), await connect(overHttp(url, 'guest'))]
  expect(await guest.names()).toEqual(['web_search'])
  await expect(guest.call('search_documents', { query: 'codename' })).rejects.toMatchObject({ code: -32602 })
  await expect(connect(overHttp(url, 'guest', { 'x-doornote-collections': 'hr' }), 'legacy')).rejects.toThrow(
    'may not read',
  )
  expect((await staff.call('search_documents', { query: 'codename' })).text).toContain('BLUEFIN')
  expect((await guest.call('web_search', { query: 'BLUEFIN-7731' })).isError).toBe(false)
  expect((await guest.call('web_search', { query: 'more' })).isError).toBe(true)
})

test('a wrong key, a foreign page and a broken body are refused', async () => {
  const { send } = await startGateway()
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' }
  const accept = { accept: 'application/json, text/event-stream' }
  const replies = await Promise.all([
    send('/mcp', ping, accept),
    send('/mcp', ping, { ...accept, authorization: 'Bearer wrong' }),
    send('/mcp', ping, { ...accept, origin: 'https://elsewhere.test' }),
    send('/mcp', '{', accept),
    send('/mcp', '', accept),
    send('/mcp', undefined, accept),
  ])
  expect(replies.map(({ status }) => status)).toEqual([200, 401, 403, 400, 400, 405])
})

test.each(['stdio', 'http'])('over %s, a cancelled search runs to its end', async (way) => {
  const [asked, cancelled] = [deferred(), deferred()]
  async function results() {
    asked.open()
    await cancelled.opened
    return TIDES
  }
  const { engine, transport } = await WAYS[way]({ results, dataDir: startDocuments().dataDir })
  const controller = new AbortController()
  const client = await connect(transport)
  const calling = client.call('web_search', { query: 'tides' }, { signal: controller.signal })
  await asked.opened
  controller.abort()
  await expect(calling).rejects.toThrow()
  // The reply to this shows that the server has seen the cancellation.
  await client.names()
  cancelled.open()
  expect(JSON.stringify(await client.call('web_search', { query: 'tides' }))).toContain('06:42')
  expect(engine.abandoned).toBe(0)
})

test('the oldest revision is served, calls that were piped in are answered, and the end of stdin ends it', async () => {
  const { config } = await standIns()
  const { child, ended } = startCli(['mcp', '--config', configFile(config)])
  const params = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'old', version: '1' } }
  const messages = [
    { id: 1, method: 'initialize', params },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'web_search', arguments: { query: 'tides' } } },
  ]
  child.stdin.end(messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''))
  const { code, stdout } = await ended
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).result),
  ).toMatchObject([{ protocolVersion: '2024-11-05' }, { content: [{ text: expect.stringContaining('06:42') }] }])
  expect(code).toBe(0)
})
