import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { asking, eventsIn, fn, LINK, question, refusalOf, SEALED, typesOf, user } from '../kit/responses.ts'
import { responsesModel, searchesItself, sendEvents } from '../kit/responses-model.ts'
import { answers, calls, deferred, inOrder, inPieces, refuses, searches } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'
import { TIDES } from '../kit/web.ts'

const start = (options) => startGateway({ upstream: responsesModel, ...options })
const atProvider = { web_search: 'provider' }
const vllm = { ...atProvider, model: 'hosted_vllm/gpt-oss', api: undefined }
const chat = { model: 'm', messages: [user('When is high tide?')] }
const streams = (events) => () => ({ raw: (response) => sendEvents(response, events) })
const created = { type: 'response.created', response: { id: 'resp_1', output: [] } }

/** A stand-in that refuses nothing, and answers each request with the next list of items. */
const lenient = (outputs) => async () => {
  const server = await serve((_, response) => sendJson(response, { id: 'resp_1', output: outputs.shift() ?? [] }))
  return Object.assign(server, {
    settings: { model: 'azure/gpt', api: 'responses', base_url: `${server.url}/openai/v1` },
  })
}

describe.each([false, true])('with stream %s', (stream) => {
  const ask = asking(stream)
  const askChat = async (openai, request) =>
    stream
      ? openai.chat.completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : openai.chat.completions.create(request)

  test('a Chat client searches on a stateless upstream, which gets its reasoning and phase back', async () => {
    const model = inOrder(
      (seen) => ({ reasoning: 'Look it up.', text: 'Looking.', phase: 'commentary', ...searches('tides')(seen) }),
      answers('High tide is at 06:42 [1].', { phase: 'final_answer', usage: [900, 80, 700] }),
    )
    const { openai, model: upstream } = await start({ model })
    const { choices, usage } = await askChat(openai, { ...chat, web_search_options: {}, reasoning_effort: 'low' })
    expect(choices[0].message.content).toBe(`Looking.\n\nHigh tide is at 06:42 ${LINK}.`)
    expect(usage).toMatchObject({ prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 700 } })
    expect(upstream.seen[1].body).toMatchObject({
      store: false,
      reasoning: { effort: 'low' },
      tools: [{ strict: false }, { strict: false }],
      input: [{}, { type: 'reasoning' }, { content: 'Looking.', phase: 'commentary' }, { type: 'function_call' }, {}],
    })
  })

  test('a plain request passes through whole, and its caller alone can go on from it', async () => {
    const model = inOrder(calls('clock', {}, { reasoning: 'The clock.' }), answers('Noon.'))
    const keys = { tests: { key: KEY }, other: { key: 'key-of-another-team' } }
    const { openai, url, model: upstream } = await start({ model, config: { keys } })
    const request = { model: 'm', input: 'Time?', tools: [fn('clock')], metadata: { a: 'b' } }
    const first = await ask(openai, request)
    expect(upstream.seen[0].body).toEqual({ ...request, model: 'upstream-model', ...(stream && { stream }) })
    expect(first).toMatchObject({ model: 'm', output: [{ id: 'rs_1' }, { call_id: 'call_2' }] })

    const result = { type: 'function_call_output', call_id: 'call_2', output: 'noon' }
    await ask(openai, { ...request, previous_response_id: first.id, input: [result] })
    await ask(openai, { ...request, input: [user('Time?'), ...first.output, result] })
    for (const { body } of upstream.seen.slice(1)) expect(body.input[1].id).toBe('rs_1')

    const other = clientsOf(url, 'key-of-another-team').openai
    await ask(other, { ...request, input: [first.output[0], { role: 'assistant', content: 'Hm.' }, user('Go on')] })
    expect(upstream.requests.at(-1).text).not.toContain('rs_1')
  })

  test("the provider's search is shown in Chat, with its link as the one citation", async () => {
    const model = searchesItself(inPieces(`🌊 High tide is at 06:42. ${LINK} See [the chart](https://chart.test/).`))
    const { openai, engine, model: upstream } = await start({ model, settings: atProvider })
    const user_location = { type: 'approximate', approximate: { country: 'KR' } }
    const { message } = (await askChat(openai, { ...chat, web_search_options: { user_location } })).choices[0]
    expect(upstream.seen[0].hosted).toEqual({
      type: 'web_search',
      user_location: { type: 'approximate', country: 'KR' },
    })
    expect(message.content).toBe(`🌊 High tide is at 06:42. ${LINK} See [the chart](https://chart.test/).`)
    expect(message.annotations).toMatchObject([{ url_citation: { url: TIDES[0].url, start_index: 25, end_index: 67 } }])
    expect(engine.queries).toEqual([])
  })

  test("the gateway's domain rule binds the provider's search, whose items go back to it", async () => {
    const config = { allowed_domains: ['tides.test'] }
    const { openai, model } = await start({ model: searchesItself(), settings: atProvider, config })
    const request = { ...question, ...SEALED, max_tool_calls: 3, tools: [{ type: 'web_search_preview' }] }
    const first = await ask(openai, request)
    expect(model.seen[0].body).toMatchObject({
      max_tool_calls: 3,
      tools: [{ type: 'web_search', filters: { allowed_domains: ['tides.test'] } }],
    })
    expect(first.output_text).toBe(`High tide is at 06:42. ${LINK}`)
    await ask(openai, { ...request, input: [user('When?'), ...first.output, user('Sure?')] })
    expect(model.seen[1].body.input).toMatchObject([{}, { id: 'ws_1' }, { content: first.output_text }, {}])
  })
})

test("LiteLLM's vLLM request reaches /v1/responses with both tools intact", async () => {
  const { openai, model, engine } = await start({ model: searchesItself(), settings: vllm })
  const tools = [{ type: 'web_search_preview' }, fn('web_search_preview')]
  const request = { ...question, tools, instructions: 'Search once.', tool_choice: 'auto', temperature: 0 }
  expect((await openai.responses.create(request)).output_text).toContain('06:42')
  expect(model.requests).toMatchObject([{ path: '/v1/responses' }])
  expect(model.seen[0].body).toEqual({ ...request, model: 'gpt-oss' })
  await openai.responses.create(question)
  await openai.chat.completions.create({ ...chat, web_search_options: {} })
  expect(model.seen.map(({ hosted }) => hosted)).toEqual(Array(3).fill({ type: 'web_search_preview' }))
  expect(engine.queries).toEqual([])
})

test.each([
  ['A domain rule for', vllm, ['a.test']],
  ['"a.test/docs"', atProvider, ['a.test/docs']],
  ['more than 100 domains', atProvider, Array.from({ length: 101 }, (_, index) => `d${index}.test`)],
])('a rule that the provider cannot keep is refused: %s', async (words, settings, allowed_domains) => {
  const { openai, model } = await start({ settings })
  const tools = [{ type: 'web_search', filters: { allowed_domains } }]
  const error = await refusalOf(openai.responses.create({ ...question, tools }))
  expect(error).toMatchObject({ status: 400, message: expect.stringContaining(words) })
  expect(model.seen).toEqual([])
})

test("a provider's links become the same citations wherever its chunks are cut", async () => {
  const text = `😀 (see [a]) 서울은 맑다. ([weather.test](https://weather.test/seoul)) Tide: 06:42 ${LINK} ${LINK}\n[x](y)`
  let pieces = [text]
  const { openai } = await start({ model: () => searchesItself(pieces)(), settings: atProvider })
  const request = { model: 'm:online', input: 'When?' }
  const { content } = (await openai.responses.create(request)).output[1]
  expect(content).toMatchObject([{ text, annotations: [{}, {}, {}] }])
  const property = fc.asyncProperty(fc.uniqueArray(fc.nat(text.length), { maxLength: 40 }), async (cuts) => {
    const places = [0, ...cuts, text.length].toSorted((a, b) => a - b)
    pieces = places.slice(1).map((end, index) => text.slice(places[index], end))
    expect((await asking(true)(openai, request)).output[1].content).toEqual(content)
  })
  await fc.assert(property, { seed: 4, numRuns: 25 })
})

test('a link that is never closed does not hold the text back for good', async () => {
  const seen = deferred()
  const pause = (index) => index === 1 && seen.opened
  const { openai } = await start({
    model: searchesItself([`[${'a'.repeat(2001)}`, '.'], { pause }),
    settings: atProvider,
  })
  const stream = openai.responses.stream({ model: 'm:online', input: 'When?' })
  stream.on('response.output_text.delta', seen.open)
  expect((await stream.finalResponse()).output_text).toHaveLength(2003)
})

test("OpenAI's own server gets every tool as it was declared, beside our search", async () => {
  const custom = {
    type: 'custom_tool_call',
    id: 'ctc_1',
    call_id: 'call_1',
    name: 'patch',
    namespace: 'edit',
    input: 'x',
  }
  const shell = { type: 'local_shell_call', id: 'lsh_1', call_id: 'call_2', action: { command: ['ls'] } }
  const search = { type: 'function_call', call_id: 'call_0', name: 'web_search', arguments: '{"query":"tides"}' }
  const { openai, model } = await start({ upstream: lenient([[search], [shell], [custom]]) })
  const own = [
    { type: 'namespace', name: 'edit', description: 'Edits', tools: [{ type: 'custom', name: 'patch' }] },
    { type: 'local_shell' },
  ]
  const request = { ...question, tools: [...question.tools, ...own] }
  const first = await openai.responses.create(request)
  expect(model.requests[0].json.tools.slice(2)).toEqual(own)
  expect(typesOf(first.output)).toEqual(['web_search_call', 'local_shell_call'])

  const ran = { type: 'local_shell_call_output', call_id: 'call_2', output: 'a.txt' }
  const second = await openai.responses.create({ ...request, previous_response_id: first.id, input: [ran] })
  expect(model.requests[2].json.input.slice(-2)).toEqual([shell, ran])
  expect(second.output).toMatchObject([{ type: custom.type, name: 'patch', namespace: 'edit', input: 'x' }])

  const patched = { type: 'custom_tool_call_output', call_id: second.output[0].call_id, output: 'ok' }
  await openai.responses.create({ ...request, previous_response_id: second.id, input: [patched] })
  expect(model.requests[3].json.input.slice(-2)).toEqual([
    { ...custom, id: undefined },
    { ...patched, call_id: 'call_1' },
  ])
})

test('an upstream that gives every response one id still has a history', async () => {
  const { openai, model } = await start({ upstream: lenient([]) })
  let id
  for (const input of ['one', 'two', 'three']) {
    id = (await openai.responses.create({ model: 'm', input, previous_response_id: id })).id
  }
  expect(model.requests[2].json.input.map(({ content }) => content)).toEqual(['one', 'two', 'three'])
})

test("another format's images, files, schema and limit are written out, and its stop sequences refused", async () => {
  const { openai, model } = await start({ model: answers('{', { stop: 'length' }) })
  const content = [
    { type: 'image_url', image_url: { url: 'https://a.test/a.png' } },
    { type: 'file', file: { filename: 'a.pdf', file_data: 'data:application/pdf;base64,AAAA' } },
  ]
  const reply = await openai.chat.completions.create({
    model: 'm',
    messages: [{ role: 'system', content: 'Be brief.' }, user(content)],
    max_tokens: 5,
    response_format: { type: 'json_schema', json_schema: { name: 'x', schema: { type: 'object' } } },
  })
  expect(reply.choices[0].finish_reason).toBe('length')
  expect(model.seen[0].body).toMatchObject({
    instructions: 'Be brief.',
    max_output_tokens: 16,
    text: { format: { type: 'json_schema', name: 'x', strict: false } },
    input: [
      {
        content: [
          { type: 'input_image', image_url: 'https://a.test/a.png' },
          { type: 'input_file', filename: 'a.pdf' },
        ],
      },
    ],
  })
  expect((await refusalOf(openai.chat.completions.create({ ...chat, stop: 'x' }))).message).toContain('Stop sequences')
})

test('what a model refuses of our additions is left out, and the request sent again', async () => {
  const model = (seen) => {
    const { include, reasoning } = seen.body
    const message =
      (include.length > 0 && 'Encrypted content is not supported with this model.') ||
      (reasoning.summary && "Unsupported parameter: 'reasoning.summary' is not supported with this model.")
    return message ? refuses(400, { error: { message } })() : { text: 'Hello.' }
  }
  const { openai } = await start({ model })
  const reply = await openai.chat.completions.create({ ...chat, reasoning_effort: 'low' })
  expect(reply.choices[0].message.content).toBe('Hello.')
})

test('interleaved calls, and items that come without deltas, are read whole', async () => {
  const [a, b] = ['a', 'b'].map((name) => ({ type: 'function_call', call_id: name, name, arguments: `{"${name}":1}` }))
  const event = (type, output_index, fields) => ({ type: `response.${type}`, output_index, ...fields })
  const model = streams([
    created,
    event('output_item.done', 0, { item: { type: 'message', content: [{ type: 'output_text', text: 'Both.' }] } }),
    event('output_item.added', 1, { item: a }),
    event('output_item.added', 2, { item: b }),
    event('function_call_arguments.delta', 2, { delta: '{"b"' }),
    event('function_call_arguments.delta', 1, { delta: '{"a"' }),
    event('output_item.done', 2, { item: b }),
    event('output_item.done', 1, { item: a }),
    { type: 'response.completed', response: { id: 'resp_1' } },
  ])
  const { openai } = await start({ model })
  const { output } = await asking(true)(openai, { ...question, tools: [...question.tools, fn('a'), fn('b')] })
  expect(output).toMatchObject([
    { content: [{ text: 'Both.' }] },
    { arguments: a.arguments },
    { arguments: b.arguments },
  ])
})

test('a stream that breaks off fails, and one that passed through does so under its own id', async () => {
  const { send } = await start({ model: streams([created]) })
  expect((await send('/v1/chat/completions', { ...chat, stream: true })).status).toBe(502)
  expect(eventsIn((await send('/v1/responses', { model: 'm', input: 'Hi', stream: true })).text)).toMatchObject([
    { type: 'response.created' },
    { type: 'response.failed', sequence_number: 1, response: { id: 'resp_1', error: { code: 'upstream_broken' } } },
  ])
})
