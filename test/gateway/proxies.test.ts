import { once } from 'node:events'
import { createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { createHttpClient } from '../../src/runtime/http-client.ts'
import { readProxies } from '../../src/runtime/proxies.ts'
import { chatModel } from '../kit/chat-model.ts'
import { article, redirects, refusal, site, startFetcher } from '../kit/fetching.ts'
import { runGateway } from '../kit/gateway.ts'
import { researches } from '../kit/scripts.ts'
import { socksProxy } from '../kit/socks-proxy.ts'
import { searchEngine } from '../kit/web.ts'

test.each([
  ['HTTP_PROXY', 'socks5h'],
  ['ALL_PROXY', 'socks5h'],
  ['all_proxy', 'socks5'],
  ['ALL_PROXY', 'socks'],
])('%s=%s:// carries the model and the engine, with its password', async (variable, scheme) => {
  const [model, engine] = await Promise.all([chatModel(researches()), searchEngine()])
  const proxy = await socksProxy({ 'model.test:80': model.port, 'searx.test:80': engine.port }, 'me:p@ss/1')
  const config = {
    engines: [{ type: 'searxng', base_url: 'http://searx.test' }],
    models: { m: { ...model.settings, base_url: 'http://model.test/v1' } },
    search: { read_pages: 0 },
  }
  const { openai } = await runGateway(config, { env: { [variable]: `${scheme}://me:p%40ss%2F1@${proxy.host}` } })
  const messages = [{ role: 'user', content: 'When is high tide?' }]
  const { choices } = await openai.chat.completions.create({ model: 'm', messages, web_search_options: {} })
  expect(choices[0].message.annotations).toHaveLength(1)
  expect(new Set(proxy.asked)).toEqual(new Set(['model.test:80', 'searx.test:80']))
})

test('TLS starts inside the tunnel, for the name that was asked', async () => {
  const hello = []
  const server = createServer((socket) => socket.once('data', (bytes) => hello.push(bytes) && socket.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const proxy = await socksProxy({ 'api.test:443': server.address().port })
  const http = createHttpClient({ HTTPS_PROXY: `socks5h://${proxy.host}` })
  onTestFinished(() => http.close().then(() => server.close()))
  await expect(http.request({ url: 'https://api.test/secret', timeoutMs: 0 })).rejects.toThrow()
  expect(hello[0][0]).toBe(0x16)
  expect(hello[0].includes('api.test')).toBe(true)
})

test('a wrong password is named as the proxy’s failure, and is not shown', async () => {
  const proxy = await socksProxy({}, 'me:right')
  const fetch = startFetcher({ env: { ALL_PROXY: `socks5h://me:hunter2@${proxy.host}` } })
  const error = await fetch('http://news.test/a').catch((failure) => failure)
  expect(error.message).toMatch(/SOCKS proxy failed/)
  expect(JSON.stringify([error.message, error.cause, error.cause?.cause])).not.toContain('hunter2')
})

test('behind SOCKS the guard holds, and the proxy is given the address that was checked', async () => {
  const web = await site({ '/a': article('News.'), '/out': redirects('http://inside.test/a') })
  const proxy = await socksProxy({ 'news.test:80': web.port, '127.0.0.2:80': web.port })
  const fetch = startFetcher({
    env: { ALL_PROXY: `socks5h://${proxy.host}` },
    names: { 'wiki.test': ['127.0.0.2'], 'inside.test': ['127.0.0.3'] },
    allowHosts: ['wiki.test'],
  })
  expect(await fetch('http://news.test/a')).toMatchObject({ title: 'A page', private: false })
  expect(await fetch('http://wiki.test/a')).toMatchObject({ title: 'A page', private: true })
  for (const url of ['http://inside.test/a', 'http://intranet/a', 'http://news.test/out', web.url]) {
    await expect(fetch(url)).rejects.toMatchObject(refusal('address_blocked', /allow_hosts/))
  }
  expect(new Set(proxy.asked)).toEqual(new Set(['news.test:80', '127.0.0.2:80']))
})

test.each([
  [{ ALL_PROXY: 'all:1' }, 'https://a.test', 'all:1'],
  [{ ALL_PROXY: 'all:1', HTTPS_PROXY: 'tls:1' }, 'https://a.test', 'tls:1'],
  [{ ALL_PROXY: 'all:1', HTTPS_PROXY: 'tls:1' }, 'http://a.test', 'all:1'],
  [{ HTTP_PROXY: 'plain:1' }, 'https://a.test', 'plain:1'],
  [{ HTTPS_PROXY: 'tls:1' }, 'http://a.test', undefined],
  [{ ALL_PROXY: 'all:1' }, 'http://localhost:11434', undefined],
  [{ ALL_PROXY: 'all:1', NO_PROXY: 'b.test, .A.test' }, 'https://docs.a.test', undefined],
  [{ ALL_PROXY: 'all:1', NO_PROXY: 'a.test' }, 'https://nota.test', 'all:1'],
  [{ ALL_PROXY: 'all:1', NO_PROXY: 'a.test:443' }, 'https://a.test', undefined],
  [{ ALL_PROXY: 'all:1', NO_PROXY: 'a.test:443' }, 'http://a.test', 'all:1'],
  [{ ALL_PROXY: 'all:1', NO_PROXY: '2001:db8::1' }, 'http://[2001:db8::1]', undefined],
  [{ ALL_PROXY: 'all:1', no_proxy: '*' }, 'https://a.test', undefined],
])('with %j, %s goes through %s', (env, url, proxy) => {
  expect(readProxies(env)(new URL(url))?.host).toBe(proxy)
})
