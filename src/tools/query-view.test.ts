import { expect, test } from 'vitest'
import { runCli } from '../../test/kit/cli.ts'
import { sends, site } from '../../test/kit/fetching.ts'
import { startGateway } from '../../test/kit/gateway.ts'
import { viewPage } from './page-view.ts'
import { joinPassages } from './render-sources.ts'

const content = `# Harbour guide

The harbour was built in 1874 by a company of herring fishers.

## Mooring

A berth costs 30 euros a night. It includes water.

## Food

The café on the pier serves soup until three.

## Installing the app

Run this:

\`\`\`sh
npm i berths
\`\`\`

## Questions

Can I bring a dog?

Yes, on a lead.

The museum shows old nets and lanterns.`

function ask(query, options = {}, page = {}) {
  const { passages, ...view } = viewPage(
    { title: 'Harbour guide', content, ...page },
    { maxCharacters: 6000, query, ...options },
  )
  return { ...view, text: joinPassages(passages, '\n\n') }
}

test.each([
  ['how much does a berth cost', '30 euros a night. It includes water.'],
  ['mooring', '30 euros'],
  ['how do I install', 'npm i berths'],
  ['are dogs allowed', 'Yes, on a lead.'],
])('a short page gives only what bears on "%s"', (query, answer) => {
  const { text, truncated } = ask(query)
  expect(text).toContain(answer)
  expect(text).not.toMatch(/herring|soup|lanterns/)
  expect([text.startsWith('[…]'), text.endsWith('[…]'), truncated]).toEqual([true, true, true])
})

test('a page that has nothing on the query says so', () => {
  expect(ask('kubernetes ingress timeout')).toMatchObject({
    text: '',
    notice: expect.stringMatching(/^Nothing in this page/),
  })
  expect(ask('kubernetes', {}, { cutBy: 'a limit' }).notice).toMatch(/^Nothing.*goes on past/)
})

test.each(['정박 요금은 얼마인가요', '하룻밤에 얼마', '???'])(
  '"%s" is never told that an English page has nothing',
  (query) => {
    const { text, notice = '' } = ask(query)
    expect(text).not.toBe('')
    expect(notice).not.toMatch(/Nothing/)
  },
)

test("the loop's model reads a short page whole", () => {
  expect(ask('mooring', { prefersWhole: true }).text).toBe(content)
})

test('the marks count against the length', () => {
  const page = {
    content: Array.from({ length: 200 }, (_, n) => `Berth ${n} ${'is long and wide '.repeat(5)}.\n\nSoup ${n}.`).join(
      '\n\n',
    ),
  }
  for (const maxCharacters of [100, 500, 6000]) {
    expect(ask('berth', { maxCharacters }, page).text.length).toBeLessThanOrEqual(maxCharacters)
  }
})

test('/v1/fetch, the fetch_url tool and the CLI give the same passages', async () => {
  const { url } = await site({ '/': sends(content, 'text/markdown') })
  const { send } = await startGateway({ config: { fetch: { allow_hosts: ['127.0.0.1'] } } })
  const query = 'berth cost'
  const { json } = await send('/v1/fetch', { url, query })
  expect(json).toMatchObject({ content: ask(query).text, read_by: 'plain' })
  const ran = await send(
    '/mcp',
    { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'fetch_url', arguments: { url, query } } },
    { accept: 'application/json, text/event-stream' },
  )
  expect(ran.text).toContain(JSON.stringify(json.content).slice(1, -1))
  const cli = (words) => runCli(['fetch', url, '--query', words], { env: { DOORNOTE_ALLOW_HOSTS: '127.0.0.1' } })
  expect((await cli(query)).stdout.trim()).toBe(json.content)
  expect((await cli('kubernetes')).stderr).toContain('Nothing in this page')
})
