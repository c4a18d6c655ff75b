import { once } from 'node:events'
import { expect, onTestFinished, test, vi } from 'vitest'
import { article, hangs, redirects, refusal, sends, site, startFetcher } from '../../../test/kit/fetching.ts'
import { createHttpClient } from '../../runtime/http-client.ts'
import { createGuardedClient, MAX_REQUESTS_PER_HOST, MAX_WAITING_PER_HOST } from './guarded-client.ts'

const page = article('Found.')
const blocked = refusal('address_blocked', /fetch\.allow_hosts/)

test('B44: a host that is not allowed is refused, directly or by any way round, and sees no connection', async () => {
  const b = await site({ '/': page })
  const a = await site({
    '/redirect': redirects(b.url),
    '/refresh': `<meta http-equiv="refresh" content="0; url=${b.url}/">`,
  })
  const viaRobots = await site({ '/robots.txt': redirects(b.url) })
  const fetch = startFetcher({ allowHosts: [`127.0.0.1:${a.port}`, `127.0.0.1:${viaRobots.port}`] })
  for (const url of [b.url, `${a.url}/redirect`, `${a.url}/refresh`, viaRobots.url]) {
    await expect(fetch(url)).rejects.toMatchObject(blocked)
  }
  expect(b.connections).toBe(0)

  const forEngines = createHttpClient({})
  onTestFinished(() => forEngines.close())
  expect(await (await forEngines.request({ url: b.url, timeoutMs: 20_000 })).text()).toBe(page)
})

test('B45: a placeholder address is refused by name until that address and port are allowed', async () => {
  const [first, second] = [await site({ '/': page }), await site({ '/': page })]
  const names = { 'site.test': ['127.0.0.1'] }
  await expect(startFetcher({ names, allowHosts: [] })(`http://site.test:${first.port}/`)).rejects.toMatchObject(
    refusal('address_blocked', /127\.0\.0\.1.*fetch\.allow_hosts/),
  )
  const fetch = startFetcher({ names, allowHosts: [`127.0.0.1:${first.port}`] })
  expect(await fetch(`http://site.test:${first.port}/`)).toMatchObject({ title: 'A page', private: true })
  await expect(fetch(`http://site.test:${second.port}/`)).rejects.toMatchObject(blocked)
  expect(second.connections).toBe(0)
})

test.each([
  ['a name', 'site.test', []],
  ['a literal', '127.0.0.1', []],
  ['a listed host', 'site.test', ['127.0.0.1']],
])('%s that was taken for public is judged again as the socket opens', async (_, host, allowHosts) => {
  const server = await site({})
  const lookup = async () => [{ address: '127.0.0.1', family: 4 }]
  const client = createGuardedClient({ allowHosts, env: {}, timeoutMs: 20_000, lookup })
  onTestFinished(() => client.close())
  const checked = { url: new URL(`http://${host}:${server.port}/`), space: 'public' }
  const getting = client.request(checked, {}, new AbortController().signal, (reply) => reply.text())
  await expect(getting).rejects.toMatchObject({ code: 'address_blocked' })
  expect(server.connections).toBe(0)
})

test('HTTP_PROXY carries a name that only the proxy knows, with its password', async () => {
  const proxy = await site({ 'http://news.test/a': page })
  const fetch = startFetcher({ env: { HTTP_PROXY: proxy.url.replace('//', '//me:pw@') } })
  expect(await fetch('http://news.test/a')).toMatchObject({ title: 'A page', private: false })
  expect(proxy.asked()).toEqual(['http://news.test/robots.txt', 'http://news.test/a'])
  expect(proxy.requests[1].headers['proxy-authorization']).toBe(`Basic ${btoa('me:pw')}`)
})

test('a resolver that never answers does not hold up a proxy', async () => {
  const proxy = await site({ 'http://news.test/a': page })
  const fetch = startFetcher({ env: { http_proxy: proxy.url }, lookup: () => new Promise(hangs) })
  expect((await fetch('http://news.test/a')).title).toBe('A page')
})

test('HTTPS_PROXY is asked for a tunnel', async () => {
  const proxy = await site({})
  const fetching = startFetcher({ env: { HTTPS_PROXY: proxy.url } })('https://news.test/')
  await expect(fetching).rejects.toMatchObject(refusal('page_unreachable', /proxy/i))
  expect(proxy.connections).toBe(1)
})

test('the guard holds in front of a proxy, and for hosts in NO_PROXY', async () => {
  const [proxy, direct] = [await site({}), await site({ '/': page })]
  const fetch = startFetcher({
    env: { HTTP_PROXY: proxy.url, NO_PROXY: 'wiki.test,other.test' },
    names: { 'wiki.test': ['127.0.0.1'], 'other.test': ['127.0.0.1'], 'inside.test': ['127.0.0.1'] },
    allowHosts: ['wiki.test'],
  })
  for (const host of ['127.0.0.1', 'inside.test', 'other.test', 'intranet']) {
    await expect(fetch(`http://${host}:${direct.port}/`)).rejects.toMatchObject(blocked)
  }
  expect((await fetch(`http://wiki.test:${direct.port}/`)).private).toBe(true)
  expect(proxy.connections).toBe(0)
})

test('only a few requests run at once for one host, and the rest follow', async () => {
  const held = []
  let most = 0
  const paths = Array.from({ length: MAX_REQUESTS_PER_HOST * 2 }, (_, index) => `/${index}`)
  const hold = (response) => {
    most = Math.max(most, held.push(response))
  }
  const { url } = await site(Object.fromEntries(paths.map((path) => [path, hold])))
  const fetch = startFetcher()
  const all = Promise.all(paths.map((path) => fetch(url + path)))
  for (let round = 0; round < 2; round++) {
    await vi.waitUntil(() => held.length >= MAX_REQUESTS_PER_HOST, 20_000)
    for (const response of held.splice(0)) sends(page)(response)
  }
  expect(await all).toHaveLength(paths.length)
  expect(most).toBe(MAX_REQUESTS_PER_HOST)
})

test('the queue for a host is bounded, holds up no other host, and empties when its callers leave', async () => {
  const [busy, other] = [await site({ '/': page }), await site({ '/': page })]
  const client = createGuardedClient({ allowHosts: ['127.0.0.1'], env: {}, timeoutMs: 20_000 })
  onTestFinished(() => client.close())
  const get = ({ url }, { signal }, read) => client.request({ url: new URL(url), space: 'private' }, {}, signal, read)
  const text = (reply) => reply.text()
  const controllers = Array.from({ length: MAX_REQUESTS_PER_HOST + MAX_WAITING_PER_HOST }, () => new AbortController())
  const stuck = Promise.allSettled(controllers.map((one) => get(busy, one, () => once(one.signal, 'abort'))))
  await expect(get(busy, new AbortController(), text)).rejects.toMatchObject({ code: 'overloaded' })
  expect(await get(other, new AbortController(), text)).toBe(page)
  for (const controller of controllers) controller.abort()
  await stuck
  expect(await get(busy, new AbortController(), text)).toBe(page)
})
