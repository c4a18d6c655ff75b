import { describe, expect, test } from 'vitest'
import { chatModel, chunkOf, sendChunks } from '../kit/chat-model.ts'
import { converseModel, NOVA, novaCitation, novaSearch } from '../kit/converse-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { geminiCompatibleModel } from '../kit/gemini-compatible-model.ts'
import { geminiModel, grounded } from '../kit/gemini-model.ts'
import { CLOCK, question, resultsFor, withReply } from '../kit/messages-client.ts'
import { messagesModel, searchesHosted } from '../kit/messages-model.ts'
import { responsesModel, searchesItself } from '../kit/responses-model.ts'
import { answers, calls, inOrder, inPieces, researches, searches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { sendJson } from '../kit/serve.ts'
import { TIDES } from '../kit/web.ts'

const [{ url: SOURCE }] = TIDES
const ANSWER = 'High tide is at 06:42'
const IMAGE = Buffer.from('a picture').toString('base64')
const SCHEMA = {
  type: 'object',
  properties: { time: { type: 'string' } },
  required: ['time'],
  additionalProperties: false,
}
const REDACTED = Buffer.from('hidden thoughts').toString('base64')
const search = { search: true }

/** A search model of OpenAI's on Chat Completions, which shows only its citations. */
function annotates({ body }) {
  const url_citation = { url: SOURCE, title: 'Harbour tides', start_index: 0, end_index: 21 }
  const message = { role: 'assistant', content: ANSWER, annotations: [{ type: 'url_citation', url_citation }] }
  const usage = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 }
  return {
    raw: (response) =>
      body.stream
        ? sendChunks(response, [chunkOf(message), { ...chunkOf({}, 'stop'), usage }])
        : sendJson(response, { ...chunkOf({}), choices: [{ index: 0, message, finish_reason: 'stop' }], usage }),
  }
}

const listed = (items, key) => items.flatMap((item) => item[key] ?? [])
const grounding = {
  script: () => ({ blocks: [...novaSearch('tide times'), { text: ANSWER }, novaCitation(SOURCE)] }),
  declared: ({ toolConfig }) => toolConfig?.tools.some(({ systemTool }) => systemTool),
}
const converse = {
  schemaIn: ({ outputConfig }) => outputConfig && JSON.parse(outputConfig.textFormat.structure.jsonSchema.schema),
  thoughtsIn: ({ messages }) =>
    listed(listed(messages, 'content'), 'reasoningContent').map(
      ({ reasoningText }) => reasoningText?.text ?? 'redacted',
    ),
}

/**
 * `thoughtsIn` lists the thinking that a request takes back, and `signs` what each round of it must be; each stand-in
 * checks its own signatures. `hosted` plays the provider's search.
 */
const UPSTREAMS = {
  chat: {
    start: chatModel,
    schemaIn: (body) => body.response_format?.json_schema.schema,
    thoughtsIn: ({ messages }) => listed(messages, 'reasoning_content'),
    signs: (text) => [text],
    hosted: {
      script: annotates,
      declared: (body) => body.web_search_options,
      settings: { model: 'openai/gpt-5-search-api' },
      hidesSearch: true,
    },
  },
  gemini: {
    start: geminiModel,
    schemaIn: (body) => body.generationConfig.responseJsonSchema,
    thoughtsIn: ({ contents }) =>
      listed(contents, 'parts').flatMap((part) =>
        part.functionCall && part.thoughtSignature.startsWith('Signed') ? 'signed' : [],
      ),
    signs: () => ['signed'],
    hosted: { script: grounded([[ANSWER, SOURCE]]), declared: ({ tools }) => tools?.some((tool) => tool.googleSearch) },
  },
  "Gemini's compatible endpoint": {
    start: geminiCompatibleModel,
    // A config that fixes the format leaves the refusal of a provider's search to the server.
    fixesFormat: true,
    schemaIn: (body) => body.response_format?.json_schema.schema,
    thoughtsIn: ({ messages }) => listed(listed(messages, 'tool_calls'), 'extra_content').map(() => 'signed'),
    signs: () => ['signed'],
  },
  messages: {
    start: messagesModel,
    schemaIn: (body) => body.output_config?.format?.schema,
    thoughtsIn: ({ messages }) =>
      listed(messages, 'content').flatMap(({ type, thinking }) =>
        type === 'redacted_thinking' ? 'redacted' : (thinking ?? []),
      ),
    signs: (text) => [text, 'redacted'],
    hosted: {
      script: searchesHosted('tide times', TIDES),
      declared: ({ tools }) => tools?.some(({ type }) => type?.startsWith('web_search_')),
    },
  },
  responses: {
    start: responsesModel,
    schemaIn: (body) => body.text?.format?.schema,
    thoughtsIn: ({ input }) => input.flatMap((item) => (item.encrypted_content ? item.summary[0].text : [])),
    signs: (text) => [text],
    hosted: { script: searchesItself(), declared: ({ tools }) => tools?.some(({ type }) => type === 'web_search') },
  },
  'Claude on Bedrock': { start: converseModel, ...converse, signs: (text) => [text, 'redacted'] },
  'Nova on Bedrock': {
    start: (script) => converseModel(script, NOVA),
    ...converse,
    schemaIn: ({ toolConfig }) => ({
      ...toolConfig.tools.at(-1).toolSpec.inputSchema.json,
      additionalProperties: false,
    }),
    signs: (text) => [text, 'redacted'],
    hosted: grounding,
  },
}

const PAIRS = Object.keys(SDK_CLIENTS).flatMap((inbound) =>
  Object.keys(UPSTREAMS).flatMap((upstream) => [false, true].map((stream) => [inbound, upstream, stream])),
)

describe.each(PAIRS)('%s in front of %s, with stream %s', (inbound, upstreamName, stream) => {
  const upstream = UPSTREAMS[upstreamName]
  const showsSearches = inbound !== 'chat'

  async function start(script, options = {}) {
    const gateway = await startGateway({ upstream: upstream.start, model: script, ...options })
    const { seen, requests } = gateway.model
    // A refusal that the gateway mends would otherwise go unseen.
    const refusals = () => requests.length - seen.length
    return { ...SDK_CLIENTS[inbound](gateway, stream), seen, refusals, engine: gateway.engine }
  }

  test('text, an image, cached tokens and stop reasons', async () => {
    const text = '😀 만조는 6시 42분입니다.'
    const { say, seen, refusals, engine } = await start(
      inOrder(
        answers(text.match(/.{1,2}/gu), { usage: [100, 20, 60] }),
        answers('Cut', { stop: 'length' }),
        answers('No.', { stop: 'content_filter' }),
      ),
    )
    expect(await say('만조는?', { image: IMAGE })).toMatchObject({ text, stop: 'stop', usage: [100, 20, 60] })
    expect(JSON.stringify(seen[0].body)).toContain(IMAGE)
    expect(await say('More.')).toMatchObject({ text: 'Cut', stop: 'length' })
    expect((await say('Again.')).stop).toBe('content_filter')
    expect(seen[2].text).toMatch(/만조는\?\s*😀 만조는 6시 42분입니다\.\s*More\.\s*Cut\s*Again\./)
    expect([refusals(), engine.queries]).toEqual([0, []])
  })

  test("a client's tool over two turns", async () => {
    const { say, answer, seen, refusals } = await start(
      inOrder(calls('clock', { zone: '서울' }), answers('It is six.')),
    )
    const tools = ['other', 'clock']
    const first = await say('What time is it?', { tools, force: 'clock' })
    expect(first).toMatchObject({ calls: [{ name: 'clock', input: { zone: '서울' } }], stop: 'tool_calls' })
    expect(await answer(first.calls[0], '06:00', { tools })).toMatchObject({ text: 'It is six.', stop: 'stop' })
    expect(seen).toMatchObject([
      { tools, choice: 'clock' },
      { choice: 'auto', results: ['06:00'] },
    ])
    expect(refusals()).toBe(0)
  })

  test.each([false, true])('structured output, with search %s', async (search) => {
    const json = '{"time":"06:42 [1]"}'
    const { say, seen, engine } = await start((seen) => {
      if (seen.choice === 'give_final_answer') return calls(seen.choice, JSON.parse(json))()
      return researches(1, inPieces(json))(seen)
    })
    expect(await say('When is high tide?', { schema: SCHEMA, search })).toMatchObject({
      text: search ? '{"time":"06:42"}' : json,
      cited: search ? [TIDES[0].url] : [],
      calls: [],
      stop: 'stop',
    })
    expect(upstream.schemaIn(seen.at(-1).body)).toEqual(SCHEMA)
    expect(engine.queries).toHaveLength(Number(search))
  })

  test('a forced search at the gateway gives a cited answer (B2)', async () => {
    const { say, seen, refusals, engine } = await start(researches(0, inPieces(`${ANSWER} [1].`)))
    const reply = await say('When is high tide?', { ...search, maxUses: 8, force: 'web_search' })
    expect(reply).toMatchObject({
      text: expect.stringContaining(ANSWER),
      cited: [SOURCE],
      calls: [],
      stop: 'stop',
      usage: [200, 40, 0],
    })
    if (showsSearches) expect(reply).toMatchObject({ queries: ['tide times'], results: TIDES.map(({ url }) => url) })
    expect(seen.map(({ choice }) => choice)).toEqual(['web_search', 'auto'])
    expect([refusals(), engine.queries]).toEqual([0, ['tide times']])
  })

  test.each([false, true])(
    'thinking comes back in order in the next round and turn, with search %s (B6)',
    async (search) => {
      const thinks = (reasoning, script) => (seen) => ({ ...script(seen), reasoning, redacted: REDACTED })
      const searching = search ? [thinks('Search.', searches('tide times'))] : []
      const { say, answer, seen, refusals } = await start(
        inOrder(...searching, thinks('Ask the clock.', calls('clock')), answers('Soon.')),
      )
      const options = { search, tools: ['clock'], think: true }
      const first = await say('How long until high tide?', options)
      expect((await answer(first.calls[0], '06:00', options)).text).toBe('Soon.')
      const before = search ? upstream.signs('Search.') : []
      expect(seen.slice(-2).map(({ body }) => upstream.thoughtsIn(body))).toEqual([
        before,
        [...before, ...upstream.signs('Ask the clock.')],
      ])
      expect(refusals()).toBe(0)
    },
  )

  test('a closing round, and then a turn with no tools, both succeed (B9)', async () => {
    const { say, seen, refusals, engine } = await start(researches(99), {
      settings: { max_rounds: ['chat', 'gemini'].includes(inbound) ? 1 : 10 },
    })
    const first = await say('When is high tide?', { ...search, maxUses: 1 })
    expect(first).toMatchObject({ cited: [SOURCE], calls: [], stop: 'stop' })
    expect((await say('Are you sure?')).text).toContain(ANSWER)
    expect(seen.at(-1).tools).toEqual([])
    expect([refusals(), engine.queries]).toEqual([0, ['tide times']])
  })

  const { hosted } = upstream
  test.skipIf(upstream.fixesFormat)(
    hosted
      ? 'a search at the provider, and the turns after it'
      : 'a search at the provider is refused, with the way out',
    async () => {
      const script = inOrder(hosted?.script, answers('Yes.'))
      const { say, seen, refusals, engine } = await start(script, {
        settings: { web_search: 'provider', ...hosted?.settings },
      })
      if (!hosted) return expect(say('When is high tide?', search)).rejects.toThrow(/400\b.*web_search: gateway/)
      const reply = await say('When is high tide?', search)
      expect(reply).toMatchObject({ text: expect.stringContaining(ANSWER), cited: [SOURCE], calls: [], stop: 'stop' })
      if (showsSearches && !hosted.hidesSearch)
        expect(reply).toMatchObject({ queries: ['tide times'], results: expect.arrayContaining([SOURCE]) })
      expect((await say('Are you sure?', search)).text).toBe('Yes.')
      expect((await say('Thanks.')).text).toBe('Yes.')
      expect(seen.map(({ body }) => Boolean(hosted.declared(body)))).toEqual([true, true, false])
      expect(seen[2].text).toContain(ANSWER)
      expect([refusals(), engine.queries]).toEqual([0, []])
    },
  )
})

test.each([
  ['Chat Completions', chatModel],
  ['Responses', responsesModel],
])("a client's failed call is told in words on %s, which has no mark for it", async (_, upstream) => {
  const { anthropic, model } = await startGateway({ upstream, model: inOrder(calls('clock'), answers('Sorry.')) })
  const request = { ...question, tools: [CLOCK] }
  const reply = await anthropic.messages.create(request)
  await anthropic.messages.create(withReply(request, reply, [{ ...resultsFor(reply, '7')[0], is_error: true }]))
  expect(model.seen[1].results).toEqual(['The call failed.\n7'])
})
