import { createAnthropic } from '@ai-sdk/anthropic'
import { generateText, jsonSchema, stepCountIs, streamText } from 'ai'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { MAX_HELD_INPUT } from '../../src/models/formats/messages/serve/block-stream.ts'
import { chatModel, chunkOf } from '../kit/chat-model.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import {
  asking,
  CLOCK,
  citationsIn,
  FETCH,
  messageOf,
  question,
  SEARCH,
  textIn,
  typesOf,
  withReply,
} from '../kit/messages-client.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { answers, calls, deferred, inOrder, inPieces, refuses, researches, searches } from '../kit/scripts.ts'
import { article, site, TIDES } from '../kit/web.ts'

const PAIR = ['server_tool_use', 'web_search_tool_result']
const UPSTREAMS = [
  ['Chat Completions', chatModel],
  ['Messages', messagesModel],
]

describe.each([false, true])('with stream %s', (stream) => {
  test.each(UPSTREAMS)('a forced search runs once on %s, and is cited (B1, B2)', async (_, upstream) => {
    const { anthropic, engine, model } = await startGateway({ upstream })
    const forced = {
      ...question,
      tools: [{ ...SEARCH, max_uses: 8 }],
      tool_choice: { type: 'tool', name: 'web_search' },
    }
    const reply = await messageOf(anthropic, forced, stream)
    expect(reply).toMatchObject({
      model: 'm',
      stop_reason: 'end_turn',
      usage: { input_tokens: 200, output_tokens: 40 },
    })
    expect(reply.content).toMatchObject([
      { type: 'server_tool_use', id: expect.stringMatching(/^srvtoolu_\w+$/), input: { query: 'tide times' } },
      { tool_use_id: reply.content[0].id, content: TIDES.map(({ url, title }) => ({ url, title, page_age: null })) },
      { text: 'High tide is at 06:42', citations: [{ url: TIDES[0].url, cited_text: TIDES[0].content }] },
      { text: '.' },
    ])
    expect(engine.queries).toEqual(['tide times'])
    expect(model.seen.map(({ choice }) => choice)).toEqual(['web_search', 'auto'])
  })

  test('two searches are two pairs, and are counted (B17)', async () => {
    const { anthropic } = await startGateway({ model: researches(2) })
    const reply = await messageOf(anthropic, question, stream)
    expect(typesOf(reply).slice(0, 4)).toEqual([...PAIR, ...PAIR])
    expect(reply.usage.server_tool_use).toEqual({ web_search_requests: 2, web_fetch_requests: 0 })
  })

  test('a fetched page is cited by code points, after the documents before it', async () => {
    const web = await site({ '/t': article('Tides', '😀 The harbour is calm.', 'High tide is at 06:42 today.') })
    const model = inOrder(calls('fetch_url', { url: `${web.url}/t` }), answers('High tide is at 06:42 [1].'))
    const { anthropic } = await startGateway({ model, site: web })
    const document = { type: 'document', source: { type: 'text', media_type: 'text/plain', data: 'Notes.' } }
    const tools = [{ ...FETCH, citations: { enabled: true } }]
    const reply = await messageOf(
      anthropic,
      asking([document, { type: 'text', text: `${web.url}/t` }], { tools }),
      stream,
    )
    const [cited] = citationsIn(reply)
    expect(cited).toMatchObject({ type: 'char_location', document_index: 1, document_title: 'Tides' })
    expect(cited.cited_text).toContain('High tide is at 06:42')
    const page = [...reply.content[1].content.content.source.data]
    expect(page.slice(cited.start_char_index, cited.end_char_index).join('')).toBe(cited.cited_text)
    expect(reply.usage.server_tool_use.web_fetch_requests).toBe(1)
  })

  test('filtering shows as code execution, and a fault in the code as a failed run', async () => {
    const filters = (code) => calls('filter_sources', { code })
    const model = inOrder(searches('tides'), filters('oops('), filters('console.log(sources.length)'), answers('Two.'))
    const { anthropic } = await startGateway({ model })
    const reply = await messageOf(
      anthropic,
      { ...question, tools: [{ ...SEARCH, type: 'web_search_20260209' }] },
      stream,
    )
    expect(reply.content.slice(2, 6)).toMatchObject([
      { name: 'code_execution', input: { code: 'oops(' } },
      { type: 'code_execution_tool_result', content: { return_code: 1, stderr: expect.stringContaining('failed') } },
      { name: 'code_execution' },
      { content: { type: 'code_execution_result', return_code: 0, stdout: expect.stringMatching(/^2/) } },
    ])
    const next = await anthropic.messages.create({ ...question, container: reply.container.id })
    expect(next.stop_reason).toBe('end_turn')
  })

  test('the Vercel AI SDK reads search, fetch and citations over two turns', async () => {
    const web = await site({ '/t': article('Tides', 'Low tide is at 12:55 today.') })
    const answer = answers('High tide is at 06:42 [1]. Low tide is at 12:55 [3].')
    const script = inOrder(searches('tides'), calls('fetch_url', { url: `${web.url}/t` }), answer)
    const { url, model } = await startGateway({ model: script, site: web, config: { search: { read_pages: 0 } } })
    const provider = createAnthropic({ baseURL: `${url}/v1`, apiKey: KEY })
    const tools = {
      web_search: provider.tools.webSearch_20250305(),
      web_fetch: provider.tools.webFetch_20250910({ citations: { enabled: true } }),
    }
    const run = (messages) =>
      (stream ? streamText : generateText)({
        model: provider('m'),
        tools,
        messages,
        maxOutputTokens: 4000,
        maxRetries: 0,
      })
    const asked = [{ role: 'user', content: `Tides? See ${web.url}/t` }]
    const first = await run(asked)
    expect(await first.text).toBe('High tide is at 06:42. Low tide is at 12:55.')
    expect((await first.sources).map((source) => source.url)).toContain(TIDES[0].url)
    const second = await run([...asked, ...(await first.response).messages, { role: 'user', content: 'Again?' }])
    expect(await second.finishReason).toBe('stop')
    expect(model.seen[3].results).toEqual(model.seen[2].results)
  })

  const search = searches('tides')
  const filters = (code) => calls('filter_sources', { code })
  test.each([
    ['code, right and wrong', [search, filters('oops('), filters('console.log(1)')], 3],
    [
      "a search beside the client's call",
      [(seen) => ({ calls: [...search(seen).calls, ...calls('clock')().calls] })],
      2,
    ],
    ['failed calls', [searches('', 'tides')], 2],
    ['a pause', Array(10).fill(search), 10],
  ])('the Vercel AI SDK carries %s into the next turn', async (_, steps, results) => {
    const { url, model } = await startGateway({ model: inOrder(...steps, answers('High tide is at 06:42 [1].')) })
    const provider = createAnthropic({ baseURL: `${url}/v1`, apiKey: KEY })
    const clock = { inputSchema: jsonSchema(CLOCK.input_schema), execute: async () => 'noon' }
    const tools = { web_search: provider.tools.webSearch_20260209(), clock }
    const options = { model: provider('m'), tools, maxOutputTokens: 4000, maxRetries: 0, stopWhen: stepCountIs(3) }
    const run = (messages) => (stream ? streamText : generateText)({ ...options, messages })
    const first = await run(question.messages)
    const second = await run([
      ...question.messages,
      ...(await first.response).messages,
      { role: 'user', content: 'So?' },
    ])
    expect(await second.text).toBe('High tide is at 06:42.')
    const [before, after] = model.seen.slice(-2).map(({ body }) => body.messages)
    expect(after.slice(0, before.length)).toEqual(before)
    expect(model.seen.at(-1).results).toHaveLength(results)
  })

  test.each([
    ['', {}],
    ['null', {}],
    ['{"a":1}}', { invalid_json: '{"a":1}}' }],
    ['[1]', { invalid_json: '[1]' }],
    ['now please', { invalid_json: 'now please' }],
  ])("a client's call written as %j has an object for its input", async (written, input) => {
    const { anthropic } = await startGateway({ model: calls('clock', written) })
    const { content } = await messageOf(anthropic, { ...question, tools: [CLOCK] }, stream)
    expect(content.map((block) => block.input)).toEqual([input])
  })
})

test.each([
  ['web_search_20250305', {}, false],
  ['web_search_20260209', {}, true],
  ['web_search_20260209', { allowed_callers: ['direct'] }, false],
  ['web_search_20260318', { response_inclusion: 'excluded' }, true],
  ['web_search_20990101', {}, true],
])('%s %j searches, and is never forwarded (B12)', async (type, options, filters) => {
  const { anthropic, model } = await startGateway()
  const reply = await anthropic.messages.create({ ...question, tools: [{ ...SEARCH, type, ...options }] })
  expect(typesOf(reply).slice(0, 2)).toEqual(PAIR)
  expect(model.seen[0].tools).toEqual(filters ? ['web_search', 'filter_sources'] : ['web_search'])
})

test('a tool choice never goes upstream without tools, and a missing engine is told (B13)', async () => {
  const { anthropic, model } = await startGateway({ config: { engines: [] } })
  const forced = await anthropic.messages.create({ ...question, tool_choice: { type: 'tool', name: 'web_search' } })
  expect(forced.content[1].content.error_code).toBe('unavailable')
  await anthropic.messages.create({ ...question, tools: [], tool_choice: { type: 'auto' } })
  expect(Object.keys(model.seen.at(-1).body)).toEqual(['model', 'messages', 'max_tokens'])
})

test("a client's own web_search stands beside ours, and is the one that tool_choice names", async () => {
  const { anthropic, engine, model } = await startGateway({ model: inOrder(searches('tides'), calls('web_search')) })
  const tools = [SEARCH, { ...CLOCK, name: 'web_search' }]
  const reply = await anthropic.messages.create({
    ...question,
    tools,
    tool_choice: { type: 'tool', name: 'web_search' },
  })
  expect([typesOf(reply), engine.queries]).toEqual([[...PAIR, 'tool_use'], ['tides']])
  expect(model.seen[0]).toMatchObject({ tools: ['doornote_web_search', 'web_search'], choice: 'web_search' })
})

test('litellm_web_search declares a search too', async () => {
  const { anthropic } = await startGateway()
  const reply = await anthropic.messages.create({ ...question, tools: [{ ...CLOCK, name: 'litellm_web_search' }] })
  expect(typesOf(reply)).toEqual([...PAIR, 'text', 'text'])
})

test('the call shows before the search ends, and text before the model ends (B16)', async () => {
  const [search, rest] = [deferred(), deferred()]
  const answer = answers(['The tide ', 'is high ', 'soon.'], { pause: (index) => index === 2 && rest.opened })
  const results = () => search.opened.then(() => TIDES)
  const { anthropic } = await startGateway({ model: inOrder(searches('tides'), answer), results })
  const stream = anthropic.messages.stream(question).on('contentBlock', search.open).on('text', rest.open)
  expect(textIn(await stream.finalMessage())).toBe('The tide is high soon.')
})

test('streamed and unstreamed replies agree wherever chunks are cut (B19)', async () => {
  const answer =
    '😀 오늘 서울은 맑고 최고 기온은 영상 3도입니다[2]. High tide is at 06:42. [1][2]\n\nSee https://tides.test/harbour or `a[1]` [9].'
  let pieces = [answer]
  const { anthropic } = await startGateway({ model: (seen) => researches(1, pieces)(seen) })
  const plain = ({ content }) =>
    JSON.stringify(content, (key, value) => (/id$|^encrypted_|^parsed/.test(key) ? undefined : value))
  const whole = await anthropic.messages.create(question)
  expect(whole.content[2]).toMatchObject({
    text: '😀 오늘 서울은 맑고 최고 기온은 영상 3도입니다',
    citations: [{ url: TIDES[1].url }],
  })
  expect(textIn(whole)).toContain('See https://tides.test/harbour or `a[1]`')
  const cuts = fc.uniqueArray(fc.integer({ min: 1, max: answer.length - 1 }), { maxLength: 40 })
  const property = fc.asyncProperty(cuts, async (at) => {
    pieces = [0, ...at.sort((a, b) => a - b)].map((start, index) => answer.slice(start, at[index]))
    expect(JSON.parse(plain(await messageOf(anthropic, question, true)))).toEqual(JSON.parse(plain(whole)))
  })
  await fc.assert(property, { seed: 19, numRuns: 25, examples: [[inPieces(answer, 1).map((_, index) => index + 1)]] })
})

test('a long input is shown while the model still writes it', async () => {
  const rest = deferred()
  const text = 'a'.repeat(MAX_HELD_INPUT)
  const piece = (part) => `data: ${JSON.stringify(chunkOf({ tool_calls: [{ index: 0, function: part }] }))}\n\n`
  async function raw(response) {
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.write(piece({ name: 'clock', arguments: `{"text":"${text}` }))
    await rest.opened
    response.end(`${piece({ arguments: '"}' })}data: [DONE]\n\n`)
  }
  const { anthropic } = await startGateway({ model: () => ({ raw }) })
  const stream = anthropic.messages
    .stream({ ...question, tools: [CLOCK] })
    .on('inputJson', (json) => json && rest.open())
  expect((await stream.finalMessage()).content[0].input).toEqual({ text })
})

test('a quote is at most 150 characters, and verbatim', async () => {
  const content = `High tide is at 06:42 ${'😀 and the sea stays calm '.repeat(10)}all day.`
  const { anthropic } = await startGateway({ results: [{ ...TIDES[0], content }] })
  const [cited] = citationsIn(await anthropic.messages.create(question))
  expect(cited.cited_text).toBe([...content].slice(0, 150).join(''))
})

test('an allow list holds whatever the engine did (B33)', async () => {
  const hosts = ['docs.test', 'api.docs.test', 'notdocs.test', 'docs.test.other.test']
  const results = hosts.map((host) => ({ url: `https://${host}/`, title: host, content: `Tides of ${host}.` }))
  const { anthropic, model } = await startGateway({ results })
  const reply = await anthropic.messages.create({ ...question, tools: [{ ...SEARCH, allowed_domains: ['docs.test'] }] })
  expect(reply.content[1].content.map(({ title }) => title)).toEqual(hosts.slice(0, 2))
  expect(model.seen[1].text).not.toMatch(/notdocs|other\.test/)
})

describe('a failed call is a result', () => {
  const lastError = ({ content }) => content.findLast(({ type }) => type.endsWith('_tool_result')).content

  test.each([
    ['invalid_tool_input', [searches('')], {}],
    ['query_too_long', [searches('tide '.repeat(500))], {}],
    ['max_uses_exceeded', [searches('a tide', 'b tide')], {}],
    ['unavailable', [searches('tides')], { results: (_, response) => void response.writeHead(500).end() }],
    ['unavailable', [searches('tides')], { config: { engines: [] } }],
    ['too_many_requests', [searches('tides')], { config: { keys: { tests: { key: KEY, searches_per_day: 0 } } } }],
  ])('search: %s', async (error_code, steps, options) => {
    const { anthropic } = await startGateway({ model: inOrder(...steps, answers('Sorry.')), ...options })
    const reply = await anthropic.messages.create({ ...question, tools: [{ ...SEARCH, max_uses: 1 }] })
    expect(lastError(reply)).toEqual({ type: 'web_search_tool_result_error', error_code })
    expect(reply.stop_reason).toBe('end_turn')
  })

  test.each([
    ['invalid_tool_input', 'ftp://x.test/a', {}],
    ['url_too_long', `/${'a'.repeat(250)}`, {}],
    ['url_not_allowed', '/page', { allowed_domains: ['elsewhere.test'] }],
    ['url_not_allowed', '/page', { blocked_domains: ['127.0.0.1'] }],
    ['url_not_allowed', '/closed', {}],
    ['url_not_in_prior_context', '/page', { url_sources: { user_input: { type: 'none' } } }],
    ['url_not_accessible', '/missing', {}],
    ['unsupported_content_type', '/video', {}],
    ['content_too_large', '/huge', {}],
  ])('fetch: %s', async (error_code, path, options) => {
    const web = await site({
      '/page': article('Tides', 'High tide is at 06:42.'),
      '/robots.txt': (response) => response.end('User-agent: *\nDisallow: /closed'),
      '/closed': article('Closed', 'Not for robots.'),
      '/video': (response) => response.writeHead(200, { 'content-type': 'video/mp4' }).end('\0\0\0\x18ftypmp42'),
      '/huge': (response) =>
        response.writeHead(200, { 'content-type': 'application/pdf', 'content-length': 2 ** 30 }).write('%PDF-1.4\n'),
    })
    const url = path.startsWith('/') ? web.url + path : path
    const { anthropic } = await startGateway({
      model: inOrder(calls('fetch_url', { url }), answers('Sorry.')),
      site: web,
    })
    const reply = await anthropic.messages.create(asking(`Read ${url}`, { tools: [{ ...FETCH, ...options }] }))
    expect(lastError(reply)).toEqual({ type: 'web_fetch_tool_result_error', error_code })
  })

  test.each([
    ['max_uses_exceeded', { max_uses: 1 }, {}],
    ['too_many_requests', {}, { fetches_per_day: 1 }],
  ])('a second fetch: %s', async (error_code, options, limits) => {
    const web = await site({ '/t': article('Tides', 'High tide is at 06:42.') })
    const fetches = calls('fetch_url', { url: `${web.url}/t` })
    const config = { keys: { tests: { key: KEY, ...limits } } }
    const { anthropic } = await startGateway({ model: inOrder(fetches, fetches, answers('Sorry.')), site: web, config })
    const reply = await anthropic.messages.create(asking(`${web.url}/t`, { tools: [{ ...FETCH, ...options }] }))
    expect(lastError(reply)).toEqual({ type: 'web_fetch_tool_result_error', error_code })
  })
})

describe('errors have the shape of Anthropic’s', () => {
  const tool = (options) => ({ tools: [{ ...SEARCH, ...options }] })
  const only = { client_tool_results: { type: 'only', tools: [{ type: 'tool_reference', name: 'gone' }] } }

  test.each([
    [tool({ allowed_domains: ['a.test'], blocked_domains: ['b.test'] }), /not both/],
    [tool({ allowed_domains: ['*.a.test'] }), /allowed_domains\[0\]/],
    [tool({ user_location: { type: 'approximate', timezone: 'Mars/Base' } }), /timezone/],
    [tool({ type: 'web_search_20200101' }), /oldest version/],
    [tool({ max_uses: 0 }), /max_uses/],
    [{ tools: [SEARCH, SEARCH] }, /unique/],
    [{ tools: [{ ...FETCH, url_sources: only }] }, /"gone"/],
    [{ tools: [{ type: 'bash_20250124', name: 'bash' }] }, /bash_20250124.*cannot be sent/],
    [{ tool_choice: { type: 'tool', name: 'gone' } }, /tool_choice/],
    [{ max_tokens: undefined }, /max_tokens/],
    [{ tools: [], tool_choice: { type: 'tool', name: 'web_search' } }, /declares none/],
    [{ messages: [] }, /messages/],
    [asking([]), /must not be empty/],
    [asking([{ type: 'tool_result', tool_use_id: 'lost' }]), /unexpected `tool_use_id`.*lost/],
    [
      withReply(question, { content: [{ type: 'tool_use', id: 'open', name: 'f', input: {} }] }, 'So?'),
      /without.*open/,
    ],
    [asking([{ type: 'tool_reference', tool_name: { toString: 1 } }]), /tool_reference/],
    [{ messages: [{ role: 'user', content: [{ type: 'text' }] }] }, /messages\[0\]\.content\[0\]\.text/],
  ])('%j is a 400', async (change, cause) => {
    const { send } = await startGateway()
    const { status, json, headers } = await send('/v1/messages', { ...question, ...change })
    expect(status).toBe(400)
    const error = { type: 'invalid_request_error', message: expect.stringMatching(cause) }
    expect(json).toEqual({ type: 'error', error, request_id: headers.get('request-id') })
  })

  test('a wrong key, an unknown model and a full context', async () => {
    const { send } = await startGateway({ model: refuses(400, { error: { message: 'maximum context length is 9' } }) })
    const errorOf = async (...args) => (await send('/v1/messages', ...args)).json.error
    expect((await errorOf(question, { authorization: 'Bearer wrong' })).type).toBe('authentication_error')
    expect((await errorOf({ ...question, model: 'none' })).type).toBe('not_found_error')
    expect((await errorOf(question)).message).toMatch(/^prompt is too long/)
  })

  test('a failure after the first event ends the stream with an error event', async () => {
    const model = inOrder(searches('tides'), refuses(429, { error: { message: 'Slow down.' } }))
    const { anthropic } = await startGateway({ model })
    await expect(messageOf(anthropic, question, true)).rejects.toThrow(/Slow down.*rate_limit_error/)
  })
})

test('count_tokens grows with the prompt, and runs nothing', async () => {
  const { anthropic, model, engine } = await startGateway()
  const count = async ({ max_tokens, ...request }) => (await anthropic.beta.messages.countTokens(request)).input_tokens
  const bare = await count({ ...question, tools: [] })
  expect(await count(question)).toBeGreaterThan(bare)
  expect(await count(asking('tide '.repeat(1000), { tools: [] }))).toBeGreaterThan(bare + 900)
  expect([model.seen, engine.queries]).toEqual([[], []])
})
