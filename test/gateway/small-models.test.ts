import { expect, test, vi } from 'vitest'
import { MAX_PREAMBLE_CHARACTERS } from '../../src/turn/early-stop.ts'
import { chatModel } from '../kit/chat-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { answers, calls, inOrder, researches } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'

const QUESTION = 'When is high tide?'
const question = { model: 'm', messages: [{ role: 'user', content: QUESTION }], web_search_options: {} }
const forced = {
  model: 'm',
  messages: question.messages,
  tools: [{ type: 'function', function: { name: 'litellm_web_search' } }],
  tool_choice: { type: 'function', function: { name: 'litellm_web_search' } },
}
const ESSAY = 'The moon pulls at the sea. '.repeat(MAX_PREAMBLE_CHARACTERS / 20)

/** As a stream it never ends, so the turn goes on only if the gateway hangs up. */
const rambles = (first = '') => answers([first, ESSAY, 'More.'], { pause: (at) => at === 2 && new Promise(() => {}) })

/** A llama.cpp whose /props holds `props`. */
const llamaCpp = (props) => async (script) => {
  const model = await chatModel(script)
  const front = await serve(async ({ path, text }, response) => {
    if (path === '/props') return sendJson(response, { default_generation_settings: { n_ctx: 4096 }, ...props })
    const headers = { 'content-type': 'application/json' }
    const reply = await fetch(model.url + path, { method: 'POST', body: text, headers })
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') }).end(await reply.text())
  })
  return Object.assign(model, { settings: { model: 'llamacpp/x', base_url: front.url } })
}
const NO_TOOLS = { chat_template_caps: { supports_tools: false } }

test.each([{}, { context_window: 2048 }])(
  'a model whose template has no place for tools has the search done for it, with settings %o',
  async (settings) => {
    const script = inOrder(answers('harbour tide'), answers('At 06:42.'))
    const { openai, engine, model } = await startGateway({ upstream: llamaCpp(NO_TOOLS), model: script, settings })
    await openai.chat.completions.create(question)
    expect(engine.queries).toEqual(['harbour tide'])
    expect(model.seen.map(({ tools }) => tools)).toEqual([[], []])
  },
)

test.each([
  { chat_template_caps: { supports_tools: true } },
  { ...NO_TOOLS, chat_template_tool_use: '{{ tools }}' },
  {},
])('a llama.cpp that tells %o is offered the tools', async (props) => {
  const { openai, model } = await startGateway({ upstream: llamaCpp(props) })
  await openai.chat.completions.create(question)
  expect(model.seen[0].tools).toEqual(['web_search', 'fetch_url'])
})

test("a client's own tools still reach a server that says it has no place for them", async () => {
  const script = inOrder(answers('harbour tide'), answers('At 06:42.'))
  const { openai, model } = await startGateway({ upstream: llamaCpp(NO_TOOLS), model: script })
  await openai.chat.completions.create({ ...question, tools: [{ type: 'function', function: { name: 'clock' } }] })
  expect(model.seen[1].tools).toEqual(['clock'])
})

test('an answer in place of a forced call is cut short, and so is one in place of a query', async () => {
  const script = inOrder(rambles(), rambles('harbour tide\n'), answers('Done.'))
  const { openai, engine, model } = await startGateway({ model: script })
  const reply = await openai.chat.completions
    .stream({ ...forced, stream_options: { include_usage: true } })
    .finalChatCompletion()
  expect(reply.choices[0].message.content).toBe('Done.')
  expect(engine.queries).toEqual(['harbour tide'])
  expect(reply.usage.completion_tokens).toBeGreaterThan(20 + (2 * ESSAY.length) / 6)
  await vi.waitFor(() => expect(model.abandoned).toBe(2), 10_000)
})

test('for a client that does not stream, a model is cut short once it has ignored forcing', async () => {
  const rest = [answers('harbour tide'), answers('Done.')]
  const { openai, model } = await startGateway({ model: inOrder(answers(ESSAY), ...rest, rambles(), ...rest) })
  await openai.chat.completions.create(forced)
  expect((await openai.chat.completions.create(forced)).choices[0].message.content).toBe('Done.')
  expect(model.seen.map(({ body }) => body.stream ?? false)).toEqual([false, true, false, true, true, false])
})

test('long reasoning before a forced call is not cut', async () => {
  const thinks = calls('litellm_web_search', { query: 'its own' }, { reasoning: ESSAY, text: 'Let me look.' })
  const { openai, engine } = await startGateway({ model: inOrder(thinks, researches()) })
  await openai.chat.completions.stream(forced).finalChatCompletion()
  expect(engine.queries).toEqual(['its own'])
})

test.each([
  ['calls no tools', { tool_calling: false }, []],
  ['ignores forcing', {}, [answers('Noon.')]],
])(
  'a model that %s reads the question again after the sources, the same in the next turn',
  async (_, settings, first) => {
    const script = inOrder(...first, answers('harbour tide'), answers('At 06:42 [1].'))
    const { anthropic, model } = await startGateway({ model: script, settings })
    const request = { ...question, max_tokens: 100, tools: [{ type: 'web_search_20250305', name: 'web_search' }] }
    delete request.web_search_options
    const { content } = await anthropic.messages.create({ ...request, tool_choice: { type: 'any' } })
    const read = model.seen.at(-1).body.messages
    expect(read.at(-1)).toEqual({ role: 'user', content: expect.stringMatching(/own words: When is high tide\?$/) })

    const messages = [...request.messages, { role: 'assistant', content }, { role: 'user', content: 'And low tide?' }]
    await anthropic.messages.create({ ...request, messages })
    expect(model.seen.at(-1).body.messages.slice(0, read.length)).toEqual(read)
  },
)

test('a model that makes its own call is not reminded, and a long message is not repeated', async () => {
  const own = await startGateway()
  await own.openai.chat.completions.create(forced)
  expect(own.model.seen[1].body.messages.at(-1).role).toBe('tool')

  const { openai, model } = await startGateway({ model: answers('harbour tide'), settings: { tool_calling: false } })
  await openai.chat.completions.create({ ...question, messages: [{ role: 'user', content: ESSAY + QUESTION }] })
  expect(model.seen[1].text).toMatch(/answer my last message in your own words\.$/)
})

test("a query that copies the prompt's label is searched for without it", async () => {
  const model = answers('User: high tide harbour')
  const { openai, engine } = await startGateway({ model, settings: { tool_calling: false } })
  await openai.chat.completions.create(question)
  expect(engine.queries).toEqual(['high tide harbour'])
})
