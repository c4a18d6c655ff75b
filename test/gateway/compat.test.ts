import { expect, test } from 'vitest'
import { COMPAT_OPERATIONS } from '../../src/entry/compat/operations.ts'
import { KEY } from '../kit/gateway.ts'
import { ANSWER, startHarbour } from '../kit/harbour.ts'

const query = 'high tide'
const SEARCHES = ['open-webui/search', 'searxng/search', 'tavily/search', 'firecrawl/v1/search', 'firecrawl/v2/search']
  .map((path) => `/compat/${path}`)
  .concat('/api/web_search')
const searchBody = (path, text = query) => (path.includes('searxng') ? { q: text } : { query: text })
const withKey = (settings) => ({ config: { keys: { tests: { key: KEY, ...settings } } } })
const errorsOf = (path) => COMPAT_OPERATIONS[`POST ${path}`].errors

test.each(SEARCHES)("%s gives a page's passages, masks the query, and keeps to the key's cap", async (path) => {
  const { send, engine } = await startHarbour(withKey({ searches_per_day: 1 }))
  const { json, text } = await send(path, searchBody(path, 'high tide kim@corp.test'))
  expect(text).toContain(ANSWER)
  expect(text).toContain('만조 시각표입니다.')
  expect(text).not.toContain('Boat 30 ')
  expect(COMPAT_OPERATIONS[`POST ${path}`].reply.parse(json)).toEqual(json)
  expect(engine.queries).toEqual([expect.not.stringContaining('kim@')])

  const refused = await send(path, searchBody(path))
  expect(refused.status).toBe(429)
  expect(errorsOf(path).parse(refused.json)).toEqual(refused.json)
})

test('every route needs a key, and says so in its own shape', async () => {
  const { url, engine } = await startHarbour()
  for (const [route, { errors }] of Object.entries(COMPAT_OPERATIONS)) {
    const [method, path] = route.split(' ')
    const reply = await fetch(url + path, { method, body: method === 'POST' ? JSON.stringify({ query }) : undefined })
    expect([reply.status, errors.safeParse(await reply.json()).success], route).toEqual([401, true])
  }
  expect(engine.queries).toEqual([])
})

test('SearXNG takes a form, and the key as Basic auth', async () => {
  const { url, engine } = await startHarbour()
  const post = (pair) =>
    fetch(`${url}/compat/searxng/search?format=json`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa(pair)}` },
      body: new URLSearchParams({ q: '만조 시각', language: 'ko-KR', time_range: 'week', categories: '' }),
    })
  for (const pair of [`anyone:${KEY}`, `${KEY}:`]) expect((await post(pair)).status).toBe(200)
  expect((await post('anyone:wrong')).status).toBe(401)
  expect(engine.requests[0].query).toMatchObject({ q: '만조 시각', language: 'ko-KR', time_range: 'week' })
})

test.each([
  ['Open WebUI', 'format=json&pageno=1&safesearch=1&language=all&time_range=&categories=&theme=simple&image_proxy=0'],
  ['LibreChat', 'format=json&pageno=1&categories=general&language=all&safesearch=1&engines=google,bing,duckduckgo'],
  ['LangChain', 'language=en&format=json'],
])('SearXNG takes what %s sends by default', async (_, parameters) => {
  const { send, page } = await startHarbour()
  expect((await send(`/compat/searxng/search?q=high+tide&${parameters}`)).json.results[0].url).toBe(page)
})

test("Tavily's key may be in a small body, and its rate holds", async () => {
  const { url } = await startHarbour(withKey({ requests_per_minute: 1 }))
  const post = async (body) =>
    (await fetch(`${url}/compat/tavily/search`, { method: 'POST', body: JSON.stringify({ query, ...body }) })).status
  expect(await post({ api_key: 'wrong' })).toBe(401)
  expect(await post({ api_key: KEY, search_depth: 'x'.repeat(20_000) })).toBe(401)
  expect([await post({ api_key: KEY }), await post({ api_key: KEY })]).toEqual([200, 429])
})

test("another site's page cannot spend a keyless gateway's searches", async () => {
  const { url, engine } = await startHarbour({
    config: { keys: {}, server: { allowed_origins: ['https://ours.test'] } },
  })
  const get = async (site, more) =>
    (await fetch(`${url}/compat/searxng/search?q=tides`, { headers: { 'sec-fetch-site': site, ...more } })).status
  expect([await get('cross-site'), await get('same-site'), engine.queries]).toEqual([403, 403, []])
  expect([await get('none'), await get('cross-site', { origin: 'https://ours.test' })]).toEqual([200, 200])
})

test('a field that would change the meaning is refused by name', async () => {
  const { send, engine, web, page } = await startHarbour()
  const refused = {
    '/compat/searxng/search': {
      format: 'csv',
      pageno: 2,
      categories: 'images',
      engines: 'arxiv',
      safesearch: 2,
      language: 'en,ko',
    },
    '/compat/tavily/search': {
      topic: 'news',
      start_date: '2026-01-01',
      include_answer: true,
      exact_match: true,
      country: 'atlantis',
    },
    '/compat/firecrawl/v2/search': {
      sources: [{ type: 'images' }],
      tbs: 'qdr:h',
      categories: ['pdf'],
      location: 'Busan',
    },
    '/compat/firecrawl/v2/scrape': {
      formats: ['html'],
      actions: [{ type: 'click' }],
      onlyMainContent: false,
      headers: { a: 'b' },
    },
    '/compat/open-webui/search': { domains: ['a.test'] },
  }
  for (const [path, fields] of Object.entries(refused)) {
    for (const [name, value] of Object.entries(fields)) {
      const { status, text } = await send(path, {
        ...(path.endsWith('scrape') ? { url: page } : searchBody(path)),
        [name]: value,
      })
      expect([status, text], name).toEqual([400, expect.stringContaining(`"${name}`)])
    }
  }
  expect([engine.requests, web.requests]).toEqual([[], []])
})

test.each([
  [
    '/compat/tavily/search',
    {
      time_range: 'w',
      country: 'south korea',
      language: 'ko',
      exclude_domains: ['127.0.0.1/gone'],
      include_domains: [],
    },
  ],
  ['/compat/firecrawl/v1/search', { tbs: 'qdr:w', country: 'kr', lang: 'ko', excludeDomains: ['127.0.0.1/gone'] }],
])('%s keeps its filters', async (path, filters) => {
  const { send, engine, page, gone } = await startHarbour()
  const { text } = await send(path, { query, ...filters })
  expect([text.includes(page), text.includes(gone)]).toEqual([true, false])
  expect(engine.requests[0].query).toMatchObject({ time_range: 'week', language: 'ko-KR' })
})

test("Open WebUI's loader gives the pages that it can read, and fails if there are none", async () => {
  const { send, page, gone } = await startHarbour()
  const load = (urls) => send('/compat/open-webui/load', { urls })
  expect((await load([gone, page, 'file:///notes.txt'])).json).toMatchObject([
    { page_content: expect.stringMatching(/Boat 30 .*06:42/s), metadata: { source: page, title: 'Harbour' } },
  ])
  expect(await load([gone])).toMatchObject({ status: 424, json: { detail: expect.stringContaining('404') } })
  expect(await load(Array(21).fill(page))).toMatchObject({
    status: 400,
    json: { detail: expect.stringMatching(/^urls.*20/) },
  })
})

test("a batch keeps to the key's tools, domains and cap", async () => {
  const extract = async (key) => {
    const { send, page, web } = await startHarbour(withKey(key))
    return { ...(await send('/compat/tavily/extract', { urls: [page, `${page}?again`] })), web }
  }
  expect(await extract({ tools: ['web_search'] })).toMatchObject({ status: 403, web: { requests: [] } })
  expect(await extract({ blocked_domains: ['127.0.0.1'] })).toMatchObject({
    json: { results: [] },
    web: { requests: [] },
  })
  expect((await extract({ fetches_per_day: 1 })).json).toMatchObject({
    results: [{ title: 'Harbour' }],
    failed_results: [{ error: expect.stringContaining('fetches_per_day') }],
  })
})

test("the cache is shared between the APIs, and Firecrawl's maxAge bypasses it", async () => {
  const { send, page, web, engine } = await startHarbour({ config: { cache: {} } })
  const reads = () => web.requests.filter(({ path }) => path === '/tides').length
  await send('/compat/tavily/search', { query })
  await send('/api/web_search', { query })
  await send('/compat/firecrawl/v2/scrape', { url: page })
  expect([engine.queries.length, reads()]).toEqual([1, 1])
  await send('/compat/firecrawl/v2/scrape', { url: page, maxAge: 0 })
  expect(reads()).toBe(2)
})

test("Firecrawl's timeout ends a scrape that hangs", async () => {
  const { send, web } = await startHarbour()
  web.pages['/slow'] = () => {}
  const reply = await send('/v2/scrape', { url: `${web.url}/slow`, timeout: 50 })
  expect(reply).toMatchObject({ status: 408, json: { success: false, code: 'TIMEOUT' } })
})

test('a query that is not UTF-8 is refused, and an empty field counts as not set', async () => {
  const { send, engine } = await startHarbour()
  expect((await send('/compat/searxng/search?q=%B8%B8%C1%B6')).json.error).toContain('not UTF-8')
  expect((await send('/compat/searxng/search', 'q=%B8%B8%C1%B6')).json.error).toContain('not UTF-8')
  expect((await send('/v2/search', { query, lang: '', location: '', tbs: '' })).status).toBe(200)
  expect(engine.queries).toEqual([query])
})

test("a part of an API that is not served is named in that API's shape", async () => {
  const { send } = await startHarbour()
  expect(await send('/compat/tavily/crawl', {})).toMatchObject({
    status: 404,
    json: { detail: { error: expect.stringContaining('extract') } },
  })
  expect(await send('/compat/firecrawl/v2/map', {})).toMatchObject({ status: 404, json: { success: false } })
})
