import { expect, test } from 'vitest'
import { validateEngine } from './engine-types.ts'

const base_url = 'http://127.0.0.1:1'

test.each([
  [{ type: 'google_pse' }, /closed.*serper.*searxng/],
  [{ type: 'bing' }, /closed.*serper.*searxng/],
  [{ type: 'constructor' }, /not an engine type.*searxng.*keyless/],
  [{ type: 'brave' }, /api_key.*BRAVE_API_KEY/],
  [{ type: 'searxng' }, /base_url/],
  [{ type: 'searxng', base_url: 'localhost:8080' }, /http:\/\//],
  [{ type: 'searxng', base_url, params: { langauge: 'ko' } }, /does not support the option "langauge".*language/],
  [{ type: 'tavily', api_key: 'k', params: { query: 'x' } }, /"query"/],
  [{ type: 'tavily', api_key: 'k', tool: 'x' }, /takes no tool/],
  [{ type: 'brave', api_key: 'k\ney' }, /api_key.*cannot be sent/],
  [{ type: 'keyless', api_key: 'k' }, /takes no api_key/],
  [{ type: 'mcp' }, /base_url or command/],
  [{ type: 'mcp', base_url, command: 'x' }, /base_url or command/],
])('%j is a fault', (settings, message) => {
  expect(validateEngine(settings)).toMatch(message)
})

test.each([
  { type: 'keyless' },
  { type: 'mcp', command: 'x' },
  { type: 'tavily', api_key: 'k', params: { topic: 'news' } },
])('%j is none', (settings) => {
  expect(validateEngine(settings)).toBeUndefined()
})
