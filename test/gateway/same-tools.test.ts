import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { describe, expect, test } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'
import { article, site, TIDES } from '../kit/web.ts'

const INTERFACES = {
  async '/v1/tools/run'({ send }, name, input) {
    const calls = [{ id: 'call_1', function: { name, arguments: JSON.stringify(input) } }]
    const { json } = await send('/v1/tools/run', { calls, questions: [`Read ${input.url}`] })
    const { text, error } = json.steps.find(({ type }) => type === 'result')
    return { text, isError: error !== undefined }
  },
  async '/mcp'({ url }, name, input) {
    const client = new Client({ name: 'test', version: '1' })
    const requestInit = { headers: { authorization: `Bearer ${KEY}` } }
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }))
    const { content, isError = false } = await client.callTool({ name, arguments: input }).finally(() => client.close())
    return { text: content[0].text, isError }
  },
}

describe.each(Object.entries(INTERFACES))('through %s', (_, call) => {
  test('top_n of 0 or null means the default, and a bad number is named', async () => {
    const gateway = await startGateway()
    for (const top_n of [0, null]) {
      const found = await call(gateway, 'web_search', { query: 'tides', top_n })
      expect(found).toEqual({ isError: false, text: expect.stringContaining(TIDES[1].url) })
    }
    for (const top_n of [-1, 'many']) {
      const refused = await call(gateway, 'web_search', { query: 'tides', top_n })
      expect(refused).toEqual({ isError: true, text: expect.stringContaining('top_n must be') })
    }
  })

  test("a page's own [2] is removed from snippets and pages, and a JSON array is kept", async () => {
    const web = await site({
      '/a': article('Tides', 'High tide at the harbour is at 06:42.[2] Low tide follows at 12:55.'),
      '/data': (response) => response.setHeader('content-type', 'application/json').end('{"berths":[2]}'),
    })
    const results = [{ url: 'https://harbour.test/', title: 'Tides', content: 'High tide is at 06:42.[2] It is mild.' }]
    const gateway = await startGateway({ results, config: { fetch: { allow_hosts: [web.host] } } })
    expect((await call(gateway, 'web_search', { query: 'tides' })).text).toContain('06:42. It is mild.')
    expect((await call(gateway, 'fetch_url', { url: `${web.url}/a` })).text).toContain('06:42. Low tide')
    expect((await call(gateway, 'fetch_url', { url: `${web.url}/data` })).text).toMatch(/"berths":\s*\[2\]/)
  })
})
