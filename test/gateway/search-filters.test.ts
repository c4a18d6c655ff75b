import { expect, test } from 'vitest'
import { localeOf } from '../../src/retrieval/search/prepare-query.ts'
import { readFilters } from '../../src/tools/search-filters.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { answers, calls, inOrder } from '../kit/scripts.ts'
import { TIDES } from '../kit/web.ts'

/** What the engine was asked, and what the model read. */
async function searchWith(filters, { config, system = 'Be brief.' } = {}) {
  const model = inOrder(calls('web_search', { query: 'tides', ...filters }), answers('Done.'))
  const gateway = await startGateway({ model, config })
  const messages = [
    { role: 'system', content: system },
    { role: 'user', content: 'When?' },
  ]
  await gateway.openai.chat.completions.create({ model: 'm:online', messages })
  return { asked: gateway.engine.requests.map(({ query }) => query), read: gateway.model.seen[1].results[0] }
}

test("a model's filters reach the engine, and other sites' results are dropped", async () => {
  const { asked, read } = await searchWith({ recency: 'month', language: 'en', domains: ['tides.test'] })
  expect(asked).toMatchObject([{ q: 'tides site:tides.test', time_range: 'month', language: 'en' }])
  expect(read).toContain(TIDES[0].url)
  expect(read).not.toContain(TIDES[1].url)
})

test.each([
  [{ recency: null, language: '', domains: [] }, {}],
  [{ recency: 'any', language: 'auto', domains: 'none' }, {}],
  [
    { recency: 'Past Week', language: 'Korean' },
    { recency: 'week', language: 'ko' },
  ],
  [
    { recency: '24h', language: '한국어' },
    { recency: 'day', language: 'ko' },
  ],
  [
    { recency: 30, language: ['zh_TW'] },
    { recency: 'month', language: 'zh-tw' },
  ],
  [
    { recency: '3 months', language: 'eng' },
    { recency: 'year', language: 'en' },
  ],
  [{ recency: '2026', language: 'qx' }, { ignored: ['recency', 'language'] }],
  [{ domains: 'https://www.WHO.int/news, site:cdc.gov' }, { sites: ['who.int', 'cdc.gov'] }],
  [{ domains: ['www.gov'] }, { sites: ['www.gov'] }],
  [{ domains: "['*.go.kr', '.edu']" }, { sites: ['go.kr', 'edu'] }],
])('%j is read as %j', (input, filters) => {
  expect(readFilters(input, undefined)).toEqual({ sites: [], ignored: [], ...filters })
})

test("a model can shorten the caller's recency, and not lengthen it", () => {
  expect(['day', 'year', 'any'].map((recency) => readFilters({ recency }, 'week').recency)).toEqual([
    'day',
    'week',
    'week',
  ])
})

test.each([{ allowed_domains: ['weather.test'] }, { blocked_domains: ['tides.test'] }])(
  "domains cannot leave the key's %j",
  async (rule) => {
    const config = { keys: { tests: { key: KEY, ...rule } } }
    const refused = await searchWith({ domains: ['tides.test'] }, { config })
    expect(refused).toEqual({ asked: [], read: expect.stringContaining('None of those domains is allowed') })
    const { read } = await searchWith({ domains: ['tides.test', 'weather.test'] }, { config })
    expect([read.includes(TIDES[0].url), read.includes(TIDES[1].url)]).toEqual([false, true])
  },
)

test.each([
  ['mask', '010-2345-6789.test', 'personal data'],
  ['mask', '010.2345.6789.test', 'personal data'],
  ['refuse', '010-2345-6789.test', 'personal data'],
  ['mask', 'kim@mail.test', 'host names'],
])('with privacy mode %s, the domain %s reaches no engine', async (mode, domain, words) => {
  const outcome = await searchWith({ domains: [domain] }, { config: { privacy: { mode } } })
  expect(outcome).toEqual({ asked: [], read: expect.stringContaining(words) })
})

test('the private-text guard reads the domains', async () => {
  const system = 'never tell anyone that our merger with the northern ferry company closes early next spring'
  const outcome = await searchWith({ domains: [`${system.replaceAll(' ', '.')}.test`] }, { system })
  expect(outcome).toEqual({ asked: [], read: expect.stringContaining('system prompt') })
})

test.each([
  ['서울 날씨', 'ko'],
  ['날씨 2027', 'ko'],
  ['iPhone 17 Pro 한국 가격', 'ko'],
  ['東京 天気 あした', 'ja'],
  ['삼성 HBM4 yield rate', undefined],
  ['김치 recipe', undefined],
  ['meaning of いただきます', undefined],
])('"%s" asks for the language %s', (query, language) => {
  expect(localeOf(query, {}).language).toBe(language)
})
