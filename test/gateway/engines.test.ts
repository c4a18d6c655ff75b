import { describe, expect, test } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { listing, standIn, startSearcher } from '../kit/searcher.ts'
import { sendJson } from '../kit/serve.ts'
import { searchEngine, TIDES } from '../kit/web.ts'

const messages = [{ role: 'user', content: '100 usd in eur' }]
/** Each keyless service below has a loopback `base_url`. */
const env = { DOORNOTE_KEYLESS: 'on' }
const urlsOf = ({ results }) => results.map(({ url }) => url)

describe('SearXNG', () => {
  test('with a suspended engine, one query with no hits fails over and the next is its own again', async () => {
    const searxng = await searchEngine((query) => (query === 'zzqx' ? [] : TIDES))
    searxng.suspended.push('duckduckgo')
    const brave = await standIn('brave')
    const { send } = await startGateway({
      config: { engines: [{ type: 'searxng', base_url: searxng.url }, brave.settings] },
    })
    expect((await send('/v1/search', { query: 'zzqx' })).json.engine).toBe('brave')
    expect((await send('/v1/search', { query: 'tides' })).json.engine).toBe('searxng')
    expect((await send('/v1/search/searxng', { query: 'zzqx' })).status).toBe(502)
    expect((await send('/v1/status')).json.engines[0].state).toBe('ok')
    expect(brave.requests).toHaveLength(1)
  })

  test('a direct answer is read by the model, and cited', async () => {
    const { openai, engine, model } = await startGateway({ results: [] })
    engine.suspended.push('duckduckgo')
    engine.answers.push({ answer: '100 USD = 92 EUR', url: 'https://rates.test/usd', engine: 'currency' })
    const { choices } = await openai.chat.completions.create({ model: 'm', messages, web_search_options: {} })
    expect(model.seen[1].results[0]).toContain('100 USD = 92 EUR')
    expect(choices[0].message.annotations[0].url_citation.url).toBe('https://rates.test/usd')
  })

  test('each shape of direct answer comes first, and keeps the page that it shares an address with', async () => {
    const { send, engine } = await startGateway()
    engine.answers.push(
      '1 mi = 1.609 km',
      { answer: 'Low tide is at noon.', url: TIDES[0].url },
      { url: 'https://words.test/', translations: [{ text: '밀물', definitions: ['rising tide'] }] },
      { url: null, current: { summary: 'Seoul: 3 °C, clear sky' } },
      { answer: 'Your IP is: 127.0.0.1', engine: 'plugin: self_info' },
    )
    expect((await send('/v1/search', { query: 'a b' })).json.results).toMatchObject([
      { url: `${engine.url}/search?q=a+b`, snippet: '1 mi = 1.609 km\n\nSeoul: 3 °C, clear sky' },
      { title: TIDES[0].title, snippet: `Low tide is at noon.\n\n${TIDES[0].content}` },
      { snippet: '밀물\n\nrising tide' },
      { url: TIDES[1].url },
    ])
  })
})

describe('results that the domain rules emptied', () => {
  const WEB = ['https://ads.test/', 'https://docs.test/a']
  /** These two filter by domain. The anonymous MCP services take no filter. */
  const filtering = (type) =>
    standIn(type, ({ json }, response) => {
      const sites = json.include_domains ?? (json.site && [json.site])
      sendJson(response, listing(type, sites ? WEB.filter((url) => sites.includes(new URL(url).host)) : [WEB[0]]))
    })
  const keyless = () =>
    Promise.all([
      standIn('parallel-keyless', [WEB[0]]),
      standIn('exa-keyless', [WEB[0]]),
      filtering('keenable-keyless'),
      filtering('tavily-keyless'),
    ])
  const domains = { allowed: ['docs.test'] }

  test.each([
    [['docs.test'], [1, 0, 1, 0]],
    [
      ['docs.test', 'more.test'],
      [1, 0, 0, 1],
    ],
  ])('move on to the first service that can filter by %j', async (allowed_domains, asked) => {
    const services = await keyless()
    const { anthropic } = await startGateway({ env, config: { engines: services.map(({ settings }) => settings) } })
    const tools = [{ type: 'web_search_20250305', name: 'web_search', allowed_domains }]
    const { content } = await anthropic.messages.create({ model: 'm', max_tokens: 500, messages, tools })
    expect(content[1].content).toMatchObject([{ url: WEB[1] }])
    expect(services.map(({ requests }) => requests.length)).toEqual(asked)
  })

  test('put no engine in cooldown, and are an empty list where no engine can do better', async () => {
    const { search, health } = startSearcher([(await standIn('parallel-keyless', [WEB[0]])).settings])
    expect((await search('x', { domains })).results).toEqual([])
    expect(health()[0].state).toBe('ok')
  })

  test('are a failure where the engine that could keep the rule is down', async () => {
    const down = await standIn('tavily-keyless', (_, response) => sendJson(response, {}, 500))
    const { failure } = startSearcher([(await standIn('parallel-keyless', [WEB[0]])).settings, down.settings])
    expect((await failure('x', { domains })).message).toMatch(
      /only pages outside the domain rules.*tavily-keyless failed/,
    )
  })
})

test("Tavily's wait is read from the body", async () => {
  const error = { code: 'daily_cap_reached', message: 'Sign up.', retry_after_seconds: 40_000 }
  const tavily = await standIn('tavily-keyless', (_, response) => sendJson(response, { error }, 429))
  const { send } = await startGateway({ env, config: { engines: [tavily.settings] } })
  expect((await send('/v1/search', { query: 'x' })).headers.get('retry-after')).toBe('40000')
})

describe('a filter on /search', () => {
  const [tides, weather] = TIDES.map(({ url }) => url)

  test.each([
    [{ exclude_domains: ['tides.test'] }, [weather]],
    [{ include_domains: ['tides.test'] }, [tides]],
    [{ include_domains: ['tides.test', 'weather.test'], search_domain_filter: ['weather.test'] }, [weather]],
    [{ search_domain_filter: ['-weather.test'], exclude_domains: ['tides.test'] }, []],
    [{ count: 1 }, [tides]],
    [{ include_domains: [], topic: null, max_tokens_per_page: 1024, user: 'kim' }, [tides, weather]],
  ])('%j is kept', async (filter, urls) => {
    const { send } = await startGateway()
    expect(urlsOf((await send('/search', { query: 'x', ...filter })).json)).toEqual(urls)
  })

  test('time_range reaches the engine', async () => {
    const { send, engine } = await startGateway()
    await send('/search', { query: 'x', time_range: 'week' })
    expect(engine.requests[0].query.time_range).toBe('week')
  })

  test.each([
    [{ start_date: '2026-01-01' }, 'start_date'],
    [{ excludeDomains: ['tides.test'] }, 'excludeDomains'],
    [{ count: 0 }, 'count'],
    [{ count: 2, max_results: 3 }, 'count'],
    [{ include_domains: ['https://a.test'] }, 'include_domains[0]'],
    [{ collections: ['hr'], exclude_domains: ['a.test'] }, 'exclude_domains'],
  ])('%j is refused by name', async (filter, param) => {
    const { send, engine } = await startGateway()
    expect(await send('/search', { query: 'x', ...filter })).toMatchObject({ status: 400, json: { error: { param } } })
    expect(engine.queries).toEqual([])
  })
})
