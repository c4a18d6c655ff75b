import { describe, expect, test } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'
import { asking, citationsIn, FETCH, question, SEARCH, typesOf, withReply } from '../kit/messages-client.ts'
import { messagesModel, searchesHosted, streamsEvents } from '../kit/messages-model.ts'
import { answers, inOrder, refuses, researches } from '../kit/scripts.ts'
import { TIDES } from '../kit/web.ts'

const onAnthropic = (options) => startGateway({ upstream: messagesModel, ...options })
const chat = { model: 'm', messages: [{ role: 'user', content: 'When is high tide?' }] }
const clock = { type: 'function', function: { name: 'clock', parameters: {} } }
const reasons = (usage) => (seen) => ({ ...researches()(seen), reasoning: 'Hm.', usage })
const refusal = (message) => refuses(400, { type: 'error', error: { type: 'invalid_request_error', message } })

test('another format’s history is made valid', async () => {
  const { openai, model } = await onAnthropic({ model: answers('{}') })
  const round = [
    {
      role: 'assistant',
      content: ' ',
      tool_calls: [{ ...clock, id: 'f.clock:0', function: { name: 'clock', arguments: '' } }],
    },
    { role: 'tool', tool_call_id: 'f.clock:0', content: '' },
  ]
  const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }
  const schema = { type: 'object', properties: { at: { type: 'object', properties: {} } } }
  await openai.chat.completions.create({
    model: 'm',
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'assistant', content: 'Hello.', reasoning_content: 'Unsigned.' },
      { role: 'user', content: [image] },
      ...round,
      ...round,
      { role: 'system', content: 'Now answer.' },
    ],
    tools: [clock],
    temperature: 1.5,
    stop: ['\n', 'END'],
    parallel_tool_calls: false,
    response_format: { type: 'json_schema', json_schema: { name: 'tide', schema } },
  })
  expect(model.refused).toEqual([])
  const [{ body }] = model.seen
  expect(body).toMatchObject({
    max_tokens: 32_000,
    system: [{ text: 'Be brief.' }],
    temperature: 1,
    stop_sequences: ['END'],
    tool_choice: { type: 'auto', disable_parallel_tool_use: true },
    output_config: {
      format: { schema: { additionalProperties: false, properties: { at: { additionalProperties: false } } } },
    },
  })
  expect(body.messages[2].content).toEqual([
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
  ])
  expect(typesOf(body.messages.at(-1))).toEqual(['tool_result', 'text'])
})

test('documents and search results reach Anthropic as they came, and any other model as text or a file', async () => {
  const content = [
    { type: 'document', title: 'Notes', source: { type: 'text', media_type: 'text/plain', data: 'Spring tide.' } },
    { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'JVBERg==' } },
    { type: 'search_result', source: 'https://a.test', title: 'A', content: [{ type: 'text', text: 'Neap tide.' }] },
    { type: 'text', text: 'Which?', cache_control: { type: 'ephemeral' } },
  ]
  const gateways = await Promise.all([onAnthropic(), startGateway()])
  for (const { anthropic } of gateways) await anthropic.messages.create(asking(content))
  const [claude, other] = gateways.map(({ model }) => model.seen[0].body.messages[0].content)
  expect(claude).toEqual(content)
  expect(other).toMatchObject([
    { text: 'Notes\nSpring tide.' },
    { file: { file_data: 'data:application/pdf;base64,JVBERg==' } },
    { text: 'A\nhttps://a.test\nNeap tide.' },
    { text: 'Which?' },
  ])
})

test.each([
  [1500, { type: 'enabled', budget_tokens: 1250 }],
  [3500, { type: 'disabled' }],
])('after %i of 4000 tokens, thinking is %j', async (spent, second) => {
  const { anthropic, model } = await onAnthropic({ model: reasons([100, spent]) })
  const first = { type: 'enabled', budget_tokens: 3000 }
  await anthropic.messages.create({ ...question, thinking: first })
  expect(model.seen.map(({ body }) => body.thinking)).toEqual([first, second])
  expect(model.refused).toEqual([])
})

test('an effort becomes a budget, or adaptive thinking on a model that takes no budget', async () => {
  const { openai, model } = await onAnthropic({
    model: inOrder(refusal('"thinking.type.enabled" is not supported'), answers('Six.')),
  })
  await openai.chat.completions.create({ ...chat, reasoning_effort: 'high', temperature: 0.2 })
  expect(model.seen.map(({ body }) => [body.thinking, body.output_config, body.temperature])).toEqual([
    [{ type: 'enabled', budget_tokens: 16_000 }, undefined, undefined],
    [{ type: 'adaptive' }, { effort: 'high' }, undefined],
  ])
})

test('a model that refuses forcing still searches, and a client’s forced tool is refused by name', async () => {
  const { anthropic, openai, model, engine } = await onAnthropic({
    model: researches(0),
    settings: { model: 'anthropic/claude-opus-5-5' },
  })
  await anthropic.messages.create({ ...question, tool_choice: { type: 'any' } })
  expect([model.seen[0].choice, engine.queries.length]).toEqual(['auto', 1])
  const forced = { ...chat, tools: [clock], tool_choice: 'required' }
  await expect(openai.chat.completions.create(forced)).rejects.toThrow(/forced tool choice cannot be sent/)
})

test('after midnight, thinking that is bound to yesterday’s tools is left out', async () => {
  let today = '2027-01-01T12:00:00Z'
  const { anthropic, model } = await onAnthropic({ model: reasons(), now: () => new Date(today) })
  const request = { ...question, thinking: { type: 'adaptive' } }
  const reply = await anthropic.messages.create(request)
  today = '2027-01-02T12:00:00Z'
  expect((await anthropic.messages.create(withReply(request, reply, 'Sure?'))).stop_reason).toBe('end_turn')
  expect(model.refused).toEqual([expect.stringContaining('bound to a different conversation')])
})

describe.each([
  ['passing through', { ...question, tools: [] }],
  ['in the loop', question],
])('%s', (_, request) => {
  test('an error inside a 200 keeps its status', async () => {
    const model = streamsEvents([{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }])
    const { send } = await onAnthropic({ model })
    const { status, json } = await send('/v1/messages', { ...request, stream: true })
    expect([status, json.error.type]).toEqual([529, 'overloaded_error'])
  })

  test('a stream that breaks off is an error, not an answer', async () => {
    const message = { content: [], usage: {} }
    const { anthropic } = await onAnthropic({ model: streamsEvents([{ type: 'message_start', message }]) })
    await expect(anthropic.messages.stream(request).finalMessage()).rejects.toThrow(/before the answer was finished/)
  })
})

describe('search at the provider', () => {
  const atProvider = (options) =>
    onAnthropic({ model: searchesHosted('tides', TIDES), settings: { web_search: 'provider' }, ...options })
  const blocking = (...blocked_domains) => ({ config: { keys: { tests: { key: KEY, blocked_domains } } } })

  test('a Chat Completions client gets its citations', async () => {
    const { openai, model, engine } = await atProvider()
    const web_search_options = { user_location: { type: 'approximate', approximate: { country: 'KR' } } }
    const { choices } = await openai.chat.completions.create({ ...chat, web_search_options })
    expect(choices[0].message.annotations).toMatchObject([{ url_citation: { url: TIDES[0].url } }])
    expect(model.seen[0].hosted).toEqual([{ ...SEARCH, user_location: { type: 'approximate', country: 'KR' } }])
    expect(engine.queries).toEqual([])
  })

  test('the key’s rule is declared, an unknown version is not, and the blocks go back as they came', async () => {
    const { anthropic, model } = await atProvider(blocking('bad.test'))
    const request = { ...question, tools: [{ ...SEARCH, type: 'web_search_20990101', max_uses: 2 }] }
    const reply = await anthropic.messages.create(request)
    expect(citationsIn(reply)).toMatchObject([{ cited_text: TIDES[0].content }])
    expect(reply.usage.server_tool_use.web_search_requests).toBe(1)
    await anthropic.messages.create(withReply(request, reply, 'Sure?'))
    expect(model.seen[1].hosted).toEqual([
      { ...SEARCH, type: 'web_search_20260318', max_uses: 2, blocked_domains: ['bad.test'] },
    ])
    expect(model.seen[1].body.messages[1].content).toEqual(reply.content)
  })

  test.each([
    [FETCH, 'a.test/secret', /blocked path, "a.test\/secret"/],
    [{ ...SEARCH, allowed_domains: ['a.test'] }, 'inner.a.test', /blocks parts of them/],
  ])('a rule that it cannot keep is refused by name', async (tool, blocked, cause) => {
    const { anthropic, model } = await atProvider(blocking(blocked))
    await expect(anthropic.messages.create({ ...question, tools: [tool] })).rejects.toThrow(cause)
    expect(model.seen).toEqual([])
  })
})
