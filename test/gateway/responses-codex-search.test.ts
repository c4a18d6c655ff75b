import { expect, test } from 'vitest'
import { estimateTokens } from '../../src/evidence/estimate-tokens.ts'
import { MAX_REFERENCES } from '../../src/gateway/codex-search/references.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { article, site, TIDES } from '../kit/web.ts'

const days = Array.from({ length: 400 }, (_, day) => `On day ${day} the harbour log notes a calm sea and light wind.`)

function caller({ send }, defaults = {}) {
  return async (commands, more = {}) => {
    const body = { id: 'thread-1', model: 'm', commands, max_output_tokens: 2500, ...defaults, ...more }
    const { status, json } = await send('/v1/alpha/search', body)
    expect(status).toBe(200)
    return json.output
  }
}

async function startWithSite(options) {
  const web = await site({
    '/log': article('Harbour log', ...days, 'The spring tide of berth ZX-48213 peaks at 06:42.'),
    '/other': article('Other', 'A page that only the user has named. '.repeat(9)),
  })
  const gateway = await startGateway({ site: web, results: [{ ...TIDES[0], url: `${web.url}/log` }], ...options })
  return { ...gateway, web, run: caller(gateway) }
}

test('a search gives ids that open and find take, also after a restart (B15)', async () => {
  const gateway = await startWithSite()
  expect(await gateway.run({ search_query: [{ q: 'tides' }] })).toContain(
    `[turn0search0] Harbour tides\n${gateway.web.url}/log`,
  )

  const run = caller(await gateway.restart())
  const page = await run({ open: [{ ref_id: 'turn0search0' }] })
  expect(page).toMatch(/^\[turn1view0\] Harbour log.*L\d+: On day 0 /s)
  expect(estimateTokens(page)).toBeLessThan(2500)
  const lineno = Number(/lineno (\d+)/.exec(page)[1])
  expect(page).toContain(`L${lineno - 1}: `)
  expect(await run({ open: [{ ref_id: 'turn1view0', lineno }] })).toContain(`UTC)\nL${lineno}: On day`)
  expect(await run({ find: [{ ref_id: 'turn1view0', pattern: 'SPRING tide' }] })).toMatch(/L\d+: The spring tide/)
  expect(await run({ find: [{ ref_id: 'turn1view0', pattern: 'neap.*' }] })).toContain('not on this page')
  expect(await run({ open: [{ ref_id: 'turn1view0', lineno: 9999 }] })).toMatch(/open failed. The page has only/)
})

test('the model opens only what it was shown or the user wrote, and private text stays out of queries', async () => {
  const { run, web, engine } = await startWithSite()
  const url = `${web.url}/other`
  const said = (role) => ({ input: [{ type: 'message', role, content: [{ type: 'input_text', text: `See ${url}` }] }] })
  expect(await run({ open: [{ ref_id: url }] }, said('assistant'))).toContain('was not given by the user')
  expect(web.requests).toEqual([])
  expect(await run({ open: [{ ref_id: url }] }, said('user'))).toContain('only the user has named')

  await run({ search_query: [{ q: 'tides' }] })
  await run({ find: [{ ref_id: `${web.url}/log`, pattern: 'spring' }] })
  expect(await run({ search_query: [{ q: 'berth ZX-48213' }] })).toContain('from a private source')
  expect(engine.queries).toEqual(['tides'])
})

test('ids belong to one conversation of one key', async () => {
  const keys = { tests: { key: KEY }, other: { key: 'key-of-another-team' } }
  const { run, url } = await startWithSite({ config: { keys } })
  await run({ search_query: [{ q: 'tides' }] })
  const open = { open: [{ ref_id: 'turn0search0' }] }
  expect(await run(open, { id: 'thread-2' })).toContain('not known')
  expect(await caller(clientsOf(url, 'key-of-another-team'))(open)).toContain('not known')
})

test.each(['010-2345-6789.test', 'tides.test/kim@corp.test'])('the domain %s is not sent out', async (domain) => {
  const gateway = await startGateway()
  expect(await caller(gateway)({ search_query: [{ q: 'tides', domains: [domain] }] })).toContain('personal data')
  expect(gateway.engine.queries).toEqual([])
})

test('domain rules, recency, budgets and permissions hold, and a refusal is text for the model', async () => {
  const keys = { tests: { key: KEY, searches_per_day: 1, tools: ['web_search'] } }
  const gateway = await startGateway({ config: { keys } })
  const run = caller(gateway, { settings: { filters: { allowed_domains: ['tides.test'] } } })
  expect(await run({ search_query: [{ q: 'a', domains: ['weather.test'] }] })).toContain('None of those domains')
  const found = await run({ search_query: [{ q: 'tides', recency: 20 }] })
  expect(found).toContain('tides.test')
  expect(found).not.toContain('weather.test')
  expect(gateway.engine.requests[0].query.time_range).toBe('month')
  expect(await run({ search_query: [{ q: 'more' }] })).toMatch(/^search_query failed/)
  expect(await run({ open: [{ ref_id: 'turn0search0' }] })).toContain('may not use fetch_url')
  expect(gateway.engine.queries).toHaveLength(1)
})

test('unsupported, empty and malformed commands are explained beside those that work', async () => {
  const run = caller(await startGateway())
  const output = await run({
    weather: [{ location: 'Seoul' }],
    click: [{ ref_id: 'turn0search0', id: 1 }],
    search_query: [{ q: '' }, { q: 'tides' }, { query: 'x' }],
    response_length: 'short',
  })
  for (const words of [
    'weather failed. This command is not supported',
    "open the link's URL",
    'is empty',
    '06:42',
    'search_query.q',
  ]) {
    expect(output).toContain(words)
  }
  expect(await run({})).toContain('No command was given')
  expect(await run({ search_query: Array(17).fill({ q: '' }) })).toContain('Only the first 16')
})

test('parallel calls get different ids, and the oldest ids give way', async () => {
  const results = Array.from({ length: 5 }, (_, index) => ({
    ...TIDES[0],
    url: `https://tides.test/${index}`,
    content: `Tide ${index}`,
  }))
  const keys = { tests: { key: KEY, tools: ['web_search', 'fetch_url'] } }
  const run = caller(await startGateway({ results, config: { keys } }), { settings: {}, max_output_tokens: 20_000 })
  const search_query = Array.from({ length: 11 }, (_, index) => ({ q: `tides ${index}` }))
  const outputs = await Promise.all([0, 1, 2, 3].map(() => run({ search_query })))
  const ids = outputs.flatMap((output) => output.match(/turn\d+search\d+/g))
  expect(new Set(ids).size).toBe(ids.length)
  expect(ids.length).toBeGreaterThan(MAX_REFERENCES)
  // The rule keeps this test on loopback even if the id were still known.
  const settings = { filters: { blocked_domains: ['tides.test'] } }
  expect(await run({ open: [{ ref_id: 'turn0search0' }] }, { settings })).toContain('not known')
})
