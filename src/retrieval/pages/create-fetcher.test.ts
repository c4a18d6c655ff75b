import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import {
  answers,
  article,
  hangs,
  payingCaller,
  redirects,
  refusal,
  sends,
  site,
  startFetcher,
} from '../../../test/kit/fetching.ts'
import { DoornoteError } from '../../core/error.ts'
import { createCache } from '../../runtime/store/cache.ts'
import { createMemoryStore } from '../../runtime/store/memory-store.ts'
import { MAX_REDIRECTS } from './create-fetcher.ts'
import { SLOW_PAGE_MS } from './url-loader.ts'

const page = article('The answer.')
const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 })

function trickles(response) {
  response.writeHead(200, { 'content-type': 'text/html' }).write('<p>')
  const timer = setInterval(() => response.write('a'), 50)
  response.on('close', () => clearInterval(timer))
}

/** A route that answers when the test says so. */
function held() {
  const responses = []
  return Object.assign((response) => responses.push(response), {
    reached: () => until(() => responses.length > 0),
    release: () => sends(page)(responses.shift()),
  })
}

test('a page is given under its address after redirects, and then from the cache for free', async () => {
  const { url, asked } = await site({
    '/old': redirects(Buffer.from('/새 글#top').toString('latin1'), 301),
    '/%EC%83%88%20%EA%B8%80': page,
  })
  const fetch = startFetcher()
  const caller = payingCaller()
  const first = await fetch(`${url}/old#part`, { caller })
  expect(first).toMatchObject({ url: `${url}/%EC%83%88%20%EA%B8%80`, title: 'A page', kind: 'html', cached: false })
  expect(await fetch(`${url}/old`, { caller })).toEqual({ ...first, cached: true })
  expect(asked()).toHaveLength(3)
  expect(caller.paid).toEqual([{ kind: 'fetch', price: 0.01 }])
  expect((await fetch(`${url}/old`, { maxAgeSeconds: 0 })).cached).toBe(false)
})

test("failed fetches and a search's own reads are not charged", async () => {
  const { url } = await site({ '/go': redirects('/missing'), '/a': page })
  const [fetch, caller] = [startFetcher(), payingCaller()]
  await expect(fetch(`${url}/go`, { caller })).rejects.toMatchObject(refusal('page_unreachable', /HTTP 404/))
  await fetch(`${url}/a`, { caller, charged: false })
  expect(caller.paid).toEqual([])
})

test('a spent budget sends nothing, and does not fail another caller of the same page', async () => {
  const { url, asked } = await site({ '/a': page })
  const fetch = startFetcher()
  const broke = payingCaller({ refusal: () => sleep(50, new DoornoteError('budget_exceeded', 'Spent.')) })
  await expect(fetch(`${url}/a`, { caller: broke })).rejects.toMatchObject({ code: 'budget_exceeded' })
  expect(asked()).toEqual([])
  const caller = payingCaller()
  const both = await Promise.allSettled([fetch(`${url}/a`, { caller: broke }), fetch(`${url}/a`, { caller })])
  expect(both.map(({ status }) => status)).toEqual(['rejected', 'fulfilled'])
  expect(caller.paid).toHaveLength(1)
})

test('domain rules hold on every redirect, on cache hits and on a shared request', async () => {
  const final = held()
  const { port, asked } = await site({
    '/start': (response) => redirects(`http://b.test:${port}/middle`)(response),
    '/middle': (response) => redirects(`http://a.test:${port}/end`)(response),
    '/end': final,
  })
  const fetch = startFetcher({ names: { 'a.test': ['127.0.0.1'], 'b.test': ['127.0.0.1'] } })
  const start = `http://a.test:${port}/start`
  const expectRefusals = async () => {
    const ruledOut = refusal('domain_blocked', /b\.test/)
    await expect(fetch(start, { domains: { allowed: ['a.test'] } })).rejects.toMatchObject(ruledOut)
    const caller = payingCaller({ domains: [{ blocked: ['b.test'] }] })
    await expect(fetch(start, { caller, domains: { allowed: ['test'] } })).rejects.toMatchObject(ruledOut)
  }
  await expectRefusals()
  expect(asked()).not.toContain('/middle')
  const free = fetch(start)
  await final.reached()
  await expectRefusals()
  final.release()
  await free
  await expectRefusals()
})

test('nothing public leads into allow_hosts, be the page new, in flight or cached', async () => {
  const secret = held()
  const intranet = await site({ '/secret': secret })
  const inside = `${intranet.url}/secret`
  const proxy = await site({
    'http://public.test/redirect': redirects(inside),
    'http://public.test/refresh': `<meta http-equiv="refresh" content="0;url=${inside}">`,
    'http://public.test/frame': '<frameset><frame src="http://wiki.public.test/"></frameset>',
    'http://sly.test/robots.txt': redirects(inside),
  })
  const fetch = startFetcher({ env: { HTTP_PROXY: proxy.url }, allowHosts: ['127.0.0.1', 'wiki.public.test'] })
  const expectRefusals = async () => {
    const notFromPublic = refusal('address_blocked', /may not lead/)
    await expect(fetch(inside, { publicOnly: true })).rejects.toMatchObject(notFromPublic)
    for (const url of ['public.test/redirect', 'public.test/refresh', 'public.test/frame', 'sly.test/']) {
      await expect(fetch(`http://${url}`)).rejects.toMatchObject(notFromPublic)
    }
  }
  await expectRefusals()
  expect(intranet.connections).toBe(0)
  const direct = fetch(inside)
  await secret.reached()
  await expectRefusals()
  secret.release()
  expect((await direct).private).toBe(true)
  await expectRefusals()
})

test('a cached page is refused once its host has left allow_hosts', async () => {
  const { url } = await site({ '/': page })
  const cache = createCache(createMemoryStore())
  await startFetcher({ cache })(url)
  await expect(startFetcher({ cache, allowHosts: [] })(url)).rejects.toMatchObject({ code: 'address_blocked' })
})

test('a cached redirect to a link that has expired is asked for again', async () => {
  const routes = { '/file': redirects('/signed-1'), '/signed-1': answers(403), '/signed-2': page }
  const { url } = await site(routes)
  const fetch = startFetcher()
  await expect(fetch(`${url}/file`)).rejects.toMatchObject({ code: 'page_blocked' })
  routes['/file'] = redirects('/signed-2')
  expect((await fetch(`${url}/file`)).url).toBe(`${url}/signed-2`)
})

test('redirects are followed up to their limit, and only to the web', async () => {
  const chain = Array.from({ length: MAX_REDIRECTS + 1 }, (_, at) => [`/${at + 1}`, redirects(`/${at}`)])
  const { url } = await site({ ...Object.fromEntries(chain), '/0': page, '/file': redirects('file:///notes.txt') })
  const fetch = startFetcher()
  expect((await fetch(`${url}/${MAX_REDIRECTS}`)).url).toBe(`${url}/0`)
  await expect(fetch(`${url}/${MAX_REDIRECTS + 1}`)).rejects.toMatchObject(refusal('page_unreachable', /more than 10/))
  await expect(fetch(`${url}/file`)).rejects.toMatchObject(refusal('page_unreachable', /not file:/))
})

test('B41: a lone frame is read under the address given, and obeys robots.txt', async () => {
  const shell = (path) => `<title>Blog</title><body><iframe id="mainFrame" src="${path}"></iframe></body>`
  const { url, asked } = await site({
    '/robots.txt': sends('User-agent: *\nDisallow: /Closed', 'text/plain'),
    '/me/1': shell('/PostView?no=1'),
    '/PostView?no=1': article('오늘의 글입니다.'),
    '/me/2': shell('/Closed'),
  })
  const fetch = startFetcher()
  expect(await fetch(`${url}/me/1`)).toMatchObject({
    url: `${url}/me/1`,
    content: expect.stringContaining('오늘의 글'),
  })
  await expect(fetch(`${url}/me/2`)).rejects.toMatchObject({ code: 'robots_disallowed' })
  expect(asked()).not.toContain('/Closed')
})

test("a refresh keeps the address given within a site, and takes another site's own", async () => {
  const to = (host) => (response) =>
    sends(`<meta http-equiv="refresh" content="0;url=//${host}:${port}/post">`)(response)
  const { port } = await site({ '/near': to('m.a.test'), '/far': to('b.test'), '/post': page })
  const names = Object.fromEntries(['www.a.test', 'm.a.test', 'b.test'].map((name) => [name, ['127.0.0.1']]))
  const fetch = startFetcher({ names })
  expect((await fetch(`http://www.a.test:${port}/near`)).url).toBe(`http://www.a.test:${port}/near`)
  expect((await fetch(`http://www.a.test:${port}/far`)).url).toBe(`http://b.test:${port}/post`)
})

test('B35: an abort leaves the quick pages read and closes the slow sockets', async () => {
  const server = await site({ '/1': page, '/2': page, '/3': page, '/silent': hangs, '/slow': trickles })
  const [fetch, controller] = [startFetcher(), new AbortController()]
  const read = (path) => fetch(server.url + path, { signal: controller.signal, charged: false })
  const slow = Promise.allSettled(['/silent', '/slow'].map(read))
  expect(await Promise.all(['/1', '/2', '/3'].map(read))).toHaveLength(3)
  await until(() => server.requests.length === 6)
  const reason = new Error('the deadline')
  controller.abort(reason)
  expect(await slow).toEqual(Array(2).fill({ status: 'rejected', reason }))
  await until(() => server.abandoned === 2)
})

test('one caller leaving does not end a request that another shares', async () => {
  const slow = held()
  const { url, asked } = await site({ '/a': slow })
  const [fetch, controller] = [startFetcher(), new AbortController()]
  const [leaving, staying] = [fetch(`${url}/a`, { signal: controller.signal }), fetch(`${url}/a`)]
  await slow.reached()
  controller.abort(new Error('left'))
  await expect(leaving).rejects.toThrow('left')
  slow.release()
  expect((await staying).title).toBe('A page')
  expect(asked()).toEqual(['/robots.txt', '/a'])
})

test('the time limit covers a body that never ends and a resolver that never answers', async () => {
  const server = await site({ '/slow': trickles })
  const fetch = startFetcher({ timeoutSeconds: 3, lookup: () => new Promise(hangs) })
  const late = refusal('page_unreachable', /within 3 s \(fetch\.timeout\)/)
  await Promise.all(
    [`${server.url}/slow`, 'http://a.test/'].map((url) => expect(fetch(url)).rejects.toMatchObject(late)),
  )
  await until(() => server.abandoned === 1)
})

test('a search does not wait again for a dead link, while a fetch that was asked for tries', async () => {
  const routes = { '/broken': answers(500), '/silent': hangs }
  const server = await site(routes)
  const [fetch, controller] = [startFetcher(), new AbortController()]
  const search = { charged: false, signal: controller.signal }
  const first = Promise.allSettled(Object.keys(routes).map((path) => fetch(server.url + path, search)))
  await until(() => server.requests.length === 3)
  await sleep(SLOW_PAGE_MS + 50)
  controller.abort()
  await Promise.all([first, until(() => server.abandoned === 1)])
  for (const path of Object.keys(routes)) {
    routes[path] = page
    await expect(fetch(server.url + path, { charged: false })).rejects.toMatchObject({ code: 'page_unreachable' })
    await fetch(server.url + path)
    expect((await fetch(server.url + path, { charged: false })).cached).toBe(true)
  }
})
