import { get } from 'node:http'
import { createOpenAI } from '@ai-sdk/openai'
import { generateText, jsonSchema, stepCountIs, streamText } from 'ai'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { KEEP_ALIVE_MS } from '../../src/gateway/answer-request.ts'
import { chunkOf, sendChunks } from '../kit/chat-model.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { asking, eventsIn, fn, LINK, question, refusalOf, typesOf, user } from '../kit/responses.ts'
import { answers, calls, deferred, inOrder, inPieces, refuses, researches, searches } from '../kit/scripts.ts'
import { article, site, TIDES } from '../kit/web.ts'

describe.each([false, true])('with stream %s', (stream) => {
  const ask = asking(stream)

  test.each([
    ['web_search', question],
    ['web_search_preview', { ...question, tools: [{ type: 'web_search_preview' }] }],
    ['a later version', { ...question, tools: [{ type: 'web_search_2031_01_01', external_web_access: false }] }],
    ['a forced search', { ...question, tool_choice: { type: 'web_search' } }],
    ['litellm_web_search', { ...question, tools: [fn('litellm_web_search')] }],
    ['forcing with :online', { model: 'm:online', input: question.input, tool_choice: { type: 'web_search' } }],
    [':online', { model: 'm:online', input: question.input }],
  ])('%s gives a cited answer after one search', async (_, request) => {
    const { openai, engine, model } = await startGateway()
    const reply = await ask(openai, request)
    expect(reply).toMatchObject({ status: 'completed', model: request.model, usage: { total_tokens: 240 } })
    expect(typesOf(reply.output)).toEqual(['web_search_call', 'message'])
    expect(reply.output[0].action).toEqual({ type: 'search', query: 'tide times', queries: ['tide times'] })
    expect(reply.output_text).toBe(`High tide is at 06:42 ${LINK}.`)
    expect(reply.output[1].content[0].annotations).toEqual([
      {
        type: 'url_citation',
        url: TIDES[0].url,
        title: 'Harbour tides',
        start_index: 22,
        end_index: 64,
        content: 'High tide at the harbour is at 06:42 today.',
        match: 'found',
        snippet: true,
      },
    ])
    expect(engine.queries).toEqual(['tide times'])
    expect(model.seen[1].choice).toBe('auto')
  })

  test('a page is opened and searched within, and a failed call is a failed item', async () => {
    const web = await site({ '/t': article('Tides', 'High tide at the harbour is at 06:42 today. '.repeat(9)) })
    const url = `${web.url}/t`
    const model = inOrder(
      searches('tides'),
      calls('fetch_url', { url: '1' }),
      calls('fetch_url', { url, query: 'harbour' }),
      calls('fetch_url', { url: `${web.url}/never-shown` }),
      answers('Done.'),
    )
    const { openai } = await startGateway({ model, site: web, results: [{ ...TIDES[0], url }] })
    const include = ['web_search_call.action.sources', 'web_search_call.results']
    const { output } = await ask(openai, { ...question, include })
    expect(output.slice(0, 4)).toMatchObject([
      { action: { sources: [{ type: 'url', url }] }, results: [{ type: 'text_result', url, title: 'Harbour tides' }] },
      { status: 'completed', action: { type: 'open_page', url } },
      { status: 'completed', action: { type: 'find_in_page', url, pattern: 'harbour' } },
      { status: 'failed', error: { code: 'url_not_in_context' } },
    ])
  })

  test('tools of any kind work on a server that knows only functions (B14)', async () => {
    const model = inOrder(
      searches('tides'),
      () => ({
        calls: [
          { name: 'mcp__clock__now', arguments: { zone: 'KST' } },
          { name: 'apply_patch', arguments: { input: '*** Begin\n"x"' } },
        ],
      }),
      answers('Done.'),
    )
    const { openai, model: upstream } = await startGateway({ model })
    const tools = [
      { type: 'web_search' },
      { type: 'image_generation' },
      { type: 'namespace', name: 'mcp__clock', description: 'Clocks', tools: [fn('now')] },
      { type: 'custom', name: 'apply_patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: "x"' } },
      fn('plain'),
    ]
    const first = await ask(openai, { ...question, tools })
    expect(upstream.seen[0].tools).toEqual(['web_search', 'fetch_url', 'mcp__clock__now', 'apply_patch', 'plain'])
    expect(JSON.stringify(upstream.seen[0].body.tools)).toContain('lark grammar')
    expect(first.doornote).toEqual({ dropped_tools: ['image_generation'] })
    expect(typesOf(first.tools)).not.toContain('image_generation')
    const [, named, custom] = first.output
    expect(named).toMatchObject({ name: 'now', namespace: 'mcp__clock', arguments: '{"zone":"KST"}' })
    expect(custom).toMatchObject({ type: 'custom_tool_call', name: 'apply_patch', input: '*** Begin\n"x"' })

    const outputs = [
      { type: 'function_call_output', call_id: named.call_id, output: [{ type: 'input_text', text: 'noon' }] },
      { type: 'custom_tool_call_output', call_id: custom.call_id, output: 'patched' },
    ]
    await ask(openai, { ...question, tools, input: [user(question.input), ...first.output, ...outputs] })
    expect(upstream.seen[2].results.slice(1)).toEqual(['noon', 'patched'])
    expect(upstream.seen[2].body.messages[3].tool_calls.map((call) => call.function.name)).toEqual([
      'mcp__clock__now',
      'apply_patch',
    ])
  })

  test('max_tool_calls caps the calls, and the model then answers', async () => {
    const { openai, engine } = await startGateway({ model: researches(9) })
    const reply = await ask(openai, { ...question, max_tool_calls: 2 })
    expect(typesOf(reply.output)).toEqual(['web_search_call', 'web_search_call', 'message'])
    expect(engine.queries).toHaveLength(2)
  })

  test('a reply that is cut is incomplete', async () => {
    const { openai } = await startGateway({ model: answers('High', { stop: 'length' }) })
    expect(await ask(openai, { ...question, max_output_tokens: 20 })).toMatchObject({
      status: 'incomplete',
      incomplete_details: { reason: 'max_output_tokens' },
      output: [{ status: 'incomplete' }],
    })
  })
})

test('only allowed domains reach the model, whatever the engine returns (B33)', async () => {
  const hosts = ['docs.test', 'api.docs.test', 'notdocs.test', 'docs.test.other.test', 'old.docs.test']
  const results = hosts.map((host) => ({ url: `https://${host}/a`, title: host, content: `Tides of ${host}` }))
  const { openai, model } = await startGateway({ results })
  const filters = { allowed_domains: ['docs.test'], blocked_domains: ['old.docs.test'] }
  await openai.responses.create({ ...question, tools: [{ type: 'web_search', filters }] })
  expect(hosts.filter((host) => model.seen[1].text.includes(`https://${host}/`))).toEqual(hosts.slice(0, 2))
})

test('a search that is declared twice keeps the rule of each declaration', async () => {
  const { openai, model } = await startGateway()
  const tools = [{ type: 'web_search_preview' }, { type: 'web_search', filters: { allowed_domains: ['weather.test'] } }]
  await openai.responses.create({ ...question, tools })
  expect(model.seen[1].text.match(/https:\S+/g)).toEqual([TIDES[1].url])
})

test('search_context_size sets how much the model reads, and user_location its date', async () => {
  const content = (n) =>
    Array.from({ length: 9 }, (_, line) => `Tide ${n}-${line} was ${n * 97 + line} cm high.`).join(' ')
  const web = await site({ '/t': article('Tides', ...Array.from({ length: 90 }, (_, n) => content(n))) })
  const { openai, model } = await startGateway({
    site: web,
    results: [{ ...TIDES[0], url: `${web.url}/t` }],
    settings: { context_window: 100_000 },
    now: () => new Date('2027-03-01T16:00:00Z'),
  })
  for (const [search_context_size, timezone] of [
    ['low', 'Asia/Seoul'],
    ['high', 'UTC'],
  ]) {
    const user_location = { type: 'approximate', timezone }
    await openai.responses.create({ ...question, tools: [{ type: 'web_search', search_context_size, user_location }] })
  }
  const [, low, , high] = model.seen
  expect(high.results[0].length).toBeGreaterThan(low.results[0].length * 1.5)
  expect([low, high].map(({ body }) => /2027-03-0\d/.exec(body.tools[0].function.description)[0])).toEqual([
    '2027-03-02',
    '2027-03-01',
  ])
})

test('input_tokens grows with the prompt, and runs nothing', async () => {
  const { openai, model } = await startGateway()
  const [short, long] = await Promise.all(
    [question, { ...question, input: 'tide '.repeat(1000) }].map((request) =>
      openai.responses.inputTokens.count(request),
    ),
  )
  expect(long.input_tokens).toBeGreaterThan(short.input_tokens + 900)
  expect([short.object, model.seen]).toEqual(['response.input_tokens', []])
})

test('user messages in a row are joined for a template that wants roles in turn', async () => {
  const strict = refuses(400, {
    error: { message: 'Conversation roles must alternate user/assistant/user/assistant/...' },
  })
  const { openai, model } = await startGateway({
    model: (seen) => (seen.body.messages.length > 1 ? strict() : { text: 'Hi.' }),
  })
  const chat_template_kwargs = { enable_thinking: false }
  await openai.responses.create({ model: 'm', input: [user('Setting.'), user('Hello?')], chat_template_kwargs })
  expect(model.seen.at(-1).body).toMatchObject({ messages: [user('Setting.\n\nHello?')], chat_template_kwargs })
})

test('tools come from additional_tools items, and allowed_tools narrows them', async () => {
  const long = `${'n'.repeat(70)}.x`
  const { openai, model } = await startGateway({ model: ({ tools }) => calls(tools[0])() })
  const tools = [{ type: 'namespace', name: long, description: '', tools: [fn('run')] }, fn('a'), fn('b')]
  const input = [{ type: 'additional_tools', role: 'developer', tools }, user('Go')]
  expect((await openai.responses.create({ model: 'm', input })).output).toMatchObject([
    { name: 'run', namespace: long },
  ])
  const tool_choice = { type: 'allowed_tools', mode: 'required', tools: [{ type: 'function', name: 'b' }] }
  await openai.responses.create({ ...question, input, tool_choice })
  expect(model.seen[1]).toMatchObject({ tools: ['b'], choice: 'required' })
})

test('instructions, images, files, a schema and the effort reach the model', async () => {
  const { openai, model } = await startGateway({ model: answers('{}') })
  const content = [
    { type: 'input_text', text: 'Look' },
    { type: 'input_image', image_url: 'data:image/png;base64,AAAA', detail: 'low' },
    { type: 'input_file', filename: 'a.pdf', file_data: 'BBBB' },
  ]
  await openai.responses.create({
    model: 'm',
    instructions: 'Be brief.',
    input: [{ role: 'developer', content: 'In Korean.' }, user(content)],
    reasoning: { effort: 'low' },
    text: { format: { type: 'json_schema', name: 'x', schema: { type: 'object' }, strict: true } },
  })
  expect(model.seen[0].body).toMatchObject({
    reasoning_effort: 'low',
    response_format: { json_schema: { name: 'x', strict: true } },
    messages: [
      { role: 'system', content: 'Be brief.\n\nIn Korean.' },
      {
        content: [
          { text: 'Look' },
          { image_url: { url: 'data:image/png;base64,AAAA' } },
          { file: { filename: 'a.pdf', file_data: 'data:application/pdf;base64,BBBB' } },
        ],
      },
    ],
  })
})

test.each([
  [
    'tools[0].filters.allowed_domains[0]',
    { tools: [{ type: 'web_search', filters: { allowed_domains: ['https://a.test'] } }] },
  ],
  ['tools[0].search_context_size', { tools: [{ type: 'web_search', search_context_size: 'huge' }] }],
  ['tools[0].name', { tools: [{ type: 'function' }] }],
  ['tool_choice', { tool_choice: { type: 'function', name: 'nothing' } }],
  ['tool_choice', { tools: [], tool_choice: { type: 'web_search' } }],
  ['input', { input: undefined }],
  ['input', { input: [{ type: 'function_call_output', call_id: 'call_1', output: '' }] }],
  ['input', { input: [{ type: 'function_call', call_id: 'call_1', name: 'f', arguments: '{}' }] }],
  ['input[0].role', { input: [{ role: 'robot', content: '' }] }],
  ['input[0].content[0].text', { input: [user([{ type: 'input_text' }])] }],
  ['conversation', { conversation: 'conv_1' }],
  ['background', { background: true }],
])('a bad %s is a 400 that names it', async (param, change) => {
  const { openai, model } = await startGateway()
  expect(await refusalOf(openai.responses.create({ ...question, ...change }))).toMatchObject({ status: 400, param })
  expect(model.seen).toEqual([])
})

test('a WebSocket upgrade gets the 426 on which Codex falls back', async () => {
  const { url } = await startGateway()
  const headers = { authorization: `Bearer ${KEY}`, connection: 'Upgrade', upgrade: 'websocket' }
  const reply = await new Promise((resolve) => get(`${url}/v1/responses`, { headers }, resolve))
  expect(reply.resume().statusCode).toBe(426)
})

describe('streaming', () => {
  test('the call shows before its result, text comes as it is written, and silences are filled (B16)', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    onTestFinished(() => vi.useRealTimers())
    const [searching, writing] = [deferred(), deferred()]
    const pause = (index) => index === 9 && writing.opened
    const model = inOrder(searches('tides'), answers(inPieces('The tide is high before seven.'), { pause }))
    const { openai } = await startGateway({ model, results: () => searching.opened.then(() => TIDES) })
    const stream = openai.responses.stream(question)
    const types = []
    for await (const { type } of stream) {
      const last = types.at(-1)
      types.push(type)
      const startsText = type.endsWith('text.delta') && last.endsWith('part.added')
      if (type.endsWith('searching') || startsText) vi.advanceTimersByTime(2 * KEEP_ALIVE_MS)
      if (type === 'response.in_progress' && last.endsWith('searching')) searching.open()
      if (type === 'response.in_progress' && last.endsWith('text.delta')) writing.open()
    }
    expect(types.filter((type) => type === 'response.in_progress').length).toBeGreaterThan(2)
    expect((await stream.finalResponse()).output_text).toBe('The tide is high before seven.')
  })

  test('parallel searches and a client call beside them come one item at a time', async () => {
    const model = () => ({ text: '\n\n', calls: [...searches('a', 'b')({ tools: [] }).calls, ...calls('f')().calls] })
    const { openai } = await startGateway({ model })
    const { events, output } = await asking(true)(openai, { ...question, tools: [...question.tools, fn('f')] })
    expect(typesOf(output)).toEqual(['web_search_call', 'web_search_call', 'function_call'])
    const indexes = events.flatMap((event) => event.output_index ?? [])
    expect(indexes).toEqual(indexes.toSorted())
    expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()])
  })

  test('streamed and unstreamed replies agree wherever the chunks are cut (B19)', async () => {
    const text = '😀 서울의 인구는 약 940만 명이다 [2]. High tide 🌊 is at 06:42 [1][2]. `a[1]` ends it.'
    let pieces = [text]
    const { openai } = await startGateway({ model: (seen) => researches(1, pieces)(seen) })
    const [whole] = (await openai.responses.create(question)).output[1].content
    const spans = whole.annotations.map(({ start_index, end_index }) =>
      [...whole.text].slice(start_index, end_index).join(''),
    )
    expect(spans).toEqual(['([weather.test](https://weather.test/seoul))', LINK, spans[0]])
    const property = fc.asyncProperty(fc.uniqueArray(fc.nat(text.length), { maxLength: 30 }), async (cuts) => {
      const places = [0, 1, ...cuts, text.length].toSorted((a, b) => a - b)
      pieces = places.slice(1).map((end, index) => text.slice(places[index], end))
      const { output, events } = await asking(true)(openai, question)
      const deltas = events.flatMap(({ delta }) => delta ?? [])
      expect(output[1].content).toEqual([whole])
      expect(deltas.join('')).toBe(whole.text)
      expect(deltas.filter((delta) => !delta.isWellFormed())).toEqual([])
      expect(events.flatMap(({ annotation }) => annotation ?? [])).toEqual(whole.annotations)
    })
    await fc.assert(property, { seed: 3, numRuns: 25 })
  })

  test('a stream that breaks off ends with response.failed', async () => {
    const model = () => ({ raw: (response) => sendChunks(response, [chunkOf({ content: 'High' })], '') })
    const { send } = await startGateway({ model })
    const events = eventsIn((await send('/v1/responses', { ...question, stream: true })).text)
    expect(events.at(-1)).toMatchObject({
      type: 'response.failed',
      response: { id: events[0].response.id, status: 'failed', error: { code: 'upstream_broken' } },
    })
  })

  test('a full context is a 400, and for Codex the event that it knows', async () => {
    const { send } = await startGateway({
      model: refuses(400, { error: { message: 'maximum context length is 4096' } }),
    })
    expect((await send('/v1/responses', { ...question, stream: true })).status).toBe(400)
    const { text } = await send('/v1/responses', { ...question, stream: true }, { originator: 'codex_exec' })
    expect(eventsIn(text).at(-1).response.error.code).toBe('context_length_exceeded')
  })
})

describe.each([
  ['generateText', generateText],
  ['streamText', streamText],
])("the AI SDK's %s", (_, run) => {
  test.each([true, false])('searches, runs a tool and keeps the evidence over turns, with store %s', async (store) => {
    const model = inOrder(
      (seen) => ({ reasoning: 'Look it up.', ...searches('tides')(seen) }),
      calls('filter_sources', { code: 'console.log(sources.length)' }),
      calls('clock'),
      // For a reasoning model, this SDK sends a message's id back only after reasoning.
      answers('High tide is at 06:42 [1].', { reasoning: 'Enough.' }),
    )
    const { url, model: upstream, engine } = await startGateway({ model, config: { search: { filter_sources: true } } })
    const provider = createOpenAI({ baseURL: `${url}/v1`, apiKey: KEY })
    const clock = { inputSchema: jsonSchema({ type: 'object', properties: {} }), execute: async () => 'noon' }
    const options = {
      model: provider.responses('m'),
      tools: { web_search: provider.tools.webSearch({}), clock },
      stopWhen: stepCountIs(3),
      providerOptions: { openai: { store, forceReasoning: true } },
      maxRetries: 0,
    }
    const first = await run({ ...options, messages: [user('When?')] })
    expect(await first.text).toBe(`High tide is at 06:42 ${LINK}.`)
    expect(await first.sources).toMatchObject([{ url: TIDES[0].url, title: 'Harbour tides' }])

    const messages = [user('When?'), ...(await first.response).messages, user('Sure?')]
    await (await run({ ...options, messages })).text
    const [before, after] = upstream.seen.slice(-2).map(({ body }) => body.messages)
    expect(before.map(({ role }) => role).join()).toBe('user,assistant,tool,assistant,tool,assistant,tool')
    expect(after).toEqual([
      ...before,
      { role: 'assistant', content: 'High tide is at 06:42 [1].', reasoning_content: 'Enough.' },
      user('Sure?'),
    ])
    expect(engine.queries).toHaveLength(1)
  })
})
