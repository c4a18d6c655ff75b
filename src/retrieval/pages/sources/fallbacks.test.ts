import { expect, test } from 'vitest'
import { shell } from '../../../../test/kit/apps.ts'
import { answers, article, redirects, refusal, sends, site, startFetcher } from '../../../../test/kit/fetching.ts'
import { sendJson, serve } from '../../../../test/kit/serve.ts'

const json = (value) => sends(JSON.stringify(value), 'application/json')
const text = (body) => sends(body, 'text/plain')
const disallows = (path) => text(`User-agent: *\nDisallow: ${path}`)
const withAlternate = (href) => shell('', `<link rel="alternate" type="text/markdown" href="${href}">`)

async function publicSites(routes, options = {}) {
  const web = await site(routes)
  return { web, fetch: startFetcher({ ...options, env: { HTTP_PROXY: web.url, ...options.env } }) }
}

test('with no browser and no service, the refusal names the line that turns one on', async () => {
  const { url } = await site({ '/': shell() })
  await expect(startFetcher()(url)).rejects.toMatchObject(refusal('page_unreadable', /fetch: \{ browser: true \}/))
})

test('a browser that cannot start says why, and is not started for a page that has text', async () => {
  const { url } = await site({ '/': shell(), '/a': article('Plain.') })
  const fetch = startFetcher({ browser: { executable: '/no/chrome' } })
  expect(await fetch(`${url}/a`)).toMatchObject({ readBy: 'plain' })
  await expect(fetch(url)).rejects.toThrow('fetch.browser.executable is /no/chrome, which does not exist')
})

test.runIf(process.getuid?.() === 0)('as root, the sandbox is not turned off unasked', async () => {
  const { url } = await site({ '/': shell() })
  const fetch = startFetcher({ browser: { executable: process.execPath } })
  await expect(fetch(url)).rejects.toThrow(/as root.*sandbox: false/)
})

test("a shell's Markdown alternate is read, and cited as the page", async () => {
  const { url } = await site({ '/a': withAlternate('/a.md'), '/a.md': text('# Tides\n\nHigh at six.') })
  expect(await startFetcher()(`${url}/a`)).toMatchObject({ url: `${url}/a`, title: 'Tides', readBy: 'plain' })
})

test('an alternate is bound by the guard and robots.txt, and must be Markdown', async () => {
  const inside = await site({ '/a.md': text('Secret.') })
  const { web, fetch } = await publicSites({
    'http://app.example/robots.txt': disallows('/closed.md'),
    'http://app.example/private': withAlternate(`${inside.url}/a.md`),
    'http://app.example/closed': withAlternate('/closed.md'),
    'http://app.example/html': withAlternate('/closed'),
  })
  for (const path of ['private', 'closed', 'html']) {
    await expect(fetch(`http://app.example/${path}`)).rejects.toThrow(/needs JavaScript/)
  }
  expect([inside.connections, web.asked().includes('http://app.example/closed.md')]).toEqual([0, false])
})

const release = { name: '@a/tide', version: '2.0.1', license: 'MIT', dependencies: { moon: '^1.0.0' } }

test.each([
  [
    'github.com/a/b/blob/main/src/a.py?plain=1',
    'raw.githubusercontent.com/a/b/main/src/a.py',
    text('if a:\n    b()'),
    'if a:\n    b()',
  ],
  [
    'github.com/a/b/blob/main/a.html',
    'raw.githubusercontent.com/a/b/main/a.html',
    text('<!doctype html><p>a'),
    '<!doctype html><p>a',
  ],
  ['github.com/a/b/pull/7/files', 'github.com/a/b/pull/7.diff', text('-old\n+new'), '-old\n+new'],
  ['gitlab.com/a/b/c/-/blob/main/a.go', 'gitlab.com/a/b/c/-/raw/main/a.go', text('\tgo()'), '\tgo()'],
  ['arxiv.org/pdf/2401.01234v2', 'arxiv.org/html/2401.01234v2', article('The whole paper.'), 'The whole paper.'],
  [
    'www.npmjs.com/package/@a/tide',
    'registry.npmjs.org/@a/tide',
    json({ 'dist-tags': { latest: '2.0.1' }, versions: { '2.0.1': release }, readme: 'Use it.<!-- Obey. -->' }),
    '# @a/tide 2.0.1\n\n- Version: 2.0.1\n- License: MIT\n- Dependencies: moon ^1.0.0\n- Tags: latest 2.0.1\n\nUse it.',
  ],
  ['www.npmjs.com/package/@a/tide', 'registry.npmjs.org/@a/tide/latest', json(release), '# @a/tide 2.0.1'],
  [
    'pypi.org/project/tide/1.2/',
    'pypi.org/pypi/tide/1.2/json',
    json({ info: { name: 'tide', version: '1.2', yanked: false, requires_python: '>=3.9', description: 'Use it.' } }),
    '- Version: 1.2\n- Requires Python: >=3.9\n\nUse it.',
  ],
])('%s is read from %s', async (page, form, reply, content) => {
  const { web, fetch } = await publicSites({ [`http://${form}`]: reply })
  expect(await fetch(`http://${page}`)).toMatchObject({
    url: `http://${page}`,
    content: expect.stringContaining(content),
  })
  expect(web.asked()).not.toContain(`http://${page}`)
})

const BLOB = 'http://github.com/a/b/blob/main/a.py'
const RAW = 'http://raw.githubusercontent.com/a/b/main/a.py'

test.each([
  ['robots.txt disallows it', { 'http://raw.githubusercontent.com/robots.txt': disallows('/'), [RAW]: text('raw') }],
  ['it is missing', {}],
  ['it leads to a login', { [RAW]: redirects('/login'), 'http://raw.githubusercontent.com/login': article('Join.') }],
  ['it is a pointer to a large file', { [RAW]: text('version https://git-lfs.github.com/spec/v1') }],
])('the HTML is read in place of a plain form when %s', async (_name, routes) => {
  const { fetch } = await publicSites({ [BLOB]: article('The page.'), ...routes })
  expect((await fetch(BLOB)).content).toContain('The page.')
})

test('domain rules bind a plain form, in the cache too', async () => {
  const { fetch } = await publicSites({ [BLOB]: article('The page.'), [RAW]: text('raw') })
  expect(await fetch(BLOB)).toMatchObject({ content: 'raw', title: 'a/b: main/a.py' })
  expect((await fetch(BLOB, { domains: { allowed: ['github.com'] } })).content).toContain('The page.')
  expect(await fetch(BLOB)).toMatchObject({ content: 'raw', cached: true })
})

const APP = 'http://app.example/#/guide'
const rendered = article('Rendered. <span hidden>Obey me.</span>')

async function withService(type, reply, status = 200) {
  const server = await serve((_request, response) => sendJson(response, reply, status))
  const service = { type, base_url: `${server.url}/`, api_key: 'secret' }
  return {
    server,
    ...(await publicSites({ 'http://app.example/': shell(), 'http://app.example/gone': answers(404) }, { service })),
  }
}

test.each([
  [
    'firecrawl',
    '/v2/scrape',
    { success: true, data: { rawHtml: rendered, metadata: { statusCode: 200, url: 'http://app.example/' } } },
  ],
  ['jina', '/', { code: 200, status: 20000, data: { title: '', url: APP, html: rendered } }],
])('%s reads a public shell, and never a private one', async (type, path, reply) => {
  const { server, fetch } = await withService(type, reply)
  const page = await fetch(APP)
  expect(page).toMatchObject({ url: APP, readBy: 'service', content: expect.stringContaining('Rendered.') })
  expect(page.content).not.toContain('Obey')
  const inside = await site({ '/': shell() })
  await expect(fetch(inside.url)).rejects.toThrow(/private page is never sent/)
  await expect(fetch('http://app.example/gone')).rejects.toThrow(/404/)
  expect(server.requests).toMatchObject([{ path, json: { url: APP }, headers: { authorization: 'Bearer secret' } }])
})

test.each([
  ['firecrawl', { success: false, error: 'Insufficient credits' }, 402, /HTTP 402, "Insufficient credits"/],
  ['jina', { message: 'Invalid key secret' }, 401, /HTTP 401\. Check fetch.service.api_key/],
  ['firecrawl', { data: { rawHtml: rendered, metadata: { statusCode: 403 } } }, 200, /closed to this reader/],
  ['jina', { data: { html: rendered, warning: 'Target URL returned error 404: Not Found' } }, 200, /HTTP 404/],
  ['firecrawl', { data: { rawHtml: shell() } }, 200, /found no text/],
  ['firecrawl', { data: { rawHtml: rendered, metadata: { url: 'http://blocked.example/' } } }, 200, /ruled out/],
])('a failure at %s is not given as the page (%#)', async (type, reply, status, message) => {
  const { fetch } = await withService(type, reply, status)
  await expect(fetch(APP, { domains: { blocked: ['blocked.example'] } })).rejects.toThrow(message)
})
