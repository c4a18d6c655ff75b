import { expect, test } from 'vitest'
import { createModels } from '../../src/models/providers/models.ts'
import { createHttpClient } from '../../src/runtime/http-client.ts'
import { KEY, runGateway } from '../kit/gateway.ts'
import { sendJson, serve } from '../kit/serve.ts'

const SECRET = 'secret-of-the-operator'

/** Gives numbers whatever encoding was asked for, in reverse order. */
function embeds({ json }, response) {
  const data = [json.input].flat().map((text, index) => ({ object: 'embedding', index, embedding: [text.length, 0.5] }))
  sendJson(response, { object: 'list', model: json.model, data: data.reverse(), usage: { prompt_tokens: 7 } })
}

async function start(handle = embeds, settings = {}, key = {}) {
  const server = await serve(handle)
  const e = { model: 'vllm/bge', base_url: server.url, api_key: SECRET, retries: 0, ...settings }
  const other = { model: 'vllm/other', base_url: server.url }
  const config = { models: { e, other }, keys: { tests: { key: KEY, ...key } } }
  return { ...(await runGateway(config)), server, config }
}

test("the official SDK gets its vectors in order, under the model's own name, and the tokens are counted", async () => {
  const { openai, server, send } = await start()
  const reply = await openai.embeddings.create({ model: 'e', input: ['a', '만조'], dimensions: 2 })
  expect(reply.model).toBe('e')
  expect(reply.data.map(({ embedding }) => [...embedding])).toEqual([
    [1, 0.5],
    [2, 0.5],
  ])
  expect(server.requests).toMatchObject([{ json: { model: 'bge', dimensions: 2 } }])
  expect((await send('/v1/usage')).text).toContain('"input_tokens":7')
})

test.each([
  [{ model: 'ollama/bge' }, '/v1/embeddings', 'authorization'],
  [{ model: 'gemini/bge' }, '/v1beta/openai/embeddings', 'authorization'],
  [{ model: 'azure/bge' }, '/openai/v1/embeddings', 'api-key'],
  [
    { model: 'azure/bge', api_version: '2024-10-21' },
    '/openai/deployments/bge/embeddings?api-version=2024-10-21',
    'api-key',
  ],
])('%o is called at %s', async (settings, url, header) => {
  const { send, server } = await start(embeds, settings)
  expect((await send('/embeddings', { model: 'e', input: 'abc' })).json.data[0].embedding).toEqual([3, 0.5])
  expect(server.requests).toMatchObject([{ url, headers: { [header]: expect.stringContaining(SECRET) } }])
})

test('a model that the key may not use, or that has no embeddings, is refused before any call', async () => {
  const { send, server } = await start(embeds, { model: 'anthropic/claude' }, { models: ['e'] })
  expect((await send('/v1/embeddings', { model: 'other', input: 'a' })).status).toBe(403)
  expect((await send('/v1/embeddings', { model: 'e', input: 'a' })).text).toContain('anthropic does not serve')
  expect((await send('/v1/embeddings', { model: 'e', input: [] })).json.error.param).toBe('input')
  expect(server.requests).toEqual([])
})

test("a failure is retried, but never on a fallback, whose vectors would not match the model's", async () => {
  const { send, server } = await start((_, response) => sendJson(response, {}, 503), {
    retries: 1,
    fallbacks: ['other'],
  })
  expect((await send('/v1/embeddings', { model: 'e', input: 'a' })).status).toBe(503)
  expect(server.requests.map(({ json }) => json.model)).toEqual(['bge', 'bge'])
})

test.each([401, 200])("an error with status %i does not show the operator's key", async (status) => {
  const { send } = await start((_, response) => sendJson(response, { error: { message: `Bad key ${SECRET}` } }, status))
  expect((await send('/v1/embeddings', { model: 'e', input: 'a' })).json.error.message).toBe('Bad key [key]')
})

test('a reply that lacks a vector is an error', async () => {
  const { send } = await start((_, response) => sendJson(response, { data: [{ embedding: [1] }] }))
  expect((await send('/v1/embeddings', { model: 'e', input: ['a', 'b'] })).text).toContain('1 embeddings for 2 inputs')
  expect((await send('/v1/embeddings', { model: 'e', input: [101, 102] })).status).toBe(200)
})

test("a model's route embeds texts for other code", async () => {
  const { url } = await serve(embeds)
  const e = { model: 'vllm/bge', base_url: url, retries: 0 }
  const models = createModels({ models: { e }, unavailable: {}, http: createHttpClient({}), env: {} })
  expect(await models.route('e').embed(['a', 'bc'], new AbortController().signal)).toEqual({
    vectors: [Float32Array.of(1, 0.5), Float32Array.of(2, 0.5)],
    inputTokens: 7,
  })
})
