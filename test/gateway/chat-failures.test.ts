import { describe, expect, test, vi } from 'vitest'
import { chunkOf, sendChunks, streams } from '../kit/chat-model.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { answers, refuses } from '../kit/scripts.ts'
import { sendJson } from '../kit/serve.ts'
import { TIDES } from '../kit/web.ts'

const plain = { model: 'm', messages: [{ role: 'user', content: 'When is high tide?' }] }
const online = { ...plain, web_search_options: {} }
const half = chunkOf({ role: 'assistant', content: 'High tide is' })
const sends =
  (...chunks) =>
  () => ({ raw: (response) => sendChunks(response, chunks) })
const streamed = (openai, request) => openai.chat.completions.stream(request).finalChatCompletion()

describe.each([
  ['passing through', plain],
  ['in a turn', online],
])('%s', (_, request) => {
  test.each([
    ["vLLM's abort", [half, chunkOf({}, 'abort')], 'broke off'],
    ["DeepSeek's lack of resources", [half, chunkOf({}, 'insufficient_system_resource')], 'broke off'],
    ['the finish reason error', [half, chunkOf({}, 'error')], 'broke off'],
    ["llama.cpp's error field", [half, 'error: {"code":500,"message":"out of memory"}\n\n'], 'out of memory'],
    ['an error that is not wrapped', [half, { object: 'error', message: 'out of memory' }], 'out of memory'],
    ['an error event', [half, 'event: error\ndata: {"message":"out of memory"}\n\n'], 'out of memory'],
    ['nothing at all', [], 'ended before'],
  ])('%s before [DONE] is an error, not an answer', async (_, chunks, words) => {
    const { openai } = await startGateway({ model: sends(...chunks) })
    await expect(streamed(openai, request)).rejects.toThrow(words)
  })

  test.each([
    ['a refusal', refuses(401, { error: { message: 'Bad upstream-key and proxy-secret in eu-west-1a.' } })],
    ['a stream', sends(half, { error: { message: 'Bad upstream-key and proxy-secret in eu-west-1a.' } })],
  ])("the operator's keys are taken out of an error in %s", async (_, model) => {
    const headers = { 'Proxy-Authorization': 'Bearer proxy-secret', 'x-zone': 'eu-west-1a' }
    const { openai } = await startGateway({ model, settings: { headers } })
    await expect(streamed(openai, request)).rejects.toThrow('Bad [key] and [key] in eu-west-1a.')
  })
})

test.each([
  ['/v1/messages', messagesModel, { ...plain, max_tokens: 9 }, { type: 'message_start', message: { usage: {} } }],
  ['/v1/responses', responsesModel, { model: 'm', input: 'Hi' }, { type: 'response.created', response: { id: 'r' } }],
])('the key is taken out of an error in a stream that passes through %s', async (path, upstream, body, first) => {
  const events = [first, { type: 'error', error: { type: 'api_error', message: 'Bad operator-key.' } }]
  const model = sends(...events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`))
  const { send } = await startGateway({ model, upstream, settings: { headers: { 'x-token': 'operator-key' } } })
  const { text } = await send(path, { ...body, stream: true })
  expect(text).toContain('Bad [key].')
  expect(text).not.toContain('operator-key')
})

test("a model's refusal does not end as an answer", async () => {
  const { openai } = await startGateway({ model: streams([{ role: 'assistant', refusal: 'I cannot help.' }]) })
  const [choice] = (await streamed(openai, online)).choices
  expect([choice.finish_reason, choice.message.content]).toEqual(['content_filter', 'I cannot help.'])
})

test.each([
  ['tools[0].custom', { tools: [{ type: 'custom', custom: { name: 'shell' } }] }],
  ['modalities', { modalities: ['image', 'text'] }],
  ['web_search_options.filters', { web_search_options: { filters: { allowed_domains: ['docs.test'] } } }],
])('%s, which a turn would lose, is refused by name', async (param, fields) => {
  const { send, model } = await startGateway()
  const { status, json } = await send('/v1/chat/completions', { ...online, ...fields })
  expect([status, json.error.param, model.seen]).toEqual([400, param, []])
})

test('unknown fields on a function, a file and a tool result go with them through a turn', async () => {
  const { openai, model } = await startGateway({ model: answers('Done.') })
  const cache_control = { type: 'ephemeral' }
  const tool = { type: 'function', function: { name: 'clock', parameters: { type: 'object' }, cache_control } }
  const file = { filename: 'a.pdf', file_data: 'data:application/pdf;base64,AAAA', format: 'application/pdf' }
  const call = { id: 'a', type: 'function', function: { name: 'clock', arguments: '{}' } }
  const messages = [
    { role: 'user', content: [{ type: 'file', file }] },
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: 'a', content: [{ type: 'text', text: '06:00', cache_control }] },
  ]
  await openai.chat.completions.create({ ...online, messages, tools: [tool] })
  expect([model.seen[0].body.messages, model.seen[0].body.tools.at(-1)]).toEqual([messages, tool])
})

test('a stream that passes through with no usage is still counted', async () => {
  const { openai, send } = await startGateway({ model: answers(Array(20).fill(' tide')) })
  expect((await streamed(openai, plain)).usage).toBeUndefined()
  const [row] = (await send('/v1/usage')).json.data
  expect(row.input_tokens).toBeGreaterThanOrEqual(4)
  expect(Math.abs(row.output_tokens - 20)).toBeLessThanOrEqual(2)
})

test.each([
  ["the engine's search", '/v1/search', { query: 'tides' }],
  ["the provider's search", '/v1/chat/completions', { ...online, stream: true }],
])('a client that leaves during %s does not get round its cap', async (_, path, body) => {
  const leaving = new AbortController()
  const { url, send } = await startGateway({
    results() {
      leaving.abort()
      return TIDES
    },
    model: () => ({ raw: () => leaving.abort() }),
    settings: { model: 'litellm/m', web_search: 'provider' },
    config: { keys: { tests: { key: KEY, admin: true, searches_per_day: 1 } } },
  })
  const request = { method: 'POST', headers: { 'x-api-key': KEY }, body: JSON.stringify(body), signal: leaving.signal }
  await expect(fetch(url + path, request)).rejects.toThrow('aborted')
  await vi.waitUntil(async () => /^doornote_searches_total\{/m.test((await send('/metrics')).text), 20_000)
  expect((await send(path, body)).status).toBe(429)
})

test("a query that SearXNG echoes in a failure does not stay in the engine's status", async () => {
  const results = (query, response) => void sendJson(response, { results: [], unresponsive_engines: [['a', query]] })
  const { send } = await startGateway({ results })
  expect((await send('/v1/search', { query: 'merger plans' })).status).toBe(502)
  expect((await send('/v1/status')).json.engines[0].last_error).toMatch(/\(a: …\)$/)
})

test('a forced search runs though the model writes nothing, and not on the whole message', async () => {
  const { openai, engine } = await startGateway({ model: answers('') })
  const content = 'My boat is at the quay and my crew is waiting. When is high tide? Please be brief.'
  await openai.chat.completions.create({ ...online, messages: [{ role: 'user', content }], tool_choice: 'required' })
  expect(engine.queries).toEqual(['When is high tide?'])
})
