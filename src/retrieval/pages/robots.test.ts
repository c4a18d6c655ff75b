import { expect, test } from 'vitest'
import { answers, article, hangs, redirects, refusal, sends, site, startFetcher } from '../../../test/kit/fetching.ts'
import { MAX_ROBOTS_BYTES, MAX_ROBOTS_REDIRECTS } from './robots.ts'

const page = article('Open to all.')
const closed = sends('User-agent: *\nDisallow: /page', 'text/plain')

test.each([401, 403, 404])('B43: a robots.txt that answers %i allows everything', async (status) => {
  const { url } = await site({ '/robots.txt': answers(status), '/page': page })
  expect((await startFetcher()(`${url}/page`)).content).toContain('Open to all.')
})

test.each([
  ['answers 503', answers(503), /robots\.txt answered HTTP 503/],
  ['answers 429', answers(429), /robots\.txt answered HTTP 429/],
  ['hangs', hangs, /robots\.txt did not answer within 2 s/],
  ['redirects to a file that disallows the page', redirects('/rules'), /robots\.txt disallows/],
])('B43: a robots.txt that %s refuses the page, and is not asked again at once', async (_, robots, reason) => {
  const { url, asked } = await site({ '/robots.txt': robots, '/rules': closed, '/page': page })
  const fetch = startFetcher({ timeoutSeconds: 4 })
  await expect(fetch(`${url}/page`)).rejects.toMatchObject(refusal('robots_disallowed', reason))
  await expect(fetch(`${url}/page`)).rejects.toMatchObject(refusal('robots_disallowed', reason))
  expect(asked().filter((path) => path !== '/rules')).toEqual(['/robots.txt'])
})

test('robots.txt is read once for pages asked together, under an honest name', async () => {
  const { url, asked, requests } = await site({ '/a': page, '/b': page, '/c': page })
  const fetch = startFetcher({ ttlSeconds: 0 })
  await Promise.all([fetch(`${url}/a`), fetch(`${url}/b`)])
  await fetch(`${url}/c`)
  expect(asked().sort()).toEqual(['/a', '/b', '/c', '/robots.txt'])
  for (const { headers } of requests) expect(headers['user-agent']).toMatch(/^Doornote\/\d/)
})

test("a redirect is checked against its own origin's rules for Doornote", async () => {
  const second = await site({ '/robots.txt': sends('User-agent: doornote\nDisallow: /', 'text/plain'), '/page': page })
  const first = await site({ '/go': redirects(`${second.url}/page`) })
  await expect(startFetcher()(`${first.url}/go`)).rejects.toMatchObject({ code: 'robots_disallowed' })
  expect(second.asked()).toEqual(['/robots.txt'])
})

test('a robots.txt that redirects without end counts as absent', async () => {
  const { url, asked } = await site({ '/robots.txt': redirects('/robots.txt'), '/page': page })
  await startFetcher()(`${url}/page`)
  expect(asked()).toEqual([...Array(MAX_ROBOTS_REDIRECTS + 1).fill('/robots.txt'), '/page'])
})

test('a huge robots.txt is obeyed up to its limit, without the line that was cut', async () => {
  const start = 'User-agent: *\nDisallow: /secret\n#'.padEnd(MAX_ROBOTS_BYTES - '\nDisallow: /'.length, 'x')
  const { url } = await site({ '/robots.txt': sends(`${start}\nDisallow: /page\n`, 'text/plain'), '/page': page })
  const fetch = startFetcher()
  await expect(fetch(`${url}/secret`)).rejects.toMatchObject({ code: 'robots_disallowed' })
  expect((await fetch(`${url}/page`)).content).toContain('Open to all.')
})

test('a failure of DNS, TLS or the socket is reported as that, not as robots.txt', async () => {
  const { url } = await site({ '/robots.txt': (response) => response.destroy() })
  const fetch = startFetcher()
  await expect(fetch('http://missing.test/')).rejects.toMatchObject(refusal('page_unreachable', /DNS/))
  await expect(fetch(url.replace('http', 'https'))).rejects.toMatchObject(refusal('page_unreachable', /TLS/))
  await expect(fetch(url)).rejects.toMatchObject(refusal('page_unreachable', /closed/))
})
