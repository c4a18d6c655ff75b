import { expect, test } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'
import { openLibrary, standIns } from '../kit/library.ts'
import { answers, deferred, inOrder, searches } from '../kit/scripts.ts'
import { article, site } from '../kit/web.ts'

const question = { model: 'm', messages: [{ role: 'user', content: 'When is high tide?' }], web_search_options: {} }
const FACTS = ['Ferries wait for high tide', 'A tide table hangs in the office', 'Spring tide floods the lower quay']
const page = (n) => article(`Page ${n}`, `${FACTS[n % 3]}, says witness ${n}.`)
const refuses = (response) => response.writeHead(403).end()
const hangs = () => {}
const resultsOf = (web) =>
  Array.from({ length: 10 }, (_, n) => ({
    url: `${web.url}/${n + 1}`,
    title: `R${n + 1}`,
    content: `Snippet ${n + 1}.`,
  }))
const pathsAsked = (web) => web.requests.map(({ path }) => path)
const listed = (text) => text.match(/^\[\d+\] R\d+/gm)
const unread = (text) => text.match(/(?<=Snippet )\d+/g).map(Number)

async function searchOn(pages, { more, ...options } = {}) {
  const web = await site(pages)
  const gateway = await startGateway({ site: web, results: resultsOf(web), ...options })
  await gateway.openai.chat.completions.create({ ...question, ...more })
  return { ...gateway, web, read: gateway.model.seen[1].results[0] }
}

test('pages that refuse or hang are replaced, and the sources keep the order of the results', async () => {
  const { read, web } = await searchOn({ '/1': hangs, '/2': refuses, '/3': page(3), '/4': page(4), '/5': page(5) })
  expect(listed(read)).toEqual(['[1] R1', '[2] R2', '[3] R3', '[4] R4', '[5] R5'])
  expect(unread(read)).toEqual([1, 2])
  expect(pathsAsked(web)[0]).toBe('/robots.txt')
  expect(pathsAsked(web).filter((path) => Number(path.slice(1)) > 6)).toEqual([])
})

test('a spare result that was read takes the place of the last one that was not', async () => {
  const { read } = await searchOn({ '/2': page(2), '/4': page(4), '/6': page(6) })
  expect(listed(read)).toEqual(['[1] R1', '[2] R2', '[3] R3', '[4] R4', '[5] R6'])
  expect(unread(read)).toEqual([1, 3])
})

test('no more pages are shown than read_pages, and the extra ones are free', async () => {
  const pages = Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`/${n}`, page(n)]))
  const config = { keys: { tests: { key: KEY, admin: true } }, fetch: { price: 1 } }
  const { read, send } = await searchOn(pages, { config })
  expect(listed(read).length - unread(read).length).toBe(3)
  expect((await send('/v1/usage')).text).not.toMatch(/"fetches":[1-9]/)
})

test('an extra page is under robots.txt and the domain rules', async () => {
  const other = await site({ '/': page(9) })
  const web = await site({
    '/robots.txt': (response) => response.end('User-agent: *\nDisallow: /4'),
    '/1': page(1),
    '/4': page(4),
    '/5': (response) => response.writeHead(302, { location: other.url }).end(),
  })
  const { openai, model } = await startGateway({ site: web, results: resultsOf(web) })
  await openai.chat.completions.create(question)
  expect(unread(model.seen[1].results[0])).toEqual([2, 3, 4, 5])
  expect(pathsAsked(web)).not.toContain('/4')
  expect(other.requests).toEqual([])
})

test.each([200, 404])('a page is requested on the connection on which robots.txt answered %i', async (status) => {
  const web = await site({ '/robots.txt': (response) => response.writeHead(status).end('#'), '/1': page(1) })
  const { send } = await startGateway({ site: web })
  await send('/v1/fetch', { url: `${web.url}/1` })
  expect([pathsAsked(web), web.connections]).toEqual([['/robots.txt', '/1'], 1])
})

/** The first page is answered when `late` is opened, and three others at once. */
async function siteWithLatePage() {
  const late = deferred()
  const slow = (response) => late.opened.then(() => response.setHeader('content-type', 'text/html').end(page(1)))
  return { late, web: await site({ '/1': slow, '/2': page(2), '/3': page(3), '/4': page(4) }) }
}

test('a late page finishes into the cache', async () => {
  const { late, web } = await siteWithLatePage()
  const config = { cache: { search_ttl: 0, page_ttl: 60 } }
  const { openai, model, send } = await startGateway({ site: web, results: resultsOf(web), config })
  // The first page of a process is slow to read.
  await send('/v1/fetch', { url: `${web.url}/2` })
  await openai.chat.completions.create(question)
  expect(unread(model.seen[1].results[0])).toEqual([1, 5])
  late.open()
  expect((await send('/v1/fetch', { url: `${web.url}/1` })).json.content).toContain('witness 1')
  expect(pathsAsked(web).filter((path) => path === '/1')).toHaveLength(1)
})

test.each([
  [
    'with store: false',
    async (options) => {
      const { openai } = await startGateway({ ...options, config: { cache: { page_ttl: 60 } } })
      await openai.chat.completions.create({ ...question, store: false })
    },
  ],
  [
    'in the library',
    async (options) => {
      const { config } = await standIns(options)
      const { doornote } = await openLibrary({ ...config, search: { read_pages: 3 } })
      await doornote.ask('When is high tide?', { model: 'm' })
    },
  ],
])('a late page is stopped %s', async (_, ask) => {
  const { web } = await siteWithLatePage()
  await ask({ site: web, results: resultsOf(web), model: inOrder(searches('tide'), answers('Done.')) })
  // The site sees the closed socket before it answers a later request.
  await fetch(web.url)
  expect(web.abandoned).toBe(1)
})

test('a search starts while the model is still writing its next call', async () => {
  const searched = deferred()
  const chunk = (delta, finish_reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`
  const call = (index, input) => ({
    tool_calls: [{ index, id: `call_${index}`, function: { name: 'web_search', arguments: input } }],
  })
  async function raw(response) {
    response
      .setHeader('content-type', 'text/event-stream')
      .write(chunk(call(0, '{"query":"one"}')) + chunk(call(1, '{')))
    await searched.opened
    response.end(chunk({ tool_calls: [{ index: 1, function: { arguments: '"query":"two"}' } }] }, 'tool_calls'))
  }
  const results = (query) => {
    searched.open()
    return [{ url: `https://${query}.test/`, title: query, content: `All about ${query}.` }]
  }
  const { openai, model, engine } = await startGateway({ model: inOrder(() => ({ raw }), answers('Done.')), results })
  await openai.chat.completions.stream(question).done()
  expect(engine.queries).toEqual(['one', 'two'])
  expect(model.seen[1].results.map((text) => text.split('\n', 1)[0])).toEqual(['[1] one', '[2] two'])
})
