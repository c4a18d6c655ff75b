import { expect, test, vi } from 'vitest'
import { shell } from '../kit/apps.ts'
import { startGateway } from '../kit/gateway.ts'
import { publicWeb } from '../kit/public-web.ts'
import { deferred } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'
import { article } from '../kit/web.ts'

vi.mock('node:dns/promises', () => ({ lookup: vi.fn(() => Promise.reject(new Error('no DNS in tests'))) }))

const urlOf = (rank) => `http://site${rank}.example/`
const page = (name) => article(name, `High tide floods the quay, says ${name}.`)
const refuses = (response) => response.writeHead(403).end()
const after = (opened, html) => (response) =>
  opened.then(() => response.setHeader('content-type', 'text/html').end(html))

/** A gateway that reads two pages of these results, and has a reader service. */
async function start(pages) {
  const web = await publicWeb(Object.fromEntries(pages.map((each, rank) => [urlOf(rank), each])))
  const service = await serve(({ json }, response) =>
    sendJson(response, { data: { rawHtml: page(`app ${json.url}`) } }),
  )
  const { openai, model, send } = await startGateway({
    results: pages.map((_, rank) => ({ url: urlOf(rank), title: `R${rank}`, content: `Snippet ${rank}.` })),
    env: web.env,
    config: {
      search: { read_pages: 2 },
      cache: { search_ttl: 0, page_ttl: 60 },
      fetch: { service: { type: 'firecrawl', base_url: service.url } },
    },
  })
  async function search(more) {
    const messages = [{ role: 'user', content: 'When is high tide?' }]
    await openai.chat.completions.create({ model: 'm', messages, web_search_options: {}, ...more })
    return model.seen.at(-1).results[0]
  }
  const fetch = async (rank) => (await send('/v1/fetch', { url: urlOf(rank) })).json
  return { web, search, fetch, paidFor: () => service.requests.map(({ json }) => json.url) }
}

test('only the top results go to the reader service, and an extra one is read in full when it is asked for', async () => {
  const { search, fetch, paidFor } = await start([shell(), page('one'), shell(), shell()])
  expect(await search()).toContain(`# app ${urlOf(0)}`)
  expect(paidFor()).toEqual([urlOf(0)])
  expect(await fetch(2)).toMatchObject({ content: expect.stringContaining('says app') })
})

test('each page that fails lets one extra page go to the reader service', async () => {
  const { search, paidFor } = await start([refuses, page('one'), shell(), shell()])
  expect(await search()).toContain(`# app ${urlOf(2)}`)
  expect(paidFor()).toEqual([urlOf(2)])
})

test('an extra page that fails is replaced in its turn', async () => {
  const { search, paidFor } = await start([refuses, page('one'), refuses, shell()])
  expect(await search()).toContain(`# app ${urlOf(3)}`)
  expect(paidFor()).toEqual([urlOf(3)])
})

test('a fetch that joins the request for an extra page still gets its text', async () => {
  const late = deferred()
  const { search, fetch, web } = await start([page('zero'), page('one'), after(late.opened, shell())])
  await search()
  await vi.waitFor(() => expect(web.asked()).toContain(urlOf(2)))
  const fetching = fetch(2)
  await fetch(0)
  late.open()
  expect(await fetching).toMatchObject({ content: expect.stringContaining('says app') })
})

test('with `fresh`, a search reads its pages again, as a fetch does', async () => {
  const { search, web } = await start([page('zero')])
  for (const fresh of [false, false, true]) await search({ doornote: { fresh } })
  expect(web.asked()).toHaveLength(2)
})
