import { describe, expect, test } from 'vitest'
import { runCli } from '../kit/cli.ts'
import { startGateway } from '../kit/gateway.ts'
import { configFile } from '../kit/library.ts'
import { ollamaModel } from '../kit/ollama-model.ts'
import { answers, calls, inOrder, researches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { TIDES } from '../kit/web.ts'

const QUESTION = 'When is high tide?'
const plain = { model: 'm', messages: [{ role: 'user', content: QUESTION }] }
/** About this many tokens, for the mock and for the estimate. */
const padded = (tokens) => `${QUESTION} ${'sea '.repeat(tokens)}`
const start = (server, options) => startGateway({ upstream: ollamaModel(server), model: answers('Done.'), ...options })

describe.each(
  Object.keys(SDK_CLIENTS).flatMap((name) => [
    [name, true],
    [name, false],
  ]),
)('a %s client (stream %s)', (name, stream) => {
  const clientOf = (gateway) => SDK_CLIENTS[name](gateway, stream)

  test('keeps its question through eight searches on a model that was not loaded', async () => {
    const results = (query) =>
      [1, 2, 3, 4, 5].map((n) => ({
        url: `https://tides.test/${n}/${query.at(-1)}`,
        title: 'Tides',
        content: `High tide ${n} is at 06:42. ${'The sea rises slowly. '.repeat(40)}`,
      }))
    const gateway = await start({}, { model: researches(8), results })
    const { text } = await clientOf(gateway).say(QUESTION, { search: true })
    expect(text).toContain('06:42')
    expect(gateway.model.seen.map((seen) => seen.text.includes(QUESTION))).toEqual(Array(9).fill(true))
    expect(gateway.model.seen.at(-1).text.length).toBeGreaterThan(4096 * 4)
  })

  test('gets a context that holds a long prompt, and an error for one that nothing holds', async () => {
    const gateway = await start()
    expect(await clientOf(gateway).say(padded(9000))).toMatchObject({ text: 'Done.', usage: [100, 20, 0] })
    expect(gateway.model.seen[0].text).toContain(QUESTION)
    await expect(clientOf(gateway).say(padded(45_000))).rejects.toThrow(/context of ollama\/qwen3 holds 40960/)
    expect(gateway.model.seen).toHaveLength(1)
  })

  test('has its own tool called, with an image and a schema', async () => {
    const gateway = await start(
      {},
      { model: inOrder(calls('clock', { zone: 'KST' }, { reasoning: 'Hm.' }), answers('{}')) },
    )
    const client = clientOf(gateway)
    const {
      calls: [call],
      stop,
    } = await client.say('Time?', { tools: ['clock'], image: 'AAAA' })
    expect([call.input, stop]).toEqual([{ zone: 'KST' }, 'tool_calls'])
    await client.answer(call, 'Noon', { schema: { type: 'object' } })
    expect(gateway.model.seen[1].body).toMatchObject({
      format: { type: 'object' },
      messages: [
        { images: ['AAAA'] },
        { tool_calls: [{ function: { arguments: { zone: 'KST' } } }] },
        { content: 'Noon', tool_name: 'clock' },
      ],
    })
  })
})

test.each([
  ['grows with the prompt, and does not shrink while the model is loaded', {}, {}, [8192, 32_768]],
  ['stays as it is loaded', { loaded: 40_000 }, {}, []],
  ['grows again where the estimate was too low', { charsPerToken: 2 }, {}, [8192, 32_768, 40_960]],
  ['is at most context_window', {}, { context_window: 20_000 }, [8192, 20_000]],
  ['is what the config fixes', {}, { extra_body: { options: { num_ctx: 30_000 } } }, [30_000]],
])('the context %s', async (_, server, settings, loads) => {
  const gateway = await start(server, { settings })
  for (const tokens of [10, 17_000, 10]) await SDK_CLIENTS.chat(gateway, false).say(padded(tokens))
  expect(gateway.model.loads).toEqual(loads)
  expect(gateway.model.seen[1].text).toContain(QUESTION)
})

test('a version that cannot be told to refuse is not sent a prompt that it would cut', async () => {
  const gateway = await start({ version: '0.11.0', trained: 8192 })
  await expect(SDK_CLIENTS.messages(gateway, false).say(padded(9000))).rejects.toThrow('prompt is too long')
  expect(gateway.model.seen).toEqual([])
})

test('limits, sampling and "thinking off" arrive, and only the config sets the memory', async () => {
  const settings = { extra_body: { top_k: 5, keep_alive: '1h', options: { num_thread: 2 } }, drop_params: ['seed'] }
  const { openai, anthropic, model } = await start({}, { settings })
  const own = { options: { num_ctx: 999_999 }, keep_alive: -1 }
  await openai.chat.completions.create({
    ...plain,
    ...own,
    max_completion_tokens: 5,
    stop: 'x',
    seed: 1,
    reasoning_effort: 'xhigh',
  })
  await anthropic.messages.create({ ...plain, max_tokens: 9, thinking: { type: 'disabled' } })
  const options = { num_ctx: 8192, top_k: 5, num_thread: 2 }
  expect(model.seen.map(({ body }) => [body.options, body.think, body.keep_alive, body.shift])).toEqual([
    [{ ...options, num_predict: 5, stop: ['x'] }, 'high', '1h', false],
    [{ ...options, num_predict: 9 }, false, '1h', false],
  ])
})

test('it gets no tools when it must answer', async () => {
  const { openai, model } = await start({}, { model: researches(9), settings: { max_rounds: 1 } })
  await openai.chat.completions.create({ ...plain, web_search_options: {} })
  expect(model.seen.map(({ tools }) => tools.length)).toEqual([2, 0])
})

test('a model without tools has the search done for it', async () => {
  const gateway = await start({ capabilities: [] }, { model: inOrder(answers('tide times'), answers('At 06:42 [1].')) })
  expect((await SDK_CLIENTS.chat(gateway, true).say(QUESTION, { search: true })).cited).toEqual([TIDES[0].url])
})

test.each([
  ['{"message":{"content":"Half"}}\n', /before the answer was finished/],
  ['{"message":{"content":"Half"}}\n{"error":"runner stopped"}\n', /runner stopped/],
  ['{"message":{"cont', /not JSON/],
])('the reply %j is an error', async (body, cause) => {
  const gateway = await start({}, { model: () => ({ raw: (response) => response.end(body) }) })
  await expect(SDK_CLIENTS.chat(gateway, true).say(QUESTION)).rejects.toThrow(cause)
})

test('behind a proxy that serves only /v1, the limit arrives and a prompt that would be cut is refused', async () => {
  const gateway = await startGateway({ model: answers('Done.'), settings: { model: 'ollama/qwen3' } })
  await gateway.openai.chat.completions.create({ ...plain, max_completion_tokens: 5 })
  expect(gateway.model.seen[0].body).toMatchObject({ max_tokens: 5 })
  await expect(SDK_CLIENTS.chat(gateway, false).say(padded(5000))).rejects.toThrow('OLLAMA_CONTEXT_LENGTH')
})

test('doctor reports the size', async () => {
  const model = await ollamaModel()(researches())
  const { stdout } = await runCli(['doctor', '--config', configFile({ models: { m: model.settings } })])
  expect(stdout).toContain('It calls tools. Its context holds 40960 tokens. It is loaded with 8192')
})
