import { expect, test } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'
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
