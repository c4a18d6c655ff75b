import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { countingCaller, listing, standIn, startSearcher } from '../../../test/kit/searcher.ts'
import { sendJson } from '../../../test/kit/serve.ts'
import { KEYLESS_NOTICE } from './engine-types.ts'
import { ENGINE_RETRY_POLICY, KEYLESS_RETRY_POLICY, ManagedEngine } from './managed-engine.ts'

const { cooldown, maxRetries, maxWaitSeconds, maxCooldownSeconds } = ENGINE_RETRY_POLICY
const keylessSeconds = KEYLESS_RETRY_POLICY.cooldown.firstSeconds

const failing =
  (status, headers = {}) =>
  (_, response) =>
    sendJson(response, {}, status, headers)
const settingsOf = (...engines) => engines.map(({ settings }) => settings)

/** A searcher with no cache, whose cooldowns pass only when the test says so. */
function onClock(engines, settings = {}) {
  let time = Date.parse('2027-01-01T03:00:00Z')
  const searcher = startSearcher(settingsOf(...engines), { ttlSeconds: 0, now: () => new Date(time), ...settings })
  const pass = (seconds) => {
    time += seconds * 1000
  }
  return { ...searcher, pass, cooldownOf: (at) => (Date.parse(searcher.health()[at].restingUntil) - time) / 1000 }
}

describe('fail-over', () => {
  test('a failed engine goes into cooldown, longer each time, and only the one that answered is charged', async () => {
    const [down, up] = [await standIn('searxng', failing(500)), await standIn('brave', undefined, { price: 2 })]
    const { search, health, pass, cooldownOf, caller } = onClock([down, up])
    expect((await search('a')).engine).toBe('brave')
    expect(caller.uses).toEqual([{ kind: 'search', engine: 'brave', price: 2 }])
    await search('b')
    expect(down.requests).toHaveLength(1)
    expect(health()).toMatchObject([{ state: 'resting', lastError: 'failed (500)' }, { state: 'ok' }])
    const cooldowns = []
    for (let round = 0; round < 5; round++) {
      cooldowns.push(cooldownOf(0))
      pass(cooldownOf(0))
      await Promise.all([search('c'), search('d')])
    }
    expect(cooldowns).toEqual([cooldown.firstSeconds, 60, 120, 240, cooldown.maxSeconds])
  })

  test('a query that an engine refuses starts no cooldown, and no hits do not fail over', async () => {
    const picky = await standIn('searxng', ({ query }, response) =>
      sendJson(response, { results: [] }, query.q === 'bad' ? 400 : 200),
    )
    const { search } = onClock([picky, await standIn('brave')])
    expect((await search('bad')).engine).toBe('brave')
    expect(await search('rare')).toMatchObject({ engine: 'searxng', results: [] })
  })

  test("when all fail, the error gives each one's reason, and they are tried again", async () => {
    const engines = [await standIn('searxng', (_, response) => response.destroy()), await standIn('exa', failing(401))]
    const own = { settings: { name: 'own', search: (query) => Promise.reject(new Error(`no luck with ${query}`)) } }
    const { failure } = onClock([...engines, own])
    for (const tries of [1, 2]) {
      const { code, message } = await failure('private words')
      expect(code).toBe('search_failed')
      expect(message).toMatch(/searxng gave no answer at http:\/\/127.*exa refused the key.*own failed: no luck with …/)
      expect(engines[1].requests).toHaveLength(tries)
    }
  })

  test('a lone engine is always tried, and its first answer ends its cooldown', async () => {
    let status = 429
    const engine = await standIn('brave', (_, response) =>
      sendJson(response, listing('brave', []), status, { 'retry-after': '9999999' }),
    )
    const { search, failure, health, cooldownOf } = onClock([engine])
    await failure('a')
    expect(cooldownOf(0)).toBe(maxCooldownSeconds)
    status = 200
    await search('a')
    expect(health()).toEqual([{ name: 'brave', type: 'brave', state: 'ok', lastAnsweredAt: expect.any(String) }])
  })

  test('an engine that hangs, and ignores its signal, leaves time for the next', async () => {
    const never = { name: 'never', search: () => new Promise(() => {}) }
    const quick = { name: 'quick', search: async () => [] }
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] })
    onTestFinished(() => vi.useRealTimers())
    const [reply, error] = [startSearcher([never, quick]).search('a'), startSearcher([never]).failure('a')]
    await vi.advanceTimersByTimeAsync(25_000)
    expect((await reply).engine).toBe('quick')
    expect((await error).message).toContain('never timed out after 25 s')
  })

  test("an entry's own timeout closes its request", async () => {
    const engine = await standIn('searxng', () => {}, { timeout: 0.2 })
    expect((await onClock([engine]).failure('a')).message).toContain('timed out')
  })

  test('a name picks its own engines and no other', async () => {
    const [open, down, spare] = [
      await standIn('exa', failing(500)),
      await standIn('brave', failing(500), { name: 'paid', on_request_only: true }),
      await standIn('serper', undefined, { name: 'paid', on_request_only: true }),
    ]
    const { search, failure } = onClock([open, down, spare])
    await failure('a')
    await failure('a', { engine: 'exa' })
    expect(spare.requests).toEqual([])
    expect((await search('a', { engine: 'paid' })).engine).toBe('paid')
    expect([open, down, spare].map(({ requests }) => requests.length)).toEqual([2, 1, 1])
  })
})

describe('rate limits', () => {
  test('B32: parallel searches all get past one request a second, each charged once', async () => {
    let last = -Infinity
    const engine = await standIn('brave', (_, response) => {
      if (performance.now() - last < 1000)
        return sendJson(response, { error: { code: 'RATE_LIMITED' } }, 429, { 'retry-after': '1' })
      last = performance.now()
      sendJson(response, listing('brave', ['https://a.test/']))
    })
    const { search, caller } = startSearcher([engine.settings])
    const replies = await Promise.all(['a', 'b', 'c', 'd'].map((query) => search(query)))
    expect(replies.map(({ results }) => results.length)).toEqual([1, 1, 1, 1])
    expect(caller.uses).toHaveLength(4)
  })

  test('retries end, and a long Retry-After is passed on instead of waited for', async () => {
    const brief = await standIn('brave', failing(429, { 'retry-after': '0.01' }))
    await startSearcher([brief.settings]).failure('a')
    expect(brief.requests).toHaveLength(maxRetries + 1)
    const long = await standIn('brave', failing(429, { 'retry-after': `${maxWaitSeconds + 1}` }))
    expect((await startSearcher([long.settings]).failure('a')).retryAfterSeconds).toBe(maxWaitSeconds + 1)
    expect(long.requests).toHaveLength(1)
  })

  test('a limited engine is skipped for the next, and is waited for if that one fails', async () => {
    const statuses = [429, 200]
    const limited = await standIn('brave', (_, response) =>
      sendJson(response, listing('brave', []), statuses.shift(), { 'retry-after': '0.05' }),
    )
    const down = await standIn('exa', failing(500))
    expect((await startSearcher(settingsOf(limited, down)).search('a')).engine).toBe('brave')
    expect(down.requests).toHaveLength(1)
  })

  test('requests_per_second spaces the calls, and refuses one whose turn is past the deadline', async () => {
    const times = []
    const engine = { name: 'paced', search: async () => [times.push(performance.now())] }
    const paced = new ManagedEngine(engine, { type: 'brave', requests_per_second: 20 }, () => new Date())
    const ask = (milliseconds) =>
      paced.search('a', { count: 1, signal: new AbortController().signal }, { milliseconds })
    const start = performance.now()
    const calls = [ask(20_000), ask(20_000), ask(20_000)]
    await expect(ask(1)).rejects.toThrow('past the deadline')
    await Promise.all(calls)
    // Only a lower bound, which no load on the machine can break.
    expect(times[2] - start).toBeGreaterThanOrEqual(100)
  })
})

describe('the keyless chain', () => {
  const ORDER = ['parallel-keyless', 'exa-keyless', 'keenable-keyless', 'tavily-keyless']

  test('it says once where queries go, moves on after any failure, and gives each service a cooldown', async () => {
    const chain = await standIn('keyless', ({ path, json }, response) => {
      if (path === '/search') return sendJson(response, listing('tavily', ['https://a.test/']))
      sendJson(
        response,
        {},
        json.params?.name === 'web_search' ? 200 : 429,
        path === '/mcp' ? { 'retry-after': '2' } : {},
      )
    })
    const notices = []
    const { search, health, cooldownOf } = onClock([chain], { onFirstKeylessQuery: (notice) => notices.push(notice) })
    expect((await search('a')).engine).toBe('tavily-keyless')
    await search('b', { engine: 'keyless' })
    expect(health().map(({ name }) => name)).toEqual(ORDER)
    expect([0, 1, 2].map(cooldownOf)).toEqual([keylessSeconds, 2, keylessSeconds])
    expect(chain.requests).toHaveLength(5)
    expect(notices).toEqual([KEYLESS_NOTICE])
  })

  test('services that are all at their limit are not called, and the error suggests a key', async () => {
    const chain = await standIn('keyless', failing(429, { 'retry-after': '600' }))
    const { failure } = onClock([chain])
    await failure('a')
    const error = await failure('b')
    expect(error.message).toMatch(new RegExp(`${ORDER.join(' is rate limited.*')}.*SEARXNG_URL`))
    expect(error.retryAfterSeconds).toBe(600)
    expect(chain.requests).toHaveLength(4)
  })
})

describe('merge', () => {
  const start = async (...more) => {
    const first = await standIn('searxng', ['https://a.test/', 'https://www.both.test/page/'])
    const second = await standIn('brave', ['https://b.test/', 'http://both.test/page?utm_source=x'])
    return startSearcher(settingsOf(first, second, ...more), { mode: 'merge' })
  }

  test('a page that several engines give comes first, and a failed engine is left out', async () => {
    const { search, caller } = await start(await standIn('exa', failing(500)))
    const { engine, results } = await search('a')
    expect(engine).toBe('searxng+brave')
    expect(results.map(({ url }) => url)).toEqual(['https://www.both.test/page/', 'https://a.test/', 'https://b.test/'])
    expect(caller.uses).toHaveLength(2)
    expect(await search('a')).toMatchObject({ cached: true, results })
  })

  test('the keyless chain counts as one engine', async () => {
    const chain = await standIn('keyless', (_, response) => sendJson(response, listing('parallel-keyless', [])))
    expect((await (await start(chain)).search('a')).engine).toBe('searxng+brave+parallel-keyless')
  })

  test('a spent budget is still a spent budget', async () => {
    expect((await (await start()).failure('a', { caller: countingCaller({ searches: 0 }) })).code).toBe(
      'budget_exceeded',
    )
  })
})
