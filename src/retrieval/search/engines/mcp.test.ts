import { randomUUID } from 'node:crypto'
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { expect, onTestFinished, test, vi } from 'vitest'
import * as z from 'zod'
import { startSearcher } from '../../../../test/kit/searcher.ts'
import { sendJson, serve } from '../../../../test/kit/serve.ts'
import { shortenTimeout } from '../../../../test/kit/shorten-timeout.ts'
import { createHttpClient } from '../../../runtime/http-client.ts'
import { createEngine } from '../create-engine.ts'
import { MAX_REPLY_BYTES } from '../endpoint.ts'
import { CONNECT_TIMEOUT_MS } from './mcp-connection.ts'
import { toolResults } from './mcp-tool.ts'

const text = (value) => ({ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) })
const page = { title: 'Title', url: 'https://a.test/', snippet: 'Text' }
const found = async () => ({ content: [text({ results: [page] })] })

function mcpServer(search, names = ['fetch', 'find_search']) {
  const server = new McpServer({ name: 'stand-in', version: '1' })
  const inputSchema = z.strictObject({
    q: z.string(),
    limit: z.int().max(3).optional(),
    lang: z.enum(['en']).optional(),
    time_range: z.string().optional(),
    index: z.string().optional(),
  })
  for (const name of names) server.registerTool(name, { inputSchema }, search)
  return server
}

async function overHttp(search, names) {
  const handle = toNodeHandler(createMcpHandler(() => mcpServer(search, names)))
  const server = await serve((request, response) => handle(response.req, response, request.json))
  return Object.assign(server, { settings: { type: 'mcp', base_url: `${server.url}/mcp` } })
}

test("by URL, it finds the search tool and fills in what the tool's schema takes", async () => {
  const tool = vi.fn(found)
  const server = await overHttp(tool)
  const { search } = startSearcher([{ ...server.settings, api_key: 'the-key', params: { index: 'web' } }])
  expect((await search('서울 010-1234-5678', { recency: 'week' })).results).toEqual([page])
  expect(tool.mock.calls[0][0]).toEqual({ q: '서울 [phone]', limit: 3, time_range: 'week', index: 'web' })
  const before = server.requests.length
  await search('again')
  expect(server.requests.slice(before)).toMatchObject([{ headers: { authorization: 'Bearer the-key' } }])
})

test('it does not guess between tools', async () => {
  const { settings } = await overHttp(found, ['search_code', 'search_issues'])
  expect((await startSearcher([settings]).failure('a')).message).toContain(
    'Set "tool" to one of: search_code, search_issues',
  )
  expect((await startSearcher([{ ...settings, tool: 'search_issues' }]).search('a')).results).toEqual([page])
})

test("a tool's error is a failure, without the query or the key", async () => {
  const { settings } = await overHttp(({ q }) => ({ isError: true, content: [text(`no index for ${q} with the-key`)] }))
  const { message } = await startSearcher([{ ...settings, api_key: 'the-key' }]).failure('private words')
  expect(message).toContain('mcp sent an error: no index for … with …')
})

test.each([
  [401, 'Check api_key'],
  [429, 'rate limited'],
  [302, 'redirect'],
  [500, '(500)'],
])('a %i names its cause', async (status, cause) => {
  const { url } = await serve((_, response) => sendJson(response, {}, status, { 'retry-after': '60' }))
  expect((await startSearcher([{ type: 'mcp', base_url: url }]).failure('a')).message).toContain(cause)
})

test('a server with sessions that restarts is reached again', async () => {
  let transport
  const restart = () => {
    transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID })
    return mcpServer(found).connect(transport)
  }
  const { url } = await serve((request, response) => transport.handleRequest(response.req, response, request.json))
  const { search } = startSearcher([{ type: 'mcp', base_url: url }])
  for (const query of ['a', 'b']) {
    await restart()
    expect((await search(query)).results).toEqual([page])
  }
})

const PROGRAM = `
  import { McpServer } from '@modelcontextprotocol/server'
  import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'
  import * as z from 'zod'
  const server = new McpServer({ name: 'stand-in', version: '1' })
  server.registerTool('lookup', { inputSchema: z.object({ words: z.string() }) }, ({ words }) => {
    if (words === 'crash') process.exit(1)
    const resource = { uri: 'wiki://' + process.env.SPACE + '/' + process.pid, text: words }
    return { content: [{ type: 'resource', resource }] }
  })
  await server.connect(new StdioServerTransport())
`

test('by command, a bare engine keeps query and addresses, outlives a crash and ends its program', async () => {
  const http = createHttpClient({})
  const settings = {
    type: 'mcp',
    command: process.execPath,
    args: ['--input-type=module', '-e', PROGRAM],
    env: { SPACE: 'hr' },
  }
  const engine = createEngine(settings, http)
  onTestFinished(() => engine.close())
  const search = (query) => engine.search(query, { count: 5, signal: new AbortController().signal })
  await expect(search('crash')).rejects.toMatchObject({ code: 'search_failed' })
  const [{ url, snippet }] = await search('kim@corp.co.kr')
  expect([url, snippet]).toEqual([expect.stringMatching(/^wiki:\/\/hr\/\d+$/), 'kim@corp.co.kr'])
  await engine.close()
  await vi.waitFor(() => expect(() => process.kill(Number(url.split('/').at(-1)), 0)).toThrow('ESRCH'), 20_000)
})

test('a handshake that does not end is given up, and its socket closed', async () => {
  const silent = await serve(() => {})
  const { failure } = startSearcher([{ type: 'mcp', base_url: silent.url }], { timeoutSeconds: 600 })
  shortenTimeout(CONNECT_TIMEOUT_MS)
  expect((await failure('a')).message).toMatch(/handshake in time|timed out/)
  await vi.waitUntil(() => silent.abandoned === silent.requests.length, 10_000)
})

test('a reply past the size limit is a failure, by URL', async () => {
  const { settings } = await overHttp(async () => ({ content: [text('a'.repeat(MAX_REPLY_BYTES))] }))
  expect((await startSearcher([settings]).failure('a')).message).toContain(`larger than ${MAX_REPLY_BYTES} bytes`)
})

test('a command that does not exist is named', async () => {
  const { message } = await startSearcher([{ type: 'mcp', command: 'no-such-mcp-server' }]).failure('words')
  expect(message).toMatch(/no-such-mcp-server ENOENT/)
})

test.each([
  { content: [], structuredContent: { result: [{ name: 'Title', link: page.url, description: 'Text' }] } },
  { content: [text([page])] },
  { content: [text(page)] },
  { content: [text({ data: { web: [page] } })] },
  { content: [{ type: 'resource_link', uri: page.url, name: 'Title', description: 'Text' }] },
  { content: [text('Found:\n\nTitle: Title\r\nDescription: Text\r\nURL: https://a.test/')] },
  { content: [text('1. **[Title](https://a.test/)** - Text')] },
])('results are read from %j', (result) => {
  expect(toolResults(result)).toEqual([page])
})

test.each(['No results found.', 'No results for "rate limit".', '[]', '{"results":[]}'])('%s is no hits', (words) => {
  expect(toolResults({ content: [text(words)] })).toEqual([])
})

test.each([
  'No results: quota exceeded',
  'Limit reached. [Sign up](https://pay.test/) for more.',
  '{"error":"quota","results":[]}',
])('%s is a failure', (words) => {
  expect(() => toolResults({ content: [text(words)] })).toThrow('no search results in it')
})
