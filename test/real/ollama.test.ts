import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { runCli } from '../kit/cli.ts'
import { clientsOf, runGateway } from '../kit/gateway.ts'
import { configFile } from '../kit/library.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { searchEngine, TIDES } from '../kit/web.ts'
import { startOllama } from './ollama.ts'
import { realModel, SMALLEST_MODEL } from './programs.ts'

/** In place of Ollama's 4,096, so that a prompt which it would cut is read quickly on a CPU. */
const SERVER_CONTEXT = 512
const padded = (tokens) => `When is high tide? ${'sea '.repeat(tokens)}`
const asking = (content, model = 'm') => ({ model, messages: [{ role: 'user', content }] })

let server
beforeAll(async () => {
  const model = realModel([SMALLEST_MODEL])
  if (model) server = await startOllama(model, SERVER_CONTEXT)
})
beforeEach((context) => context.skip(!server, 'no model could be downloaded'))
afterAll(() => server?.stop())

const modelsWith = (settings) => ({
  m: { model: 'ollama/tiny', base_url: server.url, max_output_tokens: 8, ...settings },
})

test('called directly, Ollama cuts a long prompt and answers 200', async () => {
  const { usage } = await clientsOf(server.url).openai.chat.completions.create({
    ...asking(padded(700), 'tiny'),
    max_tokens: 1,
  })
  expect(usage.prompt_tokens).toBeLessThanOrEqual(SERVER_CONTEXT)
})

test.each(Object.keys(SDK_CLIENTS))(
  'a %s client has all of that prompt read, and an error past the model',
  async (name) => {
    const gateway = await runGateway({ models: modelsWith() })
    const { usage } = await SDK_CLIENTS[name](gateway, name !== 'responses').say(padded(700))
    expect(usage[0]).toBeGreaterThan(700)
    await expect(SDK_CLIENTS[name](gateway, false).say(padded(9000))).rejects.toThrow('holds 8192')
    await expect(SDK_CLIENTS[name](gateway, true).say(padded(9000))).rejects.toThrow('holds 8192')
  },
)

test('max_completion_tokens stops it, and both "thinking off" and Claude Code\'s effort are taken', async () => {
  const { openai, anthropic, notices } = await runGateway({ models: modelsWith() })
  const story = asking('Tell a long story.')
  const { choices, usage } = await openai.chat.completions.create({ ...story, max_completion_tokens: 5 })
  expect([choices[0].finish_reason, usage.completion_tokens]).toEqual(['length', 5])
  await anthropic.messages.create({ ...story, max_tokens: 2, thinking: { type: 'disabled' } })
  expect(notices).toEqual([])
  await anthropic.messages.create({
    ...story,
    max_tokens: 2,
    thinking: { type: 'adaptive' },
    output_config: { effort: 'high' },
  })
  expect(notices).toEqual([expect.stringContaining('"high"')])
})

test('a model without tools has the search done for it', async () => {
  const engine = await searchEngine(TIDES)
  const engines = [{ type: 'searxng', base_url: engine.url }]
  const gateway = await runGateway({
    models: modelsWith({ max_output_tokens: 30 }),
    engines,
    search: { read_pages: 0 },
  })
  const { results } = await SDK_CLIENTS.messages(gateway, true).say('When is high tide?', { search: true })
  expect(results).toContain(TIDES[0].url)
})

test.each([true, false])('a call is read, and goes back with its result (stream %s)', async (stream) => {
  const gateway = await runGateway({ models: modelsWith({ model: 'ollama/tiny-tools', max_output_tokens: 60 }) })
  const client = SDK_CLIENTS.chat(gateway, stream)
  // So small a model writes a call only under a schema.
  const properties = { name: { const: 'clock' }, arguments: { const: { zone: 'KST' } } }
  const schema = { type: 'object', properties, required: ['name', 'arguments'], additionalProperties: false }
  const first = await client.say('What time is it?', { tools: ['clock'], schema })
  expect(first.calls).toMatchObject([{ name: 'clock', input: { zone: 'KST' } }])
  const second = await client.answer(first.calls[0], 'noon '.repeat(50), { tools: ['clock'] })
  expect(second.usage[0]).toBeGreaterThan(first.usage[0] + 60)
})

test('doctor reports the size', async () => {
  const { stdout } = await runCli(['doctor', '--config', configFile({ models: modelsWith() })])
  expect(stdout).toContain('Its context holds 8192 tokens.')
})
