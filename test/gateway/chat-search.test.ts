import { describe, expect, test, vi } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { answers, calls, deferred, inOrder, inPieces, refuses, researches, searches } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'
import { TIDES } from '../kit/web.ts'

const question = { model: 'm', messages: [{ role: 'user', content: 'When is high tide?' }], web_search_options: {} }
const fn = (name) => ({ type: 'function', function: { name, parameters: { type: 'object', properties: {} } } })
const forced = {
  model: 'm',
  messages: question.messages,
  tools: [fn('litellm_web_search')],
  tool_choice: { type: 'function', function: { name: 'litellm_web_search' } },
}
const LINK = '([tides.test](https://tides.test/harbour))'

describe.each([false, true])('with stream %s', (stream) => {
  const ask = async (openai, request) => {
    const completion = stream
      ? await openai.chat.completions
          .stream({ ...request, stream_options: { include_usage: true } })
          .finalChatCompletion()
      : await openai.chat.completions.create(request)
    return { ...completion.choices[0], usage: completion.usage, model: completion.model }
  }

  test.each([
    ['web_search_options', question, {}],
    ['litellm_web_search', forced, {}],
    [':online', { model: 'm:online', messages: question.messages }, {}],
    ['web_search: always', { model: 'm', messages: question.messages }, { web_search: 'always' }],
  ])('%s gives a cited answer after one search', async (_, request, settings) => {
    const { openai, engine, model } = await startGateway({ settings })
    const reply = await ask(openai, request)
    expect(reply).toMatchObject({ finish_reason: 'stop', model: request.model })
    expect(reply.message.content).toBe(`High tide is at 06:42 ${LINK}.`)
    expect(reply.message.tool_calls).toBeUndefined()
    expect(reply.message.annotations).toMatchObject([
      {
        type: 'url_citation',
        url_citation: { url: TIDES[0].url, title: 'Harbour tides', start_index: 22, end_index: 64 },
      },
    ])
    expect(engine.queries).toEqual(['tide times'])
    expect(model.seen.map(({ body }) => [body.model, body.web_search_options])).toEqual(
      Array(2).fill(['upstream-model', undefined]),
    )
    expect(model.seen[1].choice).toBe('auto')
  })

  test('usage is summed over the rounds, and charged to the key without the query (B26)', async () => {
    const model = inOrder(
      calls('web_search', { query: 'secret tides' }, { usage: [100, 20] }),
      answers('Done.', { usage: [900, 80] }),
    )
    const { openai, send, logs } = await startGateway({ model })
    expect((await ask(openai, question)).usage).toMatchObject({
      prompt_tokens: 1000,
      completion_tokens: 100,
      total_tokens: 1100,
    })
    expect((await send('/v1/usage')).json.data).toMatchObject([
      { key: 'tests', searches: 1, input_tokens: 1000, output_tokens: 100 },
    ])
    expect(logs[0]).toMatchObject({
      key: 'tests',
      status: 200,
      searches: 1,
      input_tokens: 1000,
      id: expect.stringMatching(/^req_/),
    })
    expect(JSON.stringify(logs)).not.toMatch(/tide|key-of/)
  })

  test('at the round limit the client gets its own call, and none of ours (B3)', async () => {
    const model = (seen) => ({
      calls: [
        { name: 'web_search', arguments: { query: `q${seen.results.length}` } },
        ...(seen.results.length >= 2 ? [{ name: 'get_time', arguments: {} }] : []),
      ],
    })
    const { openai, engine } = await startGateway({ model, config: { max_rounds: 2 } })
    const reply = await ask(openai, { ...question, tools: [fn('get_time')] })
    expect(engine.queries).toEqual(['q0', 'q1'])
    expect(reply.finish_reason).toBe('tool_calls')
    expect(reply.message.tool_calls.map((call) => call.function.name)).toEqual(['get_time'])
  })

  test('a model that will not stop searching still ends in the evidence', async () => {
    const { openai, engine, model } = await startGateway({ model: searches('tides'), config: { max_rounds: 2 } })
    const reply = await ask(openai, question)
    expect(engine.queries).toHaveLength(2)
    expect(model.seen.map(({ choice, tools }) => [choice, tools.length])).toEqual([
      ['auto', 2],
      ['auto', 2],
      ['none', 2],
      ['auto', 0],
    ])
    expect(model.seen[2].results[1]).toContain('Answer now')
    expect(reply.finish_reason).toBe('stop')
    expect(reply.message.content).toContain(`06:42 today. ${LINK}`)
  })

  test("a search beside the client's call is run, and the next turn sees it, also after a restart", async () => {
    const both = () => ({
      text: 'Let me look.',
      calls: [
        { name: 'get_time', arguments: {} },
        { name: 'web_search', arguments: { query: 'tides' } },
      ],
    })
    const gateway = await startGateway({ model: inOrder(both, answers('At 06:42 [1].')) })
    const request = { ...question, tools: [fn('get_time')] }
    const { message } = await ask(gateway.openai, request)
    expect(message.tool_calls).toHaveLength(1)

    const { openai } = await gateway.restart()
    const result = { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'noon' }
    const next = await ask(openai, { ...request, messages: [...request.messages, message, result] })
    expect(next.message.content).toBe(`At 06:42 ${LINK}.`)
    expect(gateway.engine.queries).toEqual(['tides'])
    expect(gateway.model.seen[1].body.messages.slice(1)).toMatchObject([
      { role: 'assistant', content: 'Let me look.', tool_calls: [{ id: 'call_1' }, { id: 'call_2' }] },
      { role: 'tool', tool_call_id: 'call_1', content: 'noon' },
      { role: 'tool', tool_call_id: 'call_2', content: expect.stringContaining('06:42') },
    ])
  })

  test("the client's own web_search stays the client's, and ours is renamed", async () => {
    const { openai, engine, model } = await startGateway({
      model: inOrder(searches('tides'), calls('web_search', { query: 'mine' })),
    })
    const reply = await ask(openai, { ...question, tools: [fn('web_search')] })
    expect(model.seen[0].tools).toEqual(['doornote_web_search', 'fetch_url', 'web_search'])
    expect(engine.queries).toEqual(['tides'])
    expect(reply.message.tool_calls).toMatchObject([
      { function: { name: 'web_search', arguments: '{"query":"mine"}' } },
    ])
  })

  test('offsets count code points, wherever the text is cut (B19)', async () => {
    const results = [{ url: 'https://stats.test/서울', title: '서울 인구', content: '서울의 인구는 약 940만 명이다.' }]
    const { openai } = await startGateway({
      model: researches(1, inPieces('😀 서울의 인구는 약 940만 명이다. [1]', 1)),
      results,
    })
    const { content, annotations } = (await ask(openai, question)).message
    const { start_index, end_index, url } = annotations[0].url_citation
    expect(content).toBe(`😀 서울의 인구는 약 940만 명이다. ([stats.test](${url}))`)
    expect([...content].slice(start_index, end_index).join('')).toBe(`([stats.test](${url}))`)
  })

  test('a model that ignores forcing is asked for a query, and its first answer is not shown (B4)', async () => {
    const model = inOrder(answers('From memory: noon.'), answers('Query: "pgvector hnsw ef_search"'), answers('Done.'))
    const { openai, engine } = await startGateway({ model })
    const content = 'Please look this up for me. I need the details of pgvector hnsw ef_search and keep it short.'
    const reply = await ask(openai, { ...forced, messages: [{ role: 'user', content }] })
    expect(engine.queries).toEqual(['pgvector hnsw ef_search'])
    expect(reply.message.content).toBe('Done.')
  })

  test('a response schema is applied in the last round only, and the JSON takes no link', async () => {
    const model = inOrder(searches('tides'), answers('I know enough.'), answers('{"time":"06:42 [1]"}'))
    const gateway = await startGateway({ model })
    const response_format = { type: 'json_schema', json_schema: { name: 'tide', schema: { type: 'object' } } }
    expect((await ask(gateway.openai, { ...question, response_format })).message.content).toBe('{"time":"06:42"}')
    expect(gateway.model.seen.map(({ body }) => body.response_format)).toEqual([undefined, undefined, response_format])
  })
})

test('parallel searches run at once, and their results come in call order', async () => {
  const second = deferred()
  const results = async (query) => {
    if (query === 'first') await second.opened
    else second.open()
    return [{ url: `https://${query}.test/`, title: query, content: `About ${query}.` }]
  }
  const { openai, model } = await startGateway({
    model: inOrder(searches('first', 'second'), answers('Done.')),
    results,
  })
  await openai.chat.completions.create(question)
  expect(model.seen[1].results.map((text) => text.split('\n')[0])).toEqual(['[1] first', '[2] second'])
})

test('text reaches the client as it comes, in every round (B16)', async () => {
  const [before, after] = [deferred(), deferred()]
  const model = inOrder(
    calls('web_search', { query: 'tides' }, { text: 'Let me look.', pause: (at) => at === 1 && before.opened }),
    answers(['Nearly ', 'there.'], { pause: (at) => at === 1 && after.opened }),
  )
  const { openai } = await startGateway({ model })
  let text = ''
  for await (const chunk of await openai.chat.completions.create({ ...question, stream: true })) {
    text += chunk.choices[0].delta.content ?? ''
    if (text.includes('look.')) before.open()
    if (text.includes('Nearly')) after.open()
  }
  expect(text).toBe('Let me look.\n\nNearly there.')
})

test("the tool's description gives the user's own date, with no time of day (B10)", async () => {
  const { openai, model } = await startGateway({
    now: () => new Date('2027-03-01T16:00:00Z'),
    config: { time_zone: 'UTC' },
  })
  const user_location = { type: 'approximate', approximate: { timezone: 'Asia/Seoul' } }
  await openai.chat.completions.create({ ...question, web_search_options: { user_location } })
  await openai.chat.completions.create(question)
  const descriptions = [0, 2].map((at) => model.seen[at].body.tools[0].function.description)
  expect(descriptions).toEqual([expect.stringMatching(/ 2027-03-02\.$/), expect.stringMatching(/ 2027-03-01\.$/)])
})

test('each round only appends to the prompt, and unknown fields travel along', async () => {
  const { openai, model } = await startGateway({ model: researches(3) })
  const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA', detail: 'low' } }
  const content = [{ type: 'text', text: 'Tides?', cache_control: { type: 'ephemeral' } }, image]
  const messages = [{ role: 'user', name: 'kim', content }]
  await openai.chat.completions.create({ ...question, messages, chat_template_kwargs: { enable_thinking: false } })
  const bodies = model.seen.map(({ body }) => body)
  expect(bodies[0]).toMatchObject({ messages, chat_template_kwargs: { enable_thinking: false } })
  for (const [at, body] of bodies.slice(1).entries())
    expect({ ...body, messages: body.messages.slice(0, -2) }).toEqual(bodies[at])
})

test('the output limit spans the rounds', async () => {
  const { openai, model } = await startGateway({ model: researches(5) })
  const reply = await openai.chat.completions.create({ ...question, max_completion_tokens: 50 })
  expect(model.seen.map(({ body }) => body.max_completion_tokens)).toEqual([50, 30, 10])
  expect(reply.choices[0].finish_reason).toBe('length')
})

test('an upstream that refuses forcing still gets its search', async () => {
  const model = (seen) =>
    seen.choice === 'auto'
      ? researches()(seen)
      : refuses(400, { error: { message: 'no tool_choice while thinking' } })()
  const { openai, engine } = await startGateway({ model })
  expect((await openai.chat.completions.create(forced)).choices[0].message.content).toContain(LINK)
  expect(engine.queries).toHaveLength(1)
})

test.each([
  ['has tool_calling: false', { tool_calling: false }],
  ['turns out to take no tools', {}],
])('for a model that %s, the search is done first', async (_, settings) => {
  const plain = inOrder(answers('harbour tide'), answers('At 06:42 [1].'))
  const script = (seen) =>
    seen.tools.length > 0 ? refuses(400, { error: { message: 'gemma does not support tools' } })() : plain(seen)
  const { openai, engine, model } = await startGateway({ model: script, settings })
  expect((await openai.chat.completions.create(question)).choices[0].message.content).toBe(`At 06:42 ${LINK}.`)
  expect(engine.queries).toEqual(['harbour tide'])
  expect(model.seen.at(-1).body.messages).toEqual([
    { role: 'user', content: expect.stringMatching(/High tide at the harbour/) },
  ])
})

test.each([
  [
    'blocked engines (B31)',
    (_, response) => void response.end(JSON.stringify({ results: [], unresponsive_engines: [['ddg', 'CAPTCHA']] })),
    /failed.*ddg/,
  ],
  ['a 403 (B31)', (_, response) => void response.writeHead(403).end('Forbidden'), /failed.*search\.formats/],
  ['no hits (B31)', () => [], /^The search found no results/],
])('the model is told of %s, and the request succeeds', async (_, results, told) => {
  const { openai, model } = await startGateway({ results, model: researches(1, 'Sorry.') })
  expect((await openai.chat.completions.create(question)).choices[0].message.content).toBe('Sorry.')
  expect(model.seen[1].results[0]).toMatch(told)
})

test('arguments that are not JSON come back to the model as an error', async () => {
  const { openai, model, engine } = await startGateway({
    model: inOrder(calls('web_search', '{"query": '), researches(2)),
  })
  await openai.chat.completions.create(question)
  expect(model.seen[1].results[0]).toMatch(/failed.*JSON object.*"query"/)
  expect(engine.queries).toHaveLength(1)
})

test('after a client leaves during a search, no further round is asked for', async () => {
  const { openai, engine, model, logs, stop } = await startGateway({ results: () => new Promise(() => {}) })
  const leaving = new AbortController()
  const asking = openai.chat.completions.create(question, { signal: leaving.signal }).catch(() => 'left')
  await vi.waitUntil(() => engine.queries.length === 1, 10_000)
  leaving.abort()
  await asking
  await vi.waitUntil(() => logs.length === 1, 10_000)
  await stop()
  await vi.waitUntil(() => engine.abandoned === 1, 10_000)
  expect(model.seen).toHaveLength(1)
  expect(logs[0].status).toBe(499)
})

test.each([question, { model: 'm', messages: question.messages }])(
  'a client that leaves stops the model',
  async (request) => {
    const { openai, model } = await startGateway({
      model: answers(['a', 'b'], { pause: (at) => at === 1 && new Promise(() => {}) }),
    })
    for await (const chunk of await openai.chat.completions.create({ ...request, stream: true }))
      if (chunk.choices[0].delta.content) break
    await vi.waitFor(() => expect(model.abandoned).toBe(1), 10_000)
  },
)

test('the caller can see that a query was masked, and every step on request', async () => {
  const { send, engine, model } = await startGateway({
    model: inOrder(searches('who is kim@example.org'), answers('No one.')),
  })
  const { doornote } = (await send('/v1/chat/completions', { ...question, doornote: { trace: true } })).json
  expect(engine.queries[0]).not.toContain('kim@')
  expect(doornote).toMatchObject({
    masked: ['email'],
    steps: [
      { type: 'call', tool: 'web_search', input: { query: engine.queries[0] }, ran_by: 'gateway' },
      { type: 'model', input_tokens: 100 },
      { type: 'result', engine: 'searxng', text: model.seen[1].results[0], sources: [{ number: 1 }, { number: 2 }] },
      { type: 'model' },
    ],
  })
})

test.each([
  { plugins: [{ id: 'web' }] },
  { search_parameters: { mode: 'auto' } },
  { enable_search: true },
  { tools: [{ type: 'browser_search' }] },
])("a provider's own search switch %j is capped, and refused where a rule cannot bind it", async (field) => {
  const keys = {
    capped: { key: 'key-with-a-cap', searches_per_day: 1 },
    bound: { key: 'key-with-a-rule', blocked_domains: ['ads.test'] },
    barred: { key: 'key-with-no-search', tools: ['fetch_url'] },
  }
  const choices = [{ message: { content: 'Hello.' }, finish_reason: 'stop' }]
  const model = await serve((_, response) => sendJson(response, { choices }))
  const { send } = await startGateway({ settings: { base_url: model.url }, config: { keys } })
  const statuses = []
  for (const { key } of [keys.capped, keys.capped, keys.bound, keys.barred]) {
    const body = { model: 'm', messages: question.messages, ...field }
    statuses.push((await send('/v1/chat/completions', body, { authorization: `Bearer ${key}` })).status)
  }
  expect(statuses).toEqual([200, 429, 400, 403])
  expect(model.requests.map(({ json }) => json)).toMatchObject([field])
})
