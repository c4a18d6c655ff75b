import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import { standIn, startSearcher } from '../../../test/kit/searcher.ts'
import { readShared, sharedPath, sharedTest } from '../../../test/kit/shared.ts'

const MDN = 'https://developer.mozilla.org'

/** For each sample: the engine, then the number of results and the first one, or the failure. */
const SAMPLES = {
  'brave-web.json': [
    'brave',
    7,
    { url: 'https://www.python.org', title: 'Welcome to Python.org', date: '2023-09-09T15:55:05' },
  ],
  'brave-llm-context.http.json': [
    'brave',
    1,
    { date: '2025-08-21', snippet: expect.stringMatching(/hubspot.com\*\*\.\n\n## Parts/) },
  ],
  'brave-bad-key.http.json': ['brave', /refused the key \(422 SUBSCRIPTION_TOKEN_INVALID\)/],
  'exa-web.http.json': [
    'exa',
    1,
    { url: 'https://example.com/', snippet: expect.stringContaining('documentation examples') },
  ],
  'exa-bad-key.http.json': ['exa', /refused the key \(401 INVALID_API_KEY\)/],
  'exa-mcp-web.http.json': [
    'exa-keyless',
    3,
    { date: '2025-07-10T00:00:00.000Z', snippet: expect.stringMatching(/^Array.prototype.flat.*flat\(depth\)$/s) },
  ],
  'google-web.json': ['serper', /not a list of search results/],
  'keenable-web.http.json': [
    'keenable-keyless',
    1,
    { title: 'PolygWEB', snippet: expect.stringMatching(/^The POLYGWEB/) },
  ],
  'parallel-mcp-web.http.json': [
    'parallel-keyless',
    3,
    { url: expect.stringContaining(`${MDN}/es/`), snippet: expect.stringContaining('Tecnología') },
  ],
  'searx-400-language.json': ['searxng', /refused the value of "language"/],
  'searx-empty.json': ['searxng', 0],
  'searx-engine-429.json': ['searxng', /stub: too many requests/],
  'searx-engine-timeout.json': ['searxng', /stub: timeout/],
  'searx-korean.json': ['searxng', 2, { title: '서울 날씨', snippet: '오늘 서울은 맑음, 3°C & 바람' }],
  'searxng-web.json': [
    'searxng',
    11,
    { url: 'https://www.python.org/', snippet: expect.stringMatching(/^Python is a versatile/) },
  ],
  'serper-web.json': ['serper', 8, { url: 'https://www.apple.com/', snippet: expect.stringMatching(/^Discover/) }],
  'tavily-web.json': ['tavily', 5, { snippet: expect.stringMatching(/^## AI Agent Insider/) }],
  'tavily-include-domains.json': ['tavily', 2, { url: expect.stringContaining('arxiv.org') }],
  'tavily-keyless-cap.http.json': ['tavily-keyless', /rate limited \(429 daily_cap_reached\)/, 824],
  'constructed/exa-mcp-429.http.json': ['exa-keyless', /rate limited/, 44016],
  'constructed/exa-mcp-empty.http.json': ['exa-keyless', 0],
  'constructed/exa-mcp-limit-as-success.http.json': ['exa-keyless', /rate limited/],
  'constructed/parallel-mcp-limit.http.json': ['parallel-keyless', /rate limited/],
}

async function replaying(file) {
  const text = readShared(`samples/engines/${file}`)
  const bare = { status: file.includes('-400-') ? 400 : 200, body: text }
  const { status, headers, body } = file.endsWith('.http.json') ? JSON.parse(text) : bare
  const engine = await standIn(SAMPLES[file][0], (_, response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body)),
  )
  return startSearcher([engine.settings])
}

sharedTest('every sample is listed here', () => {
  const files = readdirSync(sharedPath('samples/engines'), { recursive: true }).filter((file) => file.endsWith('.json'))
  expect(files.sort()).toEqual(Object.keys(SAMPLES).sort())
})

for (const [file, [, outcome, detail]] of Object.entries(SAMPLES)) {
  sharedTest(file, async () => {
    const { search, failure } = await replaying(file)
    if (outcome instanceof RegExp) {
      const error = await failure('anything')
      expect(error).toMatchObject({
        code: 'search_failed',
        message: expect.stringMatching(outcome),
        retryAfterSeconds: detail,
      })
      expect(error.message).not.toMatch(/https:|x402|sign up/)
      return
    }
    const { results } = await search('anything', { count: 20 })
    expect(results).toHaveLength(outcome)
    if (detail) expect(results[0]).toMatchObject(detail)
    expect(JSON.stringify(results)).not.toMatch(/<strong>|&#x27;|N\/A|2018-11-15/)
  })
}

sharedTest("a --- and a title line inside Exa's highlights do not start a record", async () => {
  const { results } = await (await replaying('exa-mcp-web.http.json')).search('flat')
  expect(results[1].snippet).toMatch(/^```md\n---\ntitle: Array.prototype.flat\(\).*specified depth\.$/s)
})
