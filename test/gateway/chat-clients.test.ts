import { createAnthropic } from '@ai-sdk/anthropic'
import { createOpenAI } from '@ai-sdk/openai'
import { generateText, streamText } from 'ai'
import { describe, expect, test, vi } from 'vitest'
import { startDocuments } from '../kit/documents.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { answers, calls, inOrder, researches, searches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { article, site, TIDES } from '../kit/web.ts'

const LINK = '([tides.test](https://tides.test/harbour))'
const TOLD = 'High tide is at 06:42 [1].'
const QUESTION = 'When is high tide?'
const always = { web_search: 'always' }
const user = (content) => ({ role: 'user', content })
const assistant = (content) => ({ role: 'assistant', content })

async function chat({ openai }, messages, more = {}) {
  const { choices } = await openai.chat.completions.create({ model: 'm', messages, web_search_options: {}, ...more })
  return choices[0].message
}

/** Asks the question, and gives the conversation with a follow-up. */
async function followUp(gateway, { change = (text) => text, ...more } = {}) {
  const { content } = await chat(gateway, [user(QUESTION)], more)
  return [user(QUESTION), assistant(change(content)), user('Are you sure?')]
}

describe('earlier sources in a Chat conversation', () => {
  test.each([false, true])('the cited page can be opened, by URL and by number (stream %s)', async (stream) => {
    const web = await site({ '/t': article('Tides', 'Low tide at the harbour is at 12:55 today. '.repeat(9)) })
    const url = `${web.url}/t`
    const opens = [calls('fetch_url', { url }), calls('fetch_url', { url: '1' })]
    const model = inOrder(searches('tides'), answers(TOLD), ...opens, answers('Low tide is at 12:55 [1].'))
    const config = { search: { read_pages: 0 } }
    const gateway = await startGateway({ model, site: web, config, results: [{ ...TIDES[0], url }] })
    const { say } = SDK_CLIENTS.chat(gateway, stream)
    await say(QUESTION, { search: true })
    expect((await say('Open that page.', { search: true })).cited).toEqual([url])
    expect(gateway.model.seen.at(-1).results.slice(1)).toEqual([
      expect.stringContaining('12:55'),
      expect.stringMatching(/^\[1\]/),
    ])
  })

  test('keep their numbers and quotes, and the prompt keeps its prefix, after a restart too', async () => {
    const results = (query) => (query === 'tides' ? [TIDES[0]] : [TIDES[1]])
    const model = inOrder(
      searches('tides'),
      answers(TOLD),
      searches('weather'),
      answers(`${TOLD} 서울은 맑습니다 [2].`),
    )
    const gateway = await startGateway({ model, results })
    const messages = await followUp(gateway)
    const { annotations } = await chat(await gateway.restart(), messages)
    expect(annotations.map(({ url_citation }) => url_citation.content)).toEqual(TIDES.map(({ content }) => content))
    const [, first, second] = gateway.model.seen.map(({ body }) => body.messages)
    expect(second).toEqual([...first, assistant(TOLD), user('Are you sure?')])
  })

  test('are cited in a follow-up that has no search, unless it can only pass through', async () => {
    const gateway = await startGateway({
      model: inOrder(searches('tides'), answers(TOLD), answers(TOLD), answers('Yes.')),
    })
    const messages = await followUp(gateway)
    const { content, annotations } = await chat(gateway, messages, { web_search_options: undefined })
    expect([content, annotations[0].url_citation.content]).toEqual([messages[1].content, TIDES[0].content])
    expect(gateway.model.seen.at(-1).body.tools).toBeUndefined()
    await chat(gateway, messages, { web_search_options: undefined, logprobs: true })
    expect(gateway.model.seen.at(-1).body.messages).toEqual(messages)
  })

  test('a made-up marker is removed where there is no source at all', async () => {
    const model = inOrder(
      searches('tides'),
      answers('맑다 \ue200cite\ue202turn0search0\ue201. See https://a.test [1].'),
    )
    const { content } = await chat(await startGateway({ model, results: [] }), [user(QUESTION)])
    expect(content).toBe('맑다. See https://a.test [1].')
  })

  const LONG = `${TOLD} ${'The harbour is calm. '.repeat(15)}`
  test.each([
    ['trims it', (text) => text.trim()],
    ['re-spaces it', (text) => ` ${text.replaceAll('. ', '.\r\n\r\n').replaceAll(' ', '\u00a0')}`],
    ['puts the reasoning in front', (text) => `<think>Let me see.</think>\n${text}`],
    ['cuts its end', (text) => text.slice(0, -60)],
    ['adds a footer', (text) => `${text}\n\n120 tokens`],
  ])('survive a client that %s', async (_, change) => {
    const gateway = await startGateway({ model: inOrder(searches('tides'), answers(LONG), answers(TOLD)) })
    const { annotations } = await chat(gateway, await followUp(gateway, { change }))
    expect(annotations[0].url_citation.content).toBe(TIDES[0].content)
  })

  test('belong to one key and one conversation, which may lose its oldest messages', async () => {
    const keys = { tests: { key: KEY }, other: { key: 'key-of-another-team' } }
    const gateway = await startGateway({ model: inOrder(searches('tides'), answers(TOLD)), config: { keys } })
    const opening = [user('Hello'), assistant('Hi.')]
    const { content } = await chat(gateway, [...opening, user(QUESTION)])
    const rest = [assistant(content), user('Sure?')]
    const sees = async (client, messages) => (await chat(client, messages)) && gateway.model.seen.at(-1).results.length
    expect(await sees(gateway, [...opening, user(QUESTION), ...rest])).toBe(1)
    expect(await sees(gateway, [user(QUESTION), ...rest])).toBe(1)
    expect(await sees(clientsOf(gateway.url, keys.other.key), [...opening, user(QUESTION), ...rest])).toBe(0)
    expect(await sees(gateway, [...opening, user('When is the ferry?'), ...rest])).toBe(0)
    expect(await sees(gateway, [user('I am someone else'), assistant('Hi.'), user(QUESTION), ...rest])).toBe(0)
  })

  test('stay in memory with store: false, and a turn that did not search writes nothing', async () => {
    const gateway = await startGateway({ model: inOrder(searches('tides'), answers(TOLD)) })
    const writes = vi.spyOn(gateway.server.core.store.turns, 'set')
    const messages = await followUp(gateway, { store: false })
    expect((await chat(gateway, messages)).annotations).toHaveLength(1)
    await chat(gateway, [user('Hello')])
    expect(writes).not.toHaveBeenCalled()
    expect((await chat(await gateway.restart(), messages)).annotations).toEqual([])
  })

  test('that are private are quoted again, and still kept from the engine', async () => {
    const wiki = await site({ '/boats': article('Boats', 'The company boat BLUEFIN-7731 leaves at high tide.') })
    const reads = calls('fetch_url', { url: `${wiki.url}/boats` })
    const model = inOrder(
      reads,
      answers('It leaves at high tide [1].'),
      searches('BLUEFIN-7731'),
      answers('The boat is BLUEFIN-7731 [1].'),
    )
    const gateway = await startGateway({ model, config: { fetch: { allow_hosts: [wiki.host] } } })
    const asked = user(`Read ${wiki.url}/boats`)
    const { content } = await chat(gateway, [asked])
    const { annotations } = await chat(gateway, [asked, assistant(content), user('Which boat?')])
    expect(annotations[0].url_citation.content).toContain('BLUEFIN-7731')
    expect(gateway.engine.queries).toEqual([])
  })

  test('from a collection are withheld once the key may no longer read it', async () => {
    const documents = startDocuments({ 'boats.md': '# Boats\n\nThe company boat BLUEFIN-7731 leaves at high tide.' })
    await documents.index('boats.md')
    const start = (collections, model) =>
      startGateway({ model, dataDir: documents.dataDir, config: { keys: { team: { key: KEY, collections } } } })
    const allowed = await start(
      ['hr'],
      inOrder(calls('search_documents', { query: 'boat' }), answers('At high tide [1].')),
    )
    const messages = await followUp(allowed, { doornote: { collections: ['hr'] } })
    await chat(allowed, messages)
    expect(allowed.model.seen.at(-1).text).toContain('BLUEFIN-7731')
    await allowed.stop()
    const barred = await start([], answers('Yes.'))
    await chat(barred, messages)
    expect(barred.model.seen[0].text).not.toContain('BLUEFIN-7731')
  })

  test("live on in a client's own loop through its state", async () => {
    const { send } = await startGateway({ results: (query) => [TIDES[query === 'tides' ? 0 : 1]] })
    const run = async (query, questions, state) => {
      const call = { id: 'c', function: { name: 'web_search', arguments: JSON.stringify({ query }) } }
      return (await send('/v1/tools/run', { calls: [call], questions, state })).json.state
    }
    const state = await run('weather', [QUESTION, 'And the weather?'], await run('tides', [QUESTION]))
    const { annotations } = (await send('/v1/tools/cite', { text: `${TOLD} 서울은 맑습니다 [2].`, state })).json
    expect(annotations.map(({ url_citation }) => url_citation.content)).toEqual(TIDES.map(({ content }) => content))
  })
})

describe.each(['messages', 'responses'])('web_search: always on %s', (format) => {
  const aiModel = ({ url }) => {
    const settings = { baseURL: `${url}/v1`, apiKey: KEY }
    return format === 'messages' ? createAnthropic(settings)('m') : createOpenAI(settings).responses('m')
  }

  test('the AI SDK gets text with links and no call, and its follow-up has the sources', async () => {
    const speaksFirst = (seen) => ({ ...searches('tides')(seen), text: 'Let me look.' })
    const gateway = await startGateway({ settings: always, model: inOrder(speaksFirst, answers(TOLD)) })
    const asked = { model: aiModel(gateway), maxOutputTokens: 500, maxRetries: 0 }
    const first = streamText({ ...asked, prompt: QUESTION })
    const types = []
    for await (const { type } of first.fullStream) types.push(type)
    expect(types.filter((type) => /tool|error/.test(type))).toEqual([])
    expect(await first.text).toBe(`Let me look.\n\nHigh tide is at 06:42 ${LINK}.`)

    for (const replies of [(await first.response).messages, [assistant(await first.text)]]) {
      const second = await generateText({ ...asked, messages: [user(QUESTION), ...replies, user('Sure?')] })
      expect(second.text).toBe(`High tide is at 06:42 ${LINK}.`)
      expect(gateway.model.seen.at(-1).body.messages.slice(1, 4)).toMatchObject([
        { content: 'Let me look.' },
        { role: 'tool' },
        { content: TOLD },
      ])
    }
  })

  test.each([false, true])("a search beside the client's call runs once, and is kept (stream %s)", async (stream) => {
    const both = (seen) => ({ calls: [...searches('tides')(seen).calls, { name: 'clock', arguments: {} }] })
    const gateway = await startGateway({ settings: always, model: inOrder(both, answers(TOLD)) })
    const { say, answer } = SDK_CLIENTS[format](gateway, stream)
    const first = await say(QUESTION, { tools: ['clock'] })
    expect(first).toMatchObject({ queries: [], calls: [{ name: 'clock' }], stop: 'tool_calls' })
    expect((await answer(first.calls[0], '05:00', { tools: ['clock'] })).text).toContain(LINK)
    expect(gateway.model.seen[1].results).toEqual([expect.stringContaining('06:42'), '05:00'])
    expect(gateway.engine.queries).toEqual(['tides'])
  })

  test('the turn never pauses, and a declared search is still shown', async () => {
    const gateway = await startGateway({ settings: { ...always, max_rounds: 2 }, model: researches(9) })
    expect(await SDK_CLIENTS[format](gateway, false).say(QUESTION)).toMatchObject({ stop: 'stop', queries: [] })
    expect((await SDK_CLIENTS[format](gateway, false).say(QUESTION, { search: true })).queries).toContain('tide times')
  })
})

test('web_search: always shows a Messages client the fetch that it declared, and not the search', async () => {
  const web = await site({ '/t': article('Tides', 'Low tide at the harbour is at 12:55 today. '.repeat(9)) })
  const both = (seen) => ({
    calls: [...searches('tides')(seen).calls, { name: 'fetch_url', arguments: { url: `${web.url}/t` } }],
  })
  const config = { search: { read_pages: 0 } }
  const { anthropic, model } = await startGateway({
    settings: always,
    site: web,
    config,
    model: inOrder(both, answers(TOLD)),
  })
  const tools = [{ type: 'web_fetch_20250910', name: 'web_fetch' }]
  const messages = [user(`Compare ${web.url}/t with the harbour's own times.`)]
  const { content } = await anthropic.messages.create({ model: 'm', max_tokens: 500, messages, tools })
  expect(content.map(({ type }) => type)).toEqual(['server_tool_use', 'web_fetch_tool_result', 'text'])
  expect(content[2].text).toContain(LINK)
  messages.push(assistant(content), user('Sure?'))
  await anthropic.messages.create({ model: 'm', max_tokens: 500, messages, tools })
  expect(model.seen[2].results).toEqual(model.seen[1].results)
})

describe.each(Object.keys(SDK_CLIENTS))('web_search: always with a model that calls no tools, on %s', (format) => {
  const settings = { ...always, tool_calling: false }
  const writesQuery = (query) => (seen) => ({
    text: seen.text.includes('Write one web search query') ? query : 'Done.',
  })

  test('thanks are not searched and cost no extra call, though the model never declines', async () => {
    const gateway = await startGateway({ settings, model: writesQuery('tides') })
    const { say } = SDK_CLIENTS[format](gateway, false)
    expect((await say('고마워')).text).toBe('Done.')
    expect(gateway.model.seen).toHaveLength(1)
    await say(QUESTION)
    await say('고마워', { search: true })
    expect(gateway.engine.queries).toEqual(['tides', 'tides'])
  })

  test('the model may decline, unless the client declared the search or plainly asked for a fact', async () => {
    const gateway = await startGateway({ settings, model: writesQuery('NONE') })
    expect((await SDK_CLIENTS[format](gateway, false).say('I feel tired')).text).toBe('Done.')
    expect(gateway.engine.queries).toEqual([])
    await SDK_CLIENTS[format](gateway, false).say('I feel tired', { search: true })
    await SDK_CLIENTS[format](gateway, false).say(QUESTION)
    expect(gateway.engine.queries).toEqual(['I feel tired', QUESTION])
  })
})

describe("OpenRouter's tool types", () => {
  const ASK = {
    chat: async ({ openai }, tools) =>
      (await openai.chat.completions.create({ model: 'm', messages: [user(QUESTION)], tools })).choices,
    responses: async ({ openai }, tools) =>
      (await openai.responses.create({ model: 'm', input: QUESTION, tools })).output,
    messages: async ({ anthropic }, tools) =>
      (await anthropic.messages.create({ model: 'm', max_tokens: 500, messages: [user(QUESTION)], tools })).content,
  }
  const search = (parameters) => ({ type: 'openrouter:web_search', parameters })

  test.each(Object.keys(ASK))('run at the gateway on %s, with their rules', async (format) => {
    const results = [{ url: 'https://ads.test/', title: 'Buy', content: 'Buy now.' }, ...TIDES]
    const model = inOrder(searches('tides', 'more'), calls('fetch_url', { url: '1' }), answers(TOLD))
    const gateway = await startGateway({ results, model })
    const tools = [
      search({ engine: 'exa', max_results: 1, max_total_results: 1, excluded_domains: ['ads.test'] }),
      { type: 'openrouter:web_fetch', parameters: { blocked_domains: ['tides.test'] } },
    ]
    expect(JSON.stringify(await ASK[format](gateway, tools))).toContain(TIDES[0].url)
    const { tools: offered, results: read } = gateway.model.seen[2]
    expect(offered).toEqual(['web_search', 'fetch_url'])
    expect(read).toEqual([
      expect.not.stringMatching(/ads\.test|weather\.test/),
      expect.stringMatching(/failed/),
      expect.stringMatching(/failed.*domain/),
    ])
  })

  test('a bad parameter is refused by name', async () => {
    const asked = ASK.chat(await startGateway(), [search({ allowed_domains: ['https://a.test'] })])
    await expect(asked).rejects.toMatchObject({ status: 400, param: 'tools[0].parameters.allowed_domains[0]' })
  })

  test('pass through to an OpenRouter model whose search runs at the provider', async () => {
    const gateway = await startGateway({ settings: { model: 'openrouter/m', web_search: 'provider' } })
    await ASK.chat(gateway, [search({ engine: 'exa' })]).catch(() => {})
    expect(gateway.model.requests[0].json.tools).toEqual([search({ engine: 'exa' })])
  })
})
