import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { countingCaller, listing, standIn, startSearcher } from '../../../test/kit/searcher.ts'
import { sendJson } from '../../../test/kit/serve.ts'
import { createCache } from '../../runtime/store/cache.ts'
import { createMemoryStore } from '../../runtime/store/memory-store.ts'
import { FRESH_SECONDS, MAX_COUNT } from './create-searcher.ts'
import { MAX_QUERY_CHARACTERS } from './prepare-query.ts'

const page = (url) => ({ url, title: 'Title', snippet: 'Text' })
const own = (search = async () => [page('https://a.test/')]) => ({ name: 'own', search: vi.fn(search) })

describe('what leaves', () => {
  test("personal data is masked for a user's own engine too, and the reply says so", async () => {
    const engine = own()
    const { search } = startSearcher([engine], {
      privacy: { mode: 'mask', patterns: { ticket: 'T\\-\\d+', name: '\\p{L}+님' } },
    })
    const reply = await search('010-1234\u200b-5678  T-42\n철수님')
    expect(reply).toMatchObject({ query: '[phone] [ticket] [name]', masked: ['phone', 'ticket', 'name'] })
    expect(engine.search.mock.calls[0][0]).toBe(reply.query)
  })

  test('refuse sends nothing and names only the kind; off sends the query as it is', async () => {
    const engine = own()
    const error = await startSearcher([engine], { privacy: { mode: 'refuse', patterns: {} } }).failure('kim@corp.co.kr')
    expect(error).toMatchObject({ code: 'query_refused', message: expect.stringContaining('(email)') })
    expect(error.message).not.toContain('kim')
    expect(engine.search).not.toHaveBeenCalled()
    const reply = await startSearcher([engine], { privacy: { mode: 'off', patterns: {} } }).search('kim@corp.co.kr')
    expect(reply).toMatchObject({ query: 'kim@corp.co.kr', masked: [] })
  })

  test.each([
    [' \u200b\n', {}, 'invalid_request', 'empty'],
    ['x'.repeat(MAX_QUERY_CHARACTERS + 1), {}, 'query_too_long', 'limit'],
    ['x', { count: 0 }, 'invalid_request', 'number of results'],
    ['x', { language: 'korean' }, 'invalid_request', 'language'],
    ['x', { recency: 'hour' }, 'invalid_request', 'recency'],
    ['x', { location: { country: 'Korea' } }, 'invalid_request', 'country'],
    ['x', { location: { timezone: 'Seoul' } }, 'invalid_request', 'time zone'],
    ['x', { domains: { blocked: ['"ads.test"'] } }, 'invalid_request', 'not a domain'],
    ['x', { engine: 'other' }, 'not_found', 'The engines are: own'],
  ])('bad input %# reaches no engine', async (query, options, code, words) => {
    const engine = own()
    expect(await startSearcher([engine]).failure(query, options)).toMatchObject({
      code,
      message: expect.stringContaining(words),
    })
    expect(engine.search).not.toHaveBeenCalled()
  })

  test('the count has a ceiling', async () => {
    const engine = own(async () => Array.from({ length: 200 }, (_, at) => page(`https://a.test/${at}`)))
    expect((await startSearcher([engine]).search('x', { count: 1e6 })).results).toHaveLength(MAX_COUNT)
  })

  test('with no engine, it says how to add one', async () => {
    expect(await startSearcher([]).failure('x')).toMatchObject({
      code: 'search_failed',
      message: expect.stringContaining('SEARXNG_URL'),
    })
  })
})

describe('domain rules', () => {
  const urls = ['https://a.test/', 'https://docs.a.test/', 'https://docs.a.test/secret/1', 'https://b.test/']
  const ruled = () => countingCaller({ domains: [{ blocked: ['docs.a.test/secret'] }, { allowed: ['a.test'] }] })

  test("a request narrows its key's rules, and takes nothing from a freer caller's cache", async () => {
    const engine = own(async () => urls.map(page))
    const { search } = startSearcher([engine])
    expect((await search('x')).results).toHaveLength(4)
    expect((await search('x', { caller: ruled() })).results).toEqual(urls.slice(0, 2).map(page))
    const narrowed = await search('x', { caller: ruled(), domains: { allowed: ['Docs.a.test', 'b.test'] } })
    expect(narrowed.results).toEqual([page(urls[1])])
    expect(engine.search.mock.lastCall[1].domains).toEqual({ allowed: ['docs.a.test'] })
  })

  test('rules that leave no site are an error, not an empty result', async () => {
    const error = await startSearcher([own()]).failure('x', { caller: ruled(), domains: { allowed: ['b.test'] } })
    expect(error.code).toBe('domain_blocked')
  })
})

describe('the cache', () => {
  function clock(start) {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(start) })
    onTestFinished(() => vi.useRealTimers())
    return (seconds) => vi.setSystemTime(Date.now() + seconds * 1000)
  }

  test('equal searches share one call and one charge, and each gets its own results', async () => {
    const engine = await standIn('brave')
    const { search, caller } = startSearcher([engine.settings])
    const [first, second] = await Promise.all([search('cats'), search(' cats ')])
    first.results[0].title = 'changed'
    expect(second.results[0].title).toBe('Title')
    expect(await search('cats')).toMatchObject({
      cached: true,
      retrievedAt: first.retrievedAt,
      results: second.results,
    })
    expect(engine.requests).toHaveLength(1)
    expect(caller.uses).toEqual([{ kind: 'search', engine: 'brave', price: 0.005 }])
  })

  test.each([{ language: 'ko' }, { location: { country: 'KR' } }, { recency: 'week' }, { count: 9 }])(
    '%j is another search',
    async (options) => {
      const { search } = startSearcher([own()])
      await search('cats')
      expect((await search('cats', options)).cached).toBe(false)
    },
  )

  test("a changed engine does not get the old one's results", async () => {
    const cache = createCache(createMemoryStore())
    const { settings } = await standIn('searxng')
    const cached = async (engine) => (await startSearcher([engine], { cache }).search('cats')).cached
    expect([
      await cached(settings),
      await cached(settings),
      await cached({ ...settings, params: { engines: 'bing' } }),
    ]).toEqual([false, true, false])
  })

  test('a time-sensitive or fresh search takes nothing older than a minute', async () => {
    const pass = clock('2027-01-01T03:00:00Z')
    const { search } = startSearcher([own()])
    const asked = [['cats'], ['dogs', { fresh: true }], ['서울 날씨'], ['bitcoin price'], ['owls', { recency: 'day' }]]
    const cached = () => Promise.all(asked.map(async (args) => (await search(...args)).cached))
    await cached()
    pass(FRESH_SECONDS - 1)
    expect(await cached()).toEqual([true, true, true, true, true])
    pass(2)
    expect(await cached()).toEqual([true, false, false, false, false])
  })

  test('nothing is kept past local midnight', async () => {
    const pass = clock('2026-12-31T14:59:59Z')
    const { search } = startSearcher([own()], { timeZone: 'Asia/Seoul' })
    await search('cats')
    pass(2)
    expect((await search('cats')).cached).toBe(false)
  })

  test('keyless results are kept for each caller, and others for all', async () => {
    const forAnother = async (type) => {
      const { search } = startSearcher([(await standIn(type)).settings])
      await search('cats')
      return [(await search('cats')).cached, (await search('cats', { caller: countingCaller({ name: 'b' }) })).cached]
    }
    expect(await forAnother('exa-keyless')).toEqual([true, false])
    expect(await forAnother('exa')).toEqual([true, true])
  })

  test('B31: blocked engines are a failure and no hits are not, and neither is cached', async () => {
    const replies = [
      { results: [], unresponsive_engines: [['brave', 'CAPTCHA']] },
      { results: [], unresponsive_engines: [] },
      listing('searxng', ['https://a.test/']),
    ]
    const engine = await standIn('searxng', (_, response) => sendJson(response, replies.shift()))
    const { search, failure, caller } = startSearcher([engine.settings])
    expect(await failure('cats')).toMatchObject({
      code: 'search_failed',
      message: expect.stringContaining('brave: CAPTCHA'),
    })
    expect(caller.uses).toEqual([])
    expect((await search('cats')).results).toEqual([])
    expect((await search('cats')).results).toHaveLength(1)
  })
})

describe('callers who share a call', () => {
  test("a spent budget is no engine's failure, and no other caller's", async () => {
    const [first, second] = [own(), own()]
    const { search, failure, health, caller } = startSearcher([first, second])
    const spent = countingCaller({ name: 'spent', searches: 0 })
    const refuse = spent.charge
    spent.charge = (...args) => new Promise((resolve) => setTimeout(resolve, 20)).then(() => refuse(...args))
    const [error, reply] = await Promise.all([failure('cats', { caller: spent }), search('cats')])
    expect(error.code).toBe('budget_exceeded')
    expect(reply.results).toHaveLength(1)
    expect(caller.uses).toHaveLength(1)
    expect(health().map(({ state }) => state)).toEqual(['ok', 'untried'])
  })

  test('one who leaves does not stop the other', async () => {
    let answer
    const engine = own(
      () =>
        new Promise((resolve) => {
          answer = resolve
        }),
    )
    const { search, failure } = startSearcher([engine])
    const leaving = new AbortController()
    const [left, stayed] = [failure('cats', { signal: leaving.signal }), search('cats')]
    await vi.waitUntil(() => answer, 20_000)
    leaving.abort()
    expect((await left).name).toBe('AbortError')
    answer([page('https://a.test/')])
    expect((await stayed).results).toHaveLength(1)
  })

  test('after the last has left, the request runs to its deadline, with no fail-over', async () => {
    const leaving = new AbortController()
    const engine = await standIn('searxng', () => leaving.abort())
    const { failure, health } = startSearcher([{ ...engine.settings, timeout: 2 }, own()])
    expect((await failure('cats', { signal: leaving.signal })).name).toBe('AbortError')
    await vi.waitUntil(() => engine.abandoned === 1, 20_000)
    expect(health().map(({ state }) => state)).toEqual(['resting', 'untried'])
  })
})
