import { expect, test, vi } from 'vitest'
import { answers, article, redirects, refusal, sends, site, startFetcher } from '../../../test/kit/fetching.ts'
import { applySchema } from '../../config/apply-schema.ts'
import { readOtherSettings } from '../../config/other-settings.ts'
import { ConfigSchema } from '../../config/schema.ts'
import { TOP, toSetting } from '../../config/setting.ts'
import { createCache } from '../../runtime/store/cache.ts'
import { createMemoryStore } from '../../runtime/store/memory-store.ts'
import { readHostSettings } from './host-settings.ts'

const headers = { Authorization: 'Bearer token' }
const hostOf = ({ url }) => new URL(url).host
const setsCookie = (location) =>
  answers(302, { location, 'set-cookie': ['a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT', 'b=2'] })
const needsCookie = (otherwise) => (response, request) =>
  (request.headers.cookie === 'a=1; b=2' ? sends(article('Welcome.')) : otherwise)(response)

test('headers, and the cookies that they earn, go to their own origin alone', async () => {
  const other = await site({ '/': article('Other.') })
  const wiki = await site({ '/away': setsCookie(other.url) })
  await startFetcher({ hosts: { [hostOf(wiki)]: { headers } } })(`${wiki.url}/away`)
  expect(wiki.requests.map((request) => request.headers.authorization)).toEqual(['Bearer token', 'Bearer token'])
  expect(JSON.stringify(other.requests)).not.toMatch(/token|a=1/)
})

test('a page that was read with headers is private, stays out of the store, and no public page leads to it', async () => {
  const web = await site({
    'http://docs.example/': article('Ours.'),
    'http://blog.example/': redirects('http://docs.example/'),
  })
  const store = createMemoryStore()
  const set = vi.spyOn(store.cache, 'set')
  const fetch = startFetcher({
    hosts: { 'http://docs.example': { headers } },
    env: { HTTP_PROXY: web.url },
    cache: createCache(store),
  })
  expect(await fetch('http://docs.example/')).toMatchObject({ private: true, cached: false })
  expect(await fetch('http://docs.example/')).toMatchObject({ private: true, cached: true })
  expect(set).not.toHaveBeenCalled()
  await expect(fetch('http://blog.example/')).rejects.toMatchObject({ code: 'address_blocked' })
})

test('headers do not make a private address allowed', async () => {
  const wiki = await site({})
  const fetch = startFetcher({ allowHosts: [], hosts: { [hostOf(wiki)]: { headers } } })
  await expect(fetch(wiki.url)).rejects.toMatchObject({ code: 'address_blocked' })
})

test.each([
  ['docs.example', 'https://docs.example/', false, undefined, true],
  ['Docs.Example', 'https://docs.example./', false, undefined, true],
  ['docs.example', 'https://a.docs.example/', false, undefined, false],
  ['docs.example', 'https://docs.example:8443/', false, undefined, false],
  ['docs.example', 'http://docs.example/', false, undefined, false],
  ['wiki', 'http://wiki/', true, undefined, true],
  ['wiki', 'http://wiki/', true, 'https://wiki/', false],
  ['https://wiki:8080', 'http://wiki:8080/', true, undefined, false],
  ['[fd00::5]:8080', 'http://[fd00::5]:8080/', true, undefined, true],
])('the headers of %s at %s (allowed: %s, from %s): %s', (key, url, isOwn, from, isSent) => {
  const settings = readHostSettings({ [key]: { headers } }).settingsFor(new URL(url), isOwn, from && new URL(from))
  expect('headers' in settings).toBe(isSent)
})

test('robots: false holds only for a host in allow_hosts', async () => {
  const closed = sends('User-agent: *\nDisallow: /', 'text/plain')
  const wiki = await site({ '/robots.txt': closed, '/': article('Ours.'), 'http://docs.example/robots.txt': closed })
  const hosts = { [hostOf(wiki)]: { robots: false }, 'docs.example': { robots: false, headers } }
  const fetch = startFetcher({ hosts, env: { HTTP_PROXY: wiki.url } })
  expect((await fetch(wiki.url)).content).toContain('Ours.')
  await expect(fetch('http://docs.example/')).rejects.toMatchObject({ code: 'robots_disallowed' })
})

test.each([
  ['itself', { '/': needsCookie(setsCookie('/')) }],
  ['another page and back', { '/': needsCookie(redirects('/set')), '/set': setsCookie('/') }],
  ['a page that needs it', { '/': setsCookie('/b'), '/b': needsCookie(answers(403)) }],
])(
  'a site that sets a cookie and redirects to %s is read, and the next fetch starts with none',
  async (_name, routes) => {
    const server = await site(routes)
    const fetch = startFetcher()
    for (const page of await Promise.all([fetch(server.url), fetch(server.url)]))
      expect(page.content).toContain('Welcome.')
    server.requests.length = 0
    expect((await fetch(server.url, { maxAgeSeconds: 0 })).content).toContain('Welcome.')
    expect(server.requests[0].headers.cookie).toBeUndefined()
  },
)

test('the contact is in the User-Agent', async () => {
  const server = await site({ '/': article('Text.') })
  await startFetcher({ contact: 'ops@example.com' })(server.url)
  expect(server.requests).toHaveLength(2)
  for (const request of server.requests)
    expect(request.headers['user-agent']).toMatch(/^Doornote\/\S+ \(ops@example.com\)$/)
})

test('a URL that lacks http:// says what to type', async () => {
  const server = await site({})
  const fetch = startFetcher()
  for (const typed of ['localhost:8080/x', 'wiki:8080', 'wiki/page', '[::1]:8080/x']) {
    await expect(fetch(typed)).rejects.toThrow(`Type "http://${typed}"`)
  }
  await expect(fetch(`${hostOf(server)}/x`)).rejects.toThrow(`start the URL with ${server.url} instead`)
})

test.each([
  [{ browser: { sandbox: 'maybe' } }, /fetch.browser.sandbox must be true or false/],
  [{ browser: { endpont: 'ws://a' } }, /endpoint/],
  [{ browser: 'chrome' }, /fetch.browser must be true or false/],
  [{ hosts: { '*.example.com': { headers } } }, /not one host/],
  [{ hosts: { 'example.com': { robots: false } } }, /only for a site of your own/],
])('a wrong setting is named: %j', async (fetch, message) => {
  await expect(readOtherSettings(toSetting({ fetch }, TOP), '.')).rejects.toMatchObject(
    refusal('invalid_config', message),
  )
})

test('fetch.browser is a switch or a map', () => {
  const read = (browser) => applySchema(ConfigSchema, toSetting({ fetch: { browser } }, TOP)).fetch.browser
  expect([read('true'), read({ sandbox: 'false' }), read({})]).toEqual([true, { sandbox: false }, { sandbox: true }])
})
