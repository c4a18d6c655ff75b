import { expect, test } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { asking, CLOCK, FETCH, question, resultsFor, SEARCH, textIn, withReply } from '../kit/messages-client.ts'
import { answers, calls, inOrder, searches } from '../kit/scripts.ts'
import { article, site, TIDES } from '../kit/web.ts'

const LOG = Array.from({ length: 300 }, (_, day) => `On day ${day} the harbour gauge read ${day * 7} centimetres.`)

/** A gateway whose model fetches a long page once in each turn, after the steps `before`. */
async function fetching({ before = [], name = 'fetch_url', ...options } = {}) {
  const web = await site({ '/t': article('Tides', ...LOG) })
  const url = `${web.url}/t`
  const steps = [...before, calls(name, { url })]
  const model = (seen) => (steps[seen.results.length] ?? answers('Read.'))(seen)
  const gateway = await startGateway({ model, site: web, results: [{ ...TIDES[0], url }], ...options })
  return { ...gateway, url, fetched: () => web.requests.filter(({ path }) => path === '/t').length }
}

const outcomeOf = ({ content }) => content.find(({ type }) => type === 'web_fetch_tool_result').content

test.each(['2023-06-01', '2026-10-21'])(
  'API version %s is served, with a system entry among the messages',
  async (version) => {
    const { send, model } = await startGateway()
    const messages = [...question.messages, { role: 'system', content: 'Be brief.' }]
    const headers = { 'anthropic-version': version, 'anthropic-beta': 'one-that-we-do-not-know' }
    const { json } = await send('/v1/messages?beta=true', { ...question, messages }, headers)
    expect(textIn(json)).toBe('High tide is at 06:42.')
    expect(model.seen[0].body.messages[0]).toEqual({ role: 'system', content: 'Be brief.' })
  },
)

test.each([
  ['20250910', false],
  ['20260209', true],
  ['20260309', true],
  ['20260318', true],
  ['20990101', true],
])('web_fetch_%s fetches (B12)', async (date, filters) => {
  const { anthropic, model, url } = await fetching()
  const reply = await anthropic.messages.create(asking(url, { tools: [{ ...FETCH, type: `web_fetch_${date}` }] }))
  expect(outcomeOf(reply)).toMatchObject({ url, content: { title: 'Tides' } })
  expect(model.seen[0].tools.includes('filter_sources')).toBe(filters)
})

test("a model that calls the fetch by Anthropic's name gets it, and the client never sees that call", async () => {
  const { anthropic, url } = await fetching({ name: 'web_fetch' })
  const reply = await anthropic.messages.create(asking(url, { tools: [FETCH, CLOCK] }))
  expect([outcomeOf(reply).url, reply.stop_reason]).toEqual([url, 'end_turn'])
})

test('max_content_tokens caps the page for the model and for the client', async () => {
  const { anthropic, model, url } = await fetching()
  const read = async (max_content_tokens) => {
    const reply = await anthropic.messages.create(asking(url, { tools: [{ ...FETCH, max_content_tokens }] }))
    return [outcomeOf(reply).content.source.data, model.seen.at(-1).results[0]]
  }
  expect((await read(null))[0]).toContain(LOG.at(-1))
  for (const text of await read(100)) expect(text.match(/On day/g).length).toBeLessThan(10)
})

test('use_cache false reads the page again', async () => {
  const { anthropic, url, fetched } = await fetching({ config: { cache: { page_ttl: 900 } } })
  const counts = []
  for (const use_cache of [true, true, false]) {
    await anthropic.messages.create(asking(url, { tools: [{ ...FETCH, type: 'web_fetch_20260309', use_cache }] }))
    counts.push(fetched())
  }
  expect(counts).toEqual([1, 1, 2])
})

const naming = (type, name) => ({ type, tools: [{ type: 'tool_reference', name }] })
const SOURCES = (own, other) => [
  [{ type: 'all' }, undefined],
  [naming('only', own), undefined],
  [naming('except', other), undefined],
  [{ type: 'none' }, 'url_not_in_prior_context'],
  [naming('only', other), 'url_not_in_prior_context'],
  [naming('except', own), 'url_not_in_prior_context'],
]

test.each(SOURCES('web_search', 'web_fetch'))("url_sources %j, for a search's result", async (source, code) => {
  const { anthropic } = await fetching({ before: [searches('tides')], config: { search: { read_pages: 0 } } })
  const tools = [SEARCH, { ...FETCH, url_sources: { server_tool_results: source } }]
  expect(outcomeOf(await anthropic.messages.create({ ...question, tools })).error_code).toBe(code)
})

test.each(SOURCES('clock', 'other'))("url_sources %j, for a client's result", async (source, code) => {
  const { anthropic, url } = await fetching({ before: [calls('clock')] })
  const tools = [CLOCK, { ...CLOCK, name: 'other' }, { ...FETCH, url_sources: { client_tool_results: source } }]
  const request = { ...question, tools }
  const first = await anthropic.messages.create(request)
  const reply = await anthropic.messages.create(withReply(request, first, resultsFor(first, `See ${url}`)))
  expect(outcomeOf(reply).error_code).toBe(code)
})

test('a URL that only the system prompt gives is fetched', async () => {
  const { anthropic, url, fetched } = await fetching()
  const reply = await anthropic.messages.create({ ...question, system: url, tools: [FETCH] })
  expect([outcomeOf(reply).error_code, fetched()]).toEqual([undefined, 1])
})

test('code in a later turn still filters the whole of a fetched page', async () => {
  const code = 'console.log(sources[0].text.match(/On day/g).length)'
  const web = await site({ '/t': article('Tides', ...LOG) })
  const url = `${web.url}/t`
  const model = inOrder(
    calls('fetch_url', { url }),
    answers('Read.'),
    calls('filter_sources', { code }),
    answers('All.'),
  )
  const { anthropic } = await startGateway({ model, site: web })
  const request = asking(url, { tools: [{ ...FETCH, type: 'web_fetch_20260209' }] })
  const reply = await anthropic.messages.create(
    withReply(request, await anthropic.messages.create(request), 'How many?'),
  )
  expect(reply.content[1].content.stdout.trim()).toBe(String(LOG.length))
})

test('blocked_domains drops results, and user_location sets the date', async () => {
  const { anthropic, model } = await startGateway({ now: () => new Date('2027-03-01T16:00:00Z') })
  const user_location = { type: 'approximate', timezone: 'Asia/Seoul' }
  const reply = await anthropic.messages.create({
    ...question,
    tools: [{ ...SEARCH, blocked_domains: ['tides.test'], user_location }],
  })
  expect(reply.content[1].content.map(({ url }) => url)).toEqual([TIDES[1].url])
  expect(model.seen[0].body.tools[0].function.description).toContain('2027-03-02')
})
