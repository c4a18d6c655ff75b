import { expect, onTestFinished, test, vi } from 'vitest'
import { estimateTokens } from '../../src/evidence/estimate-tokens.ts'
import { MAX_CALLS_PER_ROUND } from '../../src/tools/toolbox.ts'
import { UNKNOWN_WINDOW_TOKENS } from '../../src/turn/context-budget.ts'
import { chatModel } from '../kit/chat-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { answers, calls, inOrder, refuses, researches, searches } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'
import { article, site } from '../kit/web.ts'

const asking = (content, more = {}) => ({
  model: 'm',
  messages: [{ role: 'user', content }],
  web_search_options: {},
  ...more,
})
const resultsOf = (web) =>
  Object.keys(web.pages).map((path) => ({ url: web.url + path, title: `Page ${path}`, content: `Snippet of ${path}.` }))
const filler = (count, words) =>
  Array.from({ length: count }, (_, at) => `${words} ${at * 7919} ${(at * 104729).toString(36)}.`)
const ENGLISH = 'The harbour office keeps its ordinary records in the ledger that is numbered'
const KOREAN = '항구 사무소는 매일 들어오는 배의 이름과 화물의 종류를 장부에 적어 보관하며 그 번호는'
const longSite = (words) =>
  site(
    Object.fromEntries(
      [1, 2, 3, 4, 5].map((n) => [`/${n}`, article(`Page ${n}`, ...filler(300, `${n} tide ${words}`))]),
    ),
  )

test("the model reads the passage that answers, with the page's own marks escaped, and the citation quotes it", async () => {
  const fact = 'The lighthouse keeper is called Ondine'
  const web = await site({
    '/a': article('Harbour', ...filler(300, ENGLISH), `${fact} [12], says <a href="/x">the council</a>.`),
  })
  const model = inOrder(searches('lighthouse keeper name'), answers('The keeper is Ondine [1].'))
  const gateway = await startGateway({ model, site: web, results: resultsOf(web) })
  const { message } = (await gateway.openai.chat.completions.create(asking('Who keeps the lighthouse?'))).choices[0]
  const [read] = gateway.model.seen[1].results
  expect(read).toMatch(/^\[1\] Page \/a\n.*retrieved \d{4}-\d\d-\d\d \d\d:\d\d UTC\)\n/)
  expect(read).toContain(`${fact} \\[12\\], says the council.`)
  expect(estimateTokens(read)).toBeLessThanOrEqual(UNKNOWN_WINDOW_TOKENS)
  expect(message.annotations[0].url_citation.content).toContain(fact)
})

test('a source keeps its number across rounds, and what was read is not repeated', async () => {
  const page = (name) => ({ url: `https://${name}.test/`, title: name, content: `All about ${name}.` })
  const results = (query) => (query === 'one' ? [page('a'), page('b')] : [page('c'), page('a')])
  const { openai, model } = await startGateway({
    model: inOrder(searches('one'), searches('two'), answers('Done.')),
    results,
  })
  await openai.chat.completions.create(asking('?'))
  expect(model.seen[2].results[1].match(/^\[\d\] \w|All about \w/gm)).toEqual(['[3] c', 'All about c', '[1] a'])
})

test('pages that stall fall back to their snippets, and their sockets are closed (B35)', async () => {
  const drip = (response) => response.writeHead(200, { 'content-type': 'text/html' }).write('<p>')
  const web = await site({
    '/silent': () => {},
    '/drip': drip,
    '/quick': article('Quick', 'High tide is at 06:42 at the harbour.'),
  })
  const { openai, model } = await startGateway({ site: web, results: resultsOf(web) })
  await openai.chat.completions.create(asking('When is high tide?'))
  expect(model.seen[1].results[0]).toMatch(/Snippet of \/silent[\s\S]*Snippet of \/drip[\s\S]*High tide is at 06:42/)
  await vi.waitFor(() => expect(web.abandoned).toBe(2), 10_000)
})

test('three rounds of long Korean pages fit a small context, with room for the answer (B38)', async () => {
  const web = await longSite(KOREAN)
  const config = { search: { read_pages: 5 } }
  const { openai, model } = await startGateway({
    model: researches(3),
    site: web,
    results: resultsOf(web),
    settings: { context_window: 4096 },
    config,
  })
  await openai.chat.completions.create(
    asking('항구 장부의 번호는?', { web_search_options: { search_context_size: 'high' } }),
  )
  const sizes = model.seen.map(({ text, body }) => estimateTokens(text + JSON.stringify(body.tools)))
  expect(sizes).toHaveLength(4)
  expect(Math.max(...sizes)).toBeLessThanOrEqual(4096 - 1024)
  expect(sizes[1]).toBeGreaterThan(1200)
})

test('the budget follows search_context_size, and the context size that the server tells', async () => {
  const web = await longSite(ENGLISH)
  const upstream = async (script) => {
    const model = await chatModel(script)
    const front = await serve(async ({ path, text }, response) => {
      if (path === '/v1/models')
        return sendJson(response, {
          data: [
            { id: 'other', max_model_len: 512 },
            { id: 'x', max_model_len: 32_000 },
          ],
        })
      sendJson(
        response,
        await (
          await fetch(model.url + path, { method: 'POST', body: text, headers: { 'content-type': 'application/json' } })
        ).json(),
      )
    })
    return Object.assign(model, { settings: { model: 'vllm/x', base_url: `${front.url}/v1` } })
  }
  const { openai, model } = await startGateway({ upstream, site: web, results: resultsOf(web) })
  for (const size of ['low', 'high'])
    await openai.chat.completions.create(asking('tide ledger', { web_search_options: { search_context_size: size } }))
  const [low, high] = [1, 3].map((at) => estimateTokens(model.seen[at].results[0]))
  expect(low).toBeLessThanOrEqual(600)
  expect(high).toBeGreaterThan(UNKNOWN_WINDOW_TOKENS)
})

test('when the upstream reports an overflow, the results shrink and it is tried once more', async () => {
  const web = await longSite(ENGLISH)
  const overflow = refuses(400, { error: { message: "This model's maximum context length is 900 tokens." } })
  const fitting = (limit) => (seen) => (estimateTokens(seen.text) > limit ? overflow() : researches()(seen))
  const small = await startGateway({ model: fitting(900), site: web, results: resultsOf(web) })
  expect(
    (await small.openai.chat.completions.create(asking('tide ledger'))).choices[0].message.annotations,
  ).toHaveLength(1)
  expect(small.engine.queries).toHaveLength(1)

  const tiny = await startGateway({ model: fitting(20), site: web, results: resultsOf(web) })
  const refused = await tiny.send('/v1/chat/completions', asking('tide ledger'))
  expect([refused.json.error.code, refused.headers.get('x-should-retry'), tiny.model.seen.length]).toEqual([
    'context_length_exceeded',
    'false',
    3,
  ])
})

test('the model fetches a number, a URL that the user typed and a link that it read, but none that it wrote', async () => {
  const web = await site({
    '/a': article('A', 'Page A has the times.'),
    '/typed': article('Typed', 'This page points to <a href="/linked">another page</a> of the same site.'),
    '/linked': article('Linked', 'The linked page.'),
  })
  const fetches = (url) => calls('fetch_url', { url })
  const steps = [
    searches('a'),
    fetches(1),
    fetches(`${web.url}/typed#secret`),
    fetches(`${web.url}/linked`),
    fetches(`${web.url}/a?leak=secret`),
    answers('Done.'),
  ]
  const { openai, model } = await startGateway({
    model: inOrder(...steps),
    site: web,
    results: resultsOf(web).slice(0, 1),
    config: { search: { read_pages: 0 } },
  })
  await openai.chat.completions.create(asking(`${web.url}/typed를 읽어 줘.`))
  expect(model.seen.at(-1).results.slice(1)).toEqual(
    [/^\[1\][\s\S]*has the times/, /^\[2\] Typed/, /^\[3\] Linked/, /failed.*was not given/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  )
  expect(web.requests.map(({ url }) => url).join()).not.toContain('secret')
})

test('a web query that repeats private text is refused', async () => {
  const web = await site({ '/wiki': article('Plan', 'Project BLUEJAY-7731 will buy the northern shipyard in March.') })
  const model = inOrder(
    calls('fetch_url', { url: `${web.url}/wiki` }),
    searches('BLUEJAY-7731 news', 'shipyard prices'),
    answers('Done.'),
  )
  const gateway = await startGateway({ model, site: web, config: { search: { read_pages: 0 } } })
  await gateway.openai.chat.completions.create(asking(`Read ${web.url}/wiki`))
  expect(gateway.engine.queries).toEqual(['shipyard prices'])
  expect(gateway.model.seen[2].results[1]).toMatch(/failed.*private source/)
})

test('code filters the full text of the sources, and a fault in it can be corrected', async () => {
  const web = await site({ '/a': article('Harbour', ...filler(400, ENGLISH), 'Berth nine costs 77 crowns a night.') })
  const filters = (code) => calls('filter_sources', { code })
  const model = inOrder(
    searches('ledger'),
    filters('sources.nope()'),
    filters('console.log(sources[0].text.match(/Berth.*/)[0])'),
    answers('Berth nine costs 77 crowns [1].'),
  )
  const gateway = await startGateway({
    model,
    site: web,
    results: resultsOf(web),
    config: { search: { filter_sources: true } },
  })
  const { message } = (await gateway.openai.chat.completions.create(asking('ledger'))).choices[0]
  expect(gateway.model.seen[3].results.slice(1)).toEqual([
    expect.stringMatching(/code failed.*not a function/),
    'Berth nine costs 77 crowns a night.',
  ])
  expect(message.annotations[0].url_citation.content).toBe('Berth nine costs 77 crowns a night.')
})

test('calls past the limit of one round are not run', async () => {
  const queries = Array.from({ length: MAX_CALLS_PER_ROUND + 1 }, (_, at) => `query ${at}`)
  const { openai, engine, model } = await startGateway({ model: inOrder(searches(...queries), answers('Done.')) })
  await openai.chat.completions.create(asking('?'))
  expect(engine.queries).toHaveLength(MAX_CALLS_PER_ROUND)
  expect(model.seen[1].results.at(-1)).toMatch(/At most 16 calls/)
})

test('a page that is read for a question about now is at most 60 seconds old', async () => {
  const web = await site({ '/seoul': article('Seoul', 'It is 3 degrees in the city.') })
  const url = `${web.url}/seoul`
  const { send, model } = await startGateway({
    model: (seen) => (seen.results.length > 0 ? { text: 'Done.' } : calls('fetch_url', { url })()),
    site: web,
    config: { cache: { page_ttl: 900 } },
  })
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const age = () => vi.setSystemTime(Date.now() + 61_000)
  await send('/v1/fetch', { url })
  age()
  expect((await send('/v1/fetch', { url, query: 'history' })).json.cached).toBe(true)
  expect((await send('/v1/fetch', { url, query: 'weather' })).json.cached).toBe(false)
  age()
  web.pages['/seoul'] = article('Seoul', 'It is 9 degrees in the city.')
  await send('/v1/chat/completions', asking(`지금 몇 도예요? ${url}`))
  expect(model.seen[1].results[0]).toContain('9 degrees')
})

test('a page can be read to its end one character at a time', async () => {
  const web = await site({ '/': (response) => response.writeHead(200, { 'content-type': 'text/plain' }).end('😀가😀') })
  const { send } = await startGateway({ site: web })
  const read = async (start_index) =>
    (await send('/v1/fetch', { url: web.url, max_content_length: 1, start_index })).json
  const first = await read(0)
  const second = await read(first.next_index)
  expect([first, second, await read(second.next_index)].map(({ content }) => content)).toEqual(['😀', '가', '😀'])
})

test('a rule on a path holds however the path is spelt', async () => {
  const web = await site({})
  const { send } = await startGateway({ site: web, config: { blocked_domains: ['127.0.0.1/staff'] } })
  for (const path of ['/staff', '//staff', '/%73taff', '/a/..%2fstaff', '/a%2f%2e%2e/staff'])
    expect((await send('/v1/fetch', { url: web.url + path })).json.error.code).toBe('domain_blocked')
})
