import { describe, expect, test } from 'vitest'
import { converseModel } from '../kit/converse-model.ts'
import { deepseekModel } from '../kit/deepseek-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { geminiCompatibleModel } from '../kit/gemini-compatible-model.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { openAiModel } from '../kit/openai-model.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { answers, calls, refuses, researches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { TIDES } from '../kit/web.ts'

const QUESTION = 'When is high tide?'
const plain = { model: 'm', messages: [{ role: 'user', content: QUESTION }] }
const online = { ...plain, web_search_options: {} }
const claudeCode = { ...plain, max_tokens: 99, thinking: { type: 'adaptive' }, output_config: { effort: 'high' } }
const CLIENTS = Object.keys(SDK_CLIENTS)

describe.each(CLIENTS)('a %s client', (name) => {
  test.each([
    ['gpt-5.6-sol', 'openai/gpt-5.6-sol', ['responses', 'responses']],
    ['gpt-6-astra', 'azure/gpt-6-astra', ['responses', 'responses']],
    ['gpt-6-astra', 'azure/my-deployment', ['completions', 'responses', 'responses']],
    ['gpt-35-turbo', 'azure/gpt-35-turbo', ['completions', 'completions']],
    ['qwen3', 'openai/qwen3', ['completions', 'completions']],
  ])('searches on %s as %s', async (real, model, paths) => {
    const gateway = await startGateway({ upstream: openAiModel(real), settings: { model } })
    const { cited } = await SDK_CLIENTS[name](gateway, true).say(QUESTION, { search: true })
    expect([cited, gateway.model.paths()]).toEqual([[TIDES[0].url], paths])
  })

  test.each(['openai/gpt-6-astra', 'openai/alias'])('has its own tool called on %s', async (model) => {
    const upstream = openAiModel('gpt-6-astra')
    const gateway = await startGateway({ upstream, model: calls('clock'), settings: { model } })
    const reply = await SDK_CLIENTS[name](gateway, false).say('Time?', { tools: ['clock'] })
    expect(reply.calls).toMatchObject([{ name: 'clock' }])
  })

  test('gets a second turn from DeepSeek', async () => {
    const model = (seen) => ({ ...researches()(seen), reasoning: 'Hm.' })
    const gateway = await startGateway({ upstream: deepseekModel, model })
    const client = SDK_CLIENTS[name](gateway, false)
    await client.say(QUESTION, { search: true, think: true })
    expect((await client.say('And tomorrow?', { search: true, think: true })).text).toContain('06:42')
    const earlier = gateway.model.seen.at(-1).body.messages.filter(({ role }) => role === 'assistant')
    // A Chat client's reasoning is not signed, so only the field is certain there.
    if (name !== 'chat') expect(earlier.map((each) => each.reasoning_content)).toEqual(['Hm.', 'Hm.'])
  })
})

test('without tools, a request to GPT-6 still passes through', async () => {
  const { openai, model } = await startGateway({ upstream: openAiModel('gpt-6-astra') })
  await openai.chat.completions.create(plain)
  expect(model.paths()).toEqual(['completions'])
})

test('GPT-5.4 gets the effort on Responses, and the defaults in its spelling', async () => {
  const settings = { extra_body: { max_completion_tokens: 500, seed: 1, verbosity: 'low' } }
  const { openai, model } = await startGateway({ upstream: openAiModel('gpt-5.4'), settings })
  await openai.chat.completions.create({ ...online, reasoning_effort: 'high' })
  expect(model.requests.at(-1).json).toMatchObject({
    reasoning: { effort: 'high' },
    max_output_tokens: 500,
    text: { verbosity: 'low' },
  })
})

test.each([
  ['the server has no Responses', { hasResponses: false }, {}],
  ['the config names the format', {}, { api: 'chat-completions' }],
])('where %s, the refusal goes to the client', async (_, server, settings) => {
  const { openai } = await startGateway({ upstream: openAiModel('gpt-5.4', server), settings })
  await expect(openai.chat.completions.create({ ...online, reasoning_effort: 'high' })).rejects.toThrow(
    'Function tools',
  )
  expect((await openai.chat.completions.create(online)).choices[0].message.content).toContain('06:42')
})

describe.each([
  ['Chat Completions', undefined, 'Unrecognized request argument supplied: reasoning_effort'],
  ['Responses', responsesModel, "Unsupported parameter: 'reasoning.effort' is not supported with this model."],
])('a model on %s that refuses an effort', (_, upstream, message) => {
  const model = ({ body }) =>
    body.reasoning_effort || body.reasoning?.effort ? refuses(400, { error: { message } })() : { text: 'Hi.' }

  test('is an error for a client that named one, unless the config drops it', async () => {
    const ask = async (settings) =>
      (await startGateway({ upstream, model, settings })).openai.chat.completions.create({
        ...online,
        reasoning_effort: 'low',
      })
    await expect(ask({})).rejects.toThrow('drop_params')
    expect((await ask({ drop_params: ['reasoning_effort'] })).choices[0].message.content).toBe('Hi.')
  })

  test('still serves Claude Code, and the operator is told once', async () => {
    const gateway = await startGateway({ upstream, model })
    for (const _ of [1, 2]) await gateway.anthropic.messages.create(claudeCode)
    expect(gateway.notices).toEqual([expect.stringContaining('does not take the reasoning effort "high"')])
    expect(gateway.model.seen).toHaveLength(3)
  })
})

test.each([
  ['a compatible server', undefined, { reasoning_effort: 'none' }],
  ['DeepSeek', deepseekModel, { thinking: { type: 'disabled' } }],
])('"thinking off" reaches %s', async (_, upstream, sent) => {
  const { anthropic, model } = await startGateway({ upstream })
  await anthropic.messages.create({ ...plain, max_tokens: 9, thinking: { type: 'disabled' } })
  expect(model.seen.map(({ body }) => body)).toMatchObject([sent])
})

test.each([plain, online])("Gemini's compatible endpoint is not sent the fields that it refuses", async (request) => {
  const { openai, model } = await startGateway({ upstream: geminiCompatibleModel, model: answers('Hi.') })
  await openai.chat.completions.create({ ...request, frequency_penalty: 0, seed: 1 })
  expect(model.seen).toHaveLength(1)
  expect((await openai.chat.completions.create({ ...request, top_k: 5 })).choices[0].message.content).toBe('Hi.')
})

test.each([
  'The number of tokens to keep from the initial prompt is greater than the context length (n_keep: 4166>= n_ctx: 4096).',
  'Trying to keep the first 5078 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens',
  'the prompt is longer than the context length currently available to the model',
])('"%s" is an overflow, in the words that make Claude Code compact', async (error) => {
  const { anthropic } = await startGateway({ model: refuses(400, { error }) })
  await expect(anthropic.messages.create({ ...plain, max_tokens: 9 })).rejects.toThrow('prompt is too long')
})

test('a tool result with status "failed" stays a failure', async () => {
  const messages = [
    ...plain.messages,
    { role: 'assistant', content: [{ type: 'tool_use', id: 'toolu_1', name: 'clock', input: {} }] },
    {
      role: 'user',
      content: [{ type: 'tool_result', tool_use_id: 'toolu_1', status: 'failed', content: 'No clock.' }],
    },
  ]
  const tools = [
    { name: 'clock', input_schema: { type: 'object' } },
    { type: 'web_search_20250305', name: 'web_search' },
  ]
  const [chat, claude] = await Promise.all(
    [undefined, messagesModel].map((upstream) => startGateway({ upstream, model: answers('Oh.') })),
  )
  for (const { anthropic } of [chat, claude])
    await anthropic.messages.create({ model: 'm', max_tokens: 9, messages, tools })
  expect(chat.model.seen[0].results[0]).toMatch(/^The call failed\./)
  const [result] = claude.model.seen[0].body.messages.at(-1).content
  expect([result.is_error, result.status]).toEqual([true, undefined])
})

test('the operator is told of an effort that has no place on a Bedrock model', async () => {
  const settings = { model: 'bedrock/meta.llama3-3-70b-instruct-v1:0' }
  const { openai, notices } = await startGateway({ upstream: converseModel, settings })
  await openai.chat.completions.create({ ...plain, reasoning_effort: 'low' })
  expect(notices).toEqual([expect.stringContaining('effort "low"')])
})

test('a server that has yet to load the model is asked for its size again', async () => {
  const gateway = await startGateway({ model: answers('Hi.'), settings: { model: 'lmstudio/qwen3' } })
  const probes = () => gateway.model.requests.filter(({ method }) => method === 'GET').length
  gateway.model.tamper = ({ method }, response) => {
    const end = response.end.bind(response)
    const data = [{ id: 'qwen3', loaded_context_length: probes() > 1 ? 4096 : undefined }]
    if (method === 'GET') response.end = () => end(JSON.stringify({ data }))
  }
  for (const _ of [1, 2, 3]) await gateway.openai.chat.completions.create(online)
  expect(probes()).toBe(2)
})
