import { once } from 'node:events'
import { Server } from 'node:http'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { text as textOf } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { loadConfig } from '../../src/config/load-config.ts'
import { runChecks } from '../../src/entry/cli/doctor-checks.ts'
import { startDocuments } from '../kit/documents.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, calls, inOrder, refuses, researches } from '../kit/scripts.ts'
import { serve } from '../kit/serve.ts'
import { shortenTimeout } from '../kit/shorten-timeout.ts'
import { site } from '../kit/web.ts'
import { createClient } from '../soak/client.ts'
import { READERS } from '../soak/read-reply.ts'

// The figures are those of docs/limits.md, and are written out so that a change to one shows here.

const CHAT = '/v1/chat/completions'
const plain = { model: 'm', messages: [{ role: 'user', content: 'When is high tide?' }] }
const online = { ...plain, web_search_options: {} }
const listOf = (length, make) => Array.from({ length }, (_, at) => make(at))
const domains = (count) => listOf(count, (at) => `site${at}.test`)
const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth))
const sends =
  (text, status = 200) =>
  () => ({ raw: (response) => response.writeHead(status).end(text) })

describe('a request', () => {
  test.each([
    ['nesting', 512, 'deep', CHAT, (depth) => ({ ...online, deep: nested(depth - 1) })],
    ['nesting at /mcp', 512, 'params', '/mcp', (depth) => ({ jsonrpc: '2.0', params: { a: nested(depth - 2) } })],
    ['values', 1_000_000, 'many', '/v1/fetch', (count) => ({ url: 'file:///a', many: Array(count - 2).fill(0) })],
    ['queries', 5, 'query', '/v1/search', (count) => ({ query: listOf(count, (at) => `tides ${at}`) })],
    ['results', 20, 'max_results', '/v1/search', (count) => ({ query: 'tides', max_results: count })],
    ['domains', 1000, 'search_domain_filter', '/v1/search', (n) => ({ query: 'a', search_domain_filter: domains(n) })],
    ['collections', 100, 'collections', '/v1/search', (count) => ({ query: 'tides', collections: domains(count) })],
    ["a page's query", 2000, 'query', '/v1/fetch', (length) => ({ url: 'file:///notes', query: 'a'.repeat(length) })],
  ])('is refused just past its limit on %s', async (_, limit, field, path, bodyOf) => {
    const { send } = await startGateway()
    const [at, past] = [await send(path, bodyOf(limit)), await send(path, bodyOf(limit + 1))]
    expect(at.json?.error?.param).not.toBe(field)
    expect(past).toMatchObject({ status: 400, json: { error: { param: field } } })
  })

  test("may have 512 characters in a model's name, 16 KB of headers, and ask for 100 items", async () => {
    const { send, model, openai } = await startGateway({ model: answers('Six.') })
    const any = await startGateway({ config: { models: { '*': model.settings } } })
    const named = async (length) => (await any.send(CHAT, { ...plain, model: 'a'.repeat(length) })).status
    expect([await named(512), await named(513)]).toEqual([200, 404])
    const padded = async (length) => (await send(CHAT, plain, { 'x-pad': 'a'.repeat(length) })).status
    expect([await padded(15_000), await padded(17_000)]).toEqual([200, 431])
    const { id } = await openai.responses.create({ model: 'm', input: 'Hi' })
    const listed = async (limit) => (await send(`/v1/responses/${id}/input_items?limit=${limit}`)).status
    expect([await listed(100), await listed(101)]).toEqual([200, 400])
  })

  test('that is never finished gets a 408', async () => {
    const { listen } = Server.prototype
    const spy = vi.spyOn(Server.prototype, 'listen').mockImplementation(function (...args) {
      if (this.requestTimeout === 120_000)
        Object.assign(this, { requestTimeout: 50, headersTimeout: 50, connectionsCheckingInterval: 20 })
      return listen.apply(this, args)
    })
    const { url } = await startGateway().finally(() => spy.mockRestore())
    const socket = connect(new URL(url).port, '127.0.0.1')
    socket.write(`POST ${CHAT} HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: ${KEY}\r\nContent-Length: 9\r\n\r\n{`)
    expect(await textOf(socket)).toMatch(/^HTTP\/1.1 408/)
  })
})

describe('a model', () => {
  test.each([
    ['is over 64 MB', () => ' '.repeat(64 * 2 ** 20 + 1), /larger than 67108864 bytes/],
    ['is nested over 512 deep', () => JSON.stringify({ choices: nested(600) }), /is not JSON/],
  ])('whose reply %s has failed', async (_, textOf, cause) => {
    const { send } = await startGateway({ model: sends(textOf()) })
    expect(await send(CHAT, plain)).toMatchObject({ status: 502, text: expect.stringMatching(cause) })
  })

  test('that refuses is quoted for 2,000 characters, and not at all past 1 MB', async () => {
    const model = inOrder(...[3000, 2 ** 20].map((length) => refuses(400, { error: { message: 'a'.repeat(length) } })))
    const { send } = await startGateway({ model })
    expect((await send(CHAT, plain)).json.error.message).toBe('a'.repeat(2000))
    expect((await send(CHAT, plain)).json.error.message).toBe('openai answered 400.')
  })

  test('that never finishes its TLS handshake is given up', { timeout: 60_000 }, async () => {
    const silent = createServer((socket) => socket.resume().on('error', () => {})).listen(0, '127.0.0.1')
    onTestFinished(() => silent.close())
    await once(silent, 'listening')
    const { send } = await startGateway({ settings: { base_url: `https://127.0.0.1:${silent.address().port}/v1` } })
    expect(await send(CHAT, plain)).toMatchObject({ status: 502, text: expect.stringContaining('CONNECT_TIMEOUT') })
  })

  test('that does not tell its context size in time is asked all the same', async () => {
    const { send, model } = await startGateway({ settings: { model: 'vllm/small' } })
    model.tamper = ({ method }, response) => {
      if (method === 'GET') response.end = () => {}
    }
    expect((await send(CHAT, online)).status).toBe(200)
    expect(model.requests[0].method).toBe('GET')
  })

  test('at OpenAI searches within 100 domains, and a longer list is refused', async () => {
    const setting = { upstream: responsesModel, model: answers('Six.'), settings: { web_search: 'provider' } }
    const { send } = await startGateway(setting)
    const within = (count) =>
      send('/v1/responses', {
        model: 'm',
        input: 'Tides?',
        tools: [{ type: 'web_search', filters: { allowed_domains: domains(count) } }],
      })
    expect((await within(100)).status).toBe(200)
    expect(await within(101)).toMatchObject({ status: 400, text: expect.stringContaining('more than 100 domains') })
  })
})

describe('the tools', () => {
  const callTool = async ({ url }, name, input) => {
    const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }
    return READERS.mcp(await createClient(url).send('/mcp', KEY, body))
  }

  test('give at most 20 results, in the loop and over MCP', async () => {
    const results = domains(30).map((host) => ({ url: `https://${host}/`, title: host, content: `Tides at ${host}.` }))
    const input = { query: 'tides', top_n: 30 }
    const gateway = await startGateway({ results, model: inOrder(calls('web_search', input), answers('Six.')) })
    const tools = [{ type: 'web_search_20250305', name: 'web_search' }]
    const { content } = await gateway.anthropic.messages.create({ ...plain, max_tokens: 100, tools })
    expect(content.find(({ type }) => type === 'web_search_tool_result').content).toHaveLength(20)
    expect((await callTool(gateway, 'web_search', input)).text.match(/^\[\d+\]/gm)).toHaveLength(20)
  })

  test('give at most 8 passages of private documents', async () => {
    const { index, dataDir } = startDocuments(Object.fromEntries(listOf(12, (at) => [`docs/${at}.md`, `Tea ${at}.`])))
    await index('docs')
    const { text } = await callTool(await startGateway({ dataDir }), 'search_documents', { query: 'tea' })
    expect(text.match(/^\[\d+\]/gm)).toHaveLength(8)
  })

  test.each([
    [390_000, true],
    [410_000, false],
  ])("look for passages in a result page's first 400,000 characters (%i)", async (start, isFound) => {
    const filler = 'The office is closed on holidays.\n\n'
    const page = `${filler.repeat(start / filler.length)}The tide times are kept by Ondine.`
    const web = await site({ '/': (response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(page) })
    const results = [{ url: `${web.url}/`, title: 'Office', content: 'About us.' }]
    const { send, model } = await startGateway({ site: web, results, model: researches(), config: { cache: {} } })
    // Read beforehand, as a loaded machine could miss the search's deadline.
    await send('/v1/fetch', { url: `${web.url}/` })
    await send(CHAT, online)
    expect(model.seen[1].results[0].includes('Ondine')).toBe(isFound)
  })

  test('refuse a page with more than 64 KB of headers', async () => {
    const web = await site({ '/': (response) => response.writeHead(200, { 'x-pad': 'a'.repeat(70_000) }).end('Hi') })
    const { send } = await startGateway({ site: web })
    expect((await send('/v1/fetch', { url: web.url })).json.error.code).toBe('page_unreachable')
  })

  test("over MCP forget a key's private text after 30 days", async () => {
    const note = 'The vault is KX-20931.'
    const web = await site({ '/': (response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(note) })
    const gateway = await startGateway({ site: web })
    await callTool(gateway, 'fetch_url', { url: web.url })
    const start = Date.now()
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => void vi.useRealTimers())
    const searchAt = async (days) => {
      vi.setSystemTime(start + days * 24 * 3600_000)
      return (await callTool(gateway, 'web_search', { query: 'KX-20931' })).error
    }
    expect([await searchAt(29.9), await searchAt(30.1)]).toEqual([expect.stringContaining('private'), undefined])
  })

  test("give up on a collection's own engine after 30 seconds", async () => {
    const silent = await serve(() => {})
    const { send } = await startGateway({ config: { collections: { wiki: { type: 'mcp', base_url: silent.url } } } })
    shortenTimeout(30_000)
    expect(await send('/v1/search', { query: 'leave', collections: ['wiki'] })).toMatchObject({
      status: 502,
      text: expect.stringContaining('30 seconds'),
    })
  })
})

test('a model that keeps the doctor waiting fails its check', async () => {
  const silent = await serve(() => {})
  const models = { m: { model: 'openai/m', base_url: silent.url, api_key: 'upstream-key' } }
  const config = join(scratch({ 'c.json': JSON.stringify({ models, data_dir: scratch() }) }), 'c.json')
  shortenTimeout(120_000)
  const findings = []
  for await (const finding of runChecks({ config }, () => {})) findings.push(finding)
  expect(JSON.stringify(findings.find(({ subject }) => subject === 'model m'))).toMatch(/"fail".*no answer in 120 s/)
})

test.each([
  [86_400, (timeout) => ({ fetch: { timeout } })],
  [10, (retries) => ({ models: { m: { model: 'vllm/m', retries } } })],
  [10, (read_pages) => ({ search: { read_pages } })],
])('a setting may be %i and no more (%#)', async (limit, configOf) => {
  const load = (value) => loadConfig(configOf(value), { DOORNOTE_KEYLESS: 'off' })
  await load(limit)
  await expect(load(limit + 1)).rejects.toMatchObject({ code: 'invalid_config' })
})
