import { expect, test } from 'vitest'
import { KEY, runGateway } from '../kit/gateway.ts'
import { sendJson, serve } from '../kit/serve.ts'
import { searchEngine } from '../kit/web.ts'
import { createClient } from '../soak/client.ts'
import { FUZZ, fuzz, mutate } from '../soak/mutate.ts'
import { RICH_REQUESTS, TOOL_REQUESTS } from '../soak/rich-requests.ts'

const usage = { input_tokens: 1, output_tokens: 1 }
/** One reply that each format reads as its own, so that no request is stopped by a strict stand-in. */
const REPLY = {
  choices: [{ message: { content: 'Six.' }, finish_reason: 'stop' }],
  ...{ type: 'message', content: [{ type: 'text', text: 'Six.' }], stop_reason: 'end_turn', usage },
}
const replyTo = (path) => {
  if (path.includes('converse')) return { output: { message: { content: [{ text: 'Six.' }] } }, stopReason: 'end_turn' }
  return {
    ...REPLY,
    status: 'completed',
    output: [{ type: 'message', content: [{ type: 'output_text', text: 'Six.' }] }],
  }
}

async function startLenient() {
  const model = await serve(({ path }, response) => sendJson(response, replyTo(path)))
  const engine = await searchEngine()
  const at = { base_url: model.url, api_key: 'upstream-key', retries: 0 }
  const models = {
    chat: { ...at, model: 'openai/gpt' },
    mistral: { ...at, model: 'mistral/large' },
    responses: { ...at, model: 'openai/gpt', api: 'responses' },
    messages: { ...at, model: 'anthropic/claude' },
    converse: { ...at, model: 'bedrock/us.anthropic.claude-sonnet-4-5' },
  }
  const gateway = await runGateway({
    models,
    engines: [{ type: 'searxng', base_url: engine.url }],
    search: { read_pages: 0 },
    allowed_domains: ['tides.test'],
    store: 'memory',
  })
  const { send } = createClient(gateway.url)
  async function faultOf(path, { text, change }) {
    const { status, text: body } = await send(path, KEY, text)
    for (const list of [model.requests, engine.requests]) list.splice(0)
    const crash = gateway.logs.splice(0).find(({ stack }) => stack)
    if (crash) return [crash.stack.slice(0, 3).join(' '), `${path} ${change}`]
    if (status === 0 || status >= 500) return [`${status} ${body.slice(0, 150)}`, `${path} ${change}`]
    if (status !== 400 || path === '/mcp') return undefined
    const { message, param } = JSON.parse(body).error
    const namesIt = param || /^[\w.[\]]+: |cannot be sent to|Encrypted content|URL/.test(message)
    return namesIt ? undefined : [`names no field: ${message.slice(0, 80)}`, `${path} ${change}`]
  }
  return { models: Object.keys(models), faultOf, send }
}

const timeout = 60_000 * FUZZ.times

test.each(Object.keys(RICH_REQUESTS))(
  'any JSON at %s is served, or refused by its field',
  { timeout },
  async (path) => {
    const { models, faultOf, send } = await startLenient()
    const { plain, search } = RICH_REQUESTS[path]
    for (const model of models) {
      const { status, text } = await send(path, KEY, { model, ...plain, ...search })
      expect(status, `${model}: ${text}`).toBe(200)
    }
    const found = await fuzz(path, 150, (random) => {
      const body = { model: random.pick(models), ...plain, ...(random.chance(0.5) && search) }
      return faultOf(
        path === '/v1/messages' && random.chance(0.1) ? `${path}/count_tokens` : path,
        mutate(body, random),
      )
    })
    expect(found).toEqual({})
  },
)

test('any JSON at the routes of the tools is served, or refused by its field', { timeout }, async () => {
  const { faultOf } = await startLenient()
  const found = await fuzz('tools', 100, (random) => {
    const [path, body] = random.pick(Object.entries(TOOL_REQUESTS))
    return faultOf(path, mutate(body, random))
  })
  expect(found).toEqual({})
})
