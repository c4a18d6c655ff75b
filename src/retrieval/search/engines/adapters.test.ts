import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { HTTP_ENGINE_TYPES, listing, standIn, startSearcher } from '../../../../test/kit/searcher.ts'
import { sendJson } from '../../../../test/kit/serve.ts'
import { MAX_REPLY_BYTES } from '../endpoint.ts'

const KEY = 'key-of-the-engine'
const DAY = expect.stringMatching(/^\d{4}-\d\d-\d\d/)
const rules = { allowed: ['a.test', 'b.test/docs'], blocked: ['ads.a.test', 'a.test/private'] }

async function sent(type, query, options = {}, settings = {}) {
  const engine = await standIn(type, undefined, settings)
  await startSearcher([engine.settings]).search(query, options)
  return engine.requests[0]
}

async function failureOn(type, body, status = 200, headers = {}) {
  const engine = await standIn(type, (_, response) => sendJson(response, body, status, headers))
  return (await startSearcher([engine.settings]).failure('private words')).message
}

const both = ['a.test', 'b.test']
const objective = expect.stringMatching(/^서울 맛집\n.*since \d{4}.*South Korea.*a\.test, b\.test/s)

test.each([
  [
    'searxng',
    {
      path: '/search',
      headers: { authorization: `Bearer ${KEY}` },
      query: { q: '서울 맛집 (site:a.test OR site:b.test)', format: 'json', language: 'ko-KR', time_range: 'week' },
    },
  ],
  [
    'brave',
    {
      path: '/res/v1/web/search',
      headers: { 'x-subscription-token': KEY },
      query: {
        q: '서울 맛집',
        count: '12',
        freshness: 'pw',
        country: 'KR',
        search_lang: 'ko',
        goggles: '$discard\n$site=a.test\n$site=b.test\n$discard,site=ads.a.test',
      },
    },
  ],
  [
    'serper',
    {
      path: '/search',
      headers: { 'x-api-key': KEY },
      json: { q: '서울 맛집 (site:a.test OR site:b.test) -site:ads.a.test', num: 10, gl: 'kr', hl: 'ko', tbs: 'qdr:w' },
    },
  ],
  [
    'tavily',
    {
      path: '/search',
      headers: { authorization: `Bearer ${KEY}` },
      json: {
        max_results: 12,
        time_range: 'week',
        country: 'south korea',
        include_domains: both,
        exclude_domains: ['ads.a.test'],
      },
    },
  ],
  [
    'exa',
    {
      path: '/search',
      headers: { 'x-api-key': KEY },
      json: {
        numResults: 12,
        contents: { highlights: true },
        startPublishedDate: DAY,
        userLocation: 'KR',
        includeDomains: both,
      },
    },
  ],
  [
    'parallel',
    {
      path: '/v1/search',
      headers: { 'x-api-key': KEY },
      json: {
        search_queries: ['서울 맛집'],
        advanced_settings: {
          max_results: 12,
          location: 'kr',
          source_policy: { after_date: DAY, include_domains: both },
        },
      },
    },
  ],
  [
    'parallel-keyless',
    {
      path: '/mcp',
      json: {
        method: 'tools/call',
        params: { name: 'web_search', arguments: { objective, search_queries: ['서울 맛집'] } },
      },
    },
  ],
  [
    'exa-keyless',
    {
      path: '/mcp',
      json: { params: { name: 'web_search_exa', arguments: { query: '서울 맛집', objective, numResults: 12 } } },
    },
  ],
  [
    'keenable-keyless',
    {
      path: '/v1/search/public',
      headers: { 'x-keenable-title': 'Doornote' },
      json: { max_results: 12, published_after: DAY, exclude_domains: ['ads.a.test'] },
    },
  ],
  [
    'ollama',
    {
      path: '/api/web_search',
      headers: { authorization: `Bearer ${KEY}` },
      json: { query: '서울 맛집 (site:a.test OR site:b.test)', max_results: 10 },
    },
  ],
  ['tavily-keyless', { path: '/search', headers: { 'x-tavily-access-mode': 'keyless' }, json: { query: '서울 맛집' } }],
])('%s gets a Korean query in its own request format', async (type, request) => {
  expect(await sent(type, '서울 맛집', { count: 12, recency: 'week', domains: rules })).toMatchObject(request)
})

describe.each(HTTP_ENGINE_TYPES)('%s', (type) => {
  test('B33: only allowed domains come back from an engine that ignores the filter', async () => {
    const urls = ['notdocs.test', 'docs.test', 'docs.test.other.test', 'api.docs.test'].map(
      (host) => `https://${host}/`,
    )
    const { search } = startSearcher([(await standIn(type, urls)).settings])
    for (const cached of [false, true]) {
      const reply = await search('guide', { count: 2, domains: { allowed: ['docs.test'] } })
      expect(reply).toMatchObject({
        cached,
        results: [{ url: urls[1], title: 'Title', snippet: 'Text' }, { url: urls[3] }],
      })
    }
  })

  test('no hits is an empty result', async () => {
    expect((await startSearcher([(await standIn(type, [])).settings]).search('x')).results).toEqual([])
  })

  test.each([{}, { error: 'private words failed' }, '<html>Log in</html>', { results: [{}] }])(
    'a 200 with %j is a failure',
    async (body) => {
      expect(await failureOn(type, body)).toMatch(/not a list of search results|an error in place of results/)
    },
  )

  test('an error holds neither the query nor the key, though the engine echoes both', async () => {
    const echo = `private words ${KEY}`
    const message = await failureOn(type, { error: echo, message: echo, code: echo, detail: { error: echo } }, 400)
    expect(message).toContain(`${type} refused the request (400)`)
    expect(message).not.toMatch(/private|key-of/)
  })
})

test.each([
  ['serper', 400, { message: 'Not enough credits' }, 'no credit'],
  ['serper', 403, { message: 'Unauthorized.' }, 'Check api_key'],
  ['tavily', 432, { detail: { error: 'plan limit' } }, 'no credit'],
  ['exa', 402, { tag: 'NO_MORE_CREDITS' }, '402 NO_MORE_CREDITS'],
  ['brave', 429, { error: { code: 'QUOTA_LIMITED' } }, 'no credit or quota'],
  ['brave', 502, '<html>Bad gateway</html>', 'failed (502)'],
  ['searxng', 403, '<html>Forbidden</html>', 'Add "json" to search.formats'],
  ['searxng', 404, {}, 'Check base_url'],
])('%s names the cause of a %i', async (type, status, body, cause) => {
  expect(await failureOn(type, body, status)).toContain(cause)
})

test('a redirect is not followed', async () => {
  const elsewhere = await standIn('searxng')
  expect(await failureOn('searxng', {}, 302, { location: `${elsewhere.url}/search` })).toContain('redirect')
  expect(elsewhere.requests).toEqual([])
})

test('a reply past the size limit is a failure', async () => {
  expect(await failureOn('searxng', { results: [], more: 'x'.repeat(MAX_REPLY_BYTES) })).toContain('larger than')
})

test("B28: an entry's key, headers and params reach the engine", async () => {
  const settings = { params: { engines: ['naver', 'bing'], language: 'ko', safesearch: 1 }, headers: { 'X-Team': 'a' } }
  expect(await sent('searxng', 'weather', {}, settings)).toMatchObject({
    headers: { authorization: `Bearer ${KEY}`, 'x-team': 'a' },
    query: { q: 'weather', engines: 'naver,bing', language: 'ko', safesearch: '1' },
  })
  const nested = await sent('exa', 'x', {}, { params: { contents: { text: true }, type: null } })
  expect(nested.json).toEqual({ query: 'x', numResults: 5, contents: { highlights: true, text: true } })
})

test.each([
  ['searxng', '/', '/search'],
  ['searxng', '/searx/', '/searx/search'],
  ['searxng', '/searx/search/', '/searx/search'],
  ['searxng', '/research', '/research/search'],
  ['brave', '/res/v1', '/res/v1/web/search'],
  ['brave', '/res/v1/web/search', '/res/v1/web/search'],
  ['brave', '/res/v1/llm/context', '/res/v1/llm/context'],
  ['parallel', '/v1', '/v1/search'],
  ['keenable-keyless', '/v1/search', '/v1/search/public'],
])('a %s base_url that ends in %s is asked at %s', async (type, given, path) => {
  const engine = await standIn(type)
  await startSearcher([{ ...engine.settings, base_url: engine.url + given }]).search('x')
  expect(engine.requests[0].path).toBe(path)
})

test("a base_url's login and query string are sent, and never shown", async () => {
  const engine = await standIn('searxng', (request) => Promise.reject(new Error(request.url)))
  const base_url = `http://kim:p%40ss@127.0.0.1:${engine.port}/?token=t0ken`
  const { message } = await startSearcher([{ type: 'searxng', base_url }]).failure('x')
  expect(engine.requests[0]).toMatchObject({
    query: { token: 't0ken', q: 'x' },
    headers: { authorization: `Basic ${btoa('kim:p@ss')}` },
  })
  expect(message).not.toMatch(/kim|t0ken/)
})

test('no word of any query reaches SearXNG as a command', async () => {
  const engine = await standIn('searxng')
  const { search } = startSearcher([engine.settings], { ttlSeconds: 0 })
  const piece = fc.constantFrom(
    '!',
    ':',
    '<',
    '?',
    ' ',
    '\n',
    '\x1c',
    '\x85',
    '\u200b',
    '\u3000',
    'g',
    '3',
    '&format=html',
    '\ud83d',
  )
  const property = fc.asyncProperty(fc.array(piece), async (pieces) => {
    await search(`${pieces.join('')} cats`)
    const { q, format } = engine.requests.at(-1).query
    expect(q).not.toMatch(/(^|[\s\p{Cc}])[!:<?]/u)
    expect([format, q.slice(-4)]).toEqual(['json', 'cats'])
  })
  await fc.assert(property, { seed: 7, numRuns: 150 })
})

test.each([
  ['東京のラーメン', {}, { search_lang: 'jp', country: 'JP' }],
  ['x', { language: 'zh-TW' }, { search_lang: 'zh-hant', country: 'TW' }],
  ['x', { language: 'ko_KR', location: { country: 'vn' } }, { search_lang: 'ko', country: 'ALL' }],
  ['서울', { language: 'en' }, { search_lang: 'en' }],
  ['x', { language: 'sw' }, {}],
  ['서울'.normalize('NFD'), {}, { search_lang: 'ko', country: 'KR' }],
])("%s with %j keeps to Brave's closed lists", async (query, options, locale) => {
  const { search_lang, country } = (await sent('brave', query, options)).query
  expect({ search_lang, country }).toEqual(locale)
})

test("a long query is cut to whole words within the engine's limits", async () => {
  expect((await sent('brave', 'ab '.repeat(99))).query.q).toBe('ab '.repeat(50).trim())
  expect((await sent('parallel', 'abcd '.repeat(99))).json.search_queries).toEqual(['abcd '.repeat(40).trim()])
  expect((await sent('tavily', 'abcdefgh '.repeat(99))).json.query).toBe('abcdefgh '.repeat(44).trim())
})

test.each([
  ['brave', 20, ({ query }) => Number(query.count)],
  ['serper', 10, ({ json }) => json.num],
  ['tavily', 20, ({ json }) => json.max_results],
  ['exa', 100, ({ json }) => json.numResults],
  ['parallel', 20, ({ json }) => json.advanced_settings.max_results],
  ['keenable-keyless', 50, ({ json }) => json.max_results],
])('%s is asked for at most %i results', async (type, cap, countIn) => {
  expect([countIn(await sent(type, 'x', { count: 7 })), countIn(await sent(type, 'x', { count: 500 }))]).toEqual([
    7,
    cap,
  ])
})

test.each([
  ['searxng', 8],
  ['serper', 8],
  ['brave', 50],
  ['parallel', 200],
  ['exa', 300],
  ['tavily', 300],
])('%s is told at most %i allowed domains', async (type, most) => {
  const isTold = async (length) => {
    const allowed = Array.from({ length }, (_, at) => `site${at}.test`)
    const { url, text } = await sent(type, 'x', { domains: { allowed } })
    return (url + text).includes('site0.test')
  }
  expect([await isTold(most), await isTold(most + 1)]).toEqual([true, false])
})

test('an allow list too long for the engine is not sent in part', async () => {
  const allowed = Array.from({ length: 301 }, (_, at) => `site${at}.test`)
  expect((await sent('tavily', 'x', { domains: { allowed } })).json).toEqual({ query: 'x', max_results: 10 })
  expect((await sent('searxng', 'x', { domains: { allowed: allowed.slice(0, 9) } })).query.q).toBe('x')
})

test("Brave's HTML is decoded once, and another engine's text is left alone", async () => {
  const description = '<strong>&lt;div&gt;</strong> isn&#x27;t &amp;amp;'
  const body = {
    web: { results: [{ url: 'https://a.test/', description }] },
    results: [{ url: 'https://a.test/', content: description }],
  }
  const snippet = async (type) => {
    const engine = await standIn(type, (_, response) => sendJson(response, body))
    return (await startSearcher([engine.settings]).search('x')).results[0].snippet
  }
  expect([await snippet('brave'), await snippet('tavily')]).toEqual(["<div> isn't &amp;", description])
})

test('a free Serper account that refuses operators is asked again in plain words', async () => {
  const engine = await standIn('serper', ({ json }, response) =>
    /[:"]/.test(json.q)
      ? sendJson(response, { message: 'Query pattern not allowed for free accounts.' }, 400)
      : sendJson(response, listing('serper', ['https://b.test/', 'https://a.test/'])),
  )
  const { results } = await startSearcher([engine.settings]).search('"red fox" -dog', {
    domains: { allowed: ['a.test'] },
  })
  expect(engine.requests[1].json.q).toBe('red fox')
  expect(results).toMatchObject([{ url: 'https://a.test/' }])
})

test("Ollama's null for no hits is an answer", async () => {
  const engine = await standIn('ollama', (_, response) => sendJson(response, { results: null }))
  expect((await startSearcher([engine.settings]).search('nothing')).results).toEqual([])
})
