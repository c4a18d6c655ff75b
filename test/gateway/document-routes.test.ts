import { expect, test } from 'vitest'
import { CollectionsReply, FilesReply } from '../../src/entry/server/openapi/collection-replies.ts'
import { indexPaths } from '../../src/retrieval/collections/index-paths.ts'
import { runCli } from '../kit/cli.ts'
import { startDocuments } from '../kit/documents.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { openLibrary } from '../kit/library.ts'
import { answers, calls, inOrder, searches } from '../kit/scripts.ts'

const rows = Array.from({ length: 200 }, (_, at) => `| Town${at} | ${at + 100} dollars |`)
const TRAVEL = `# Travel\n\nBook early.\n\n## Rates\n\n| City | Meals |\n| --- | --- |\n${rows.join('\n')}`
const ODD = 'docs/휴가 (50%) #1&a?.md'
const FILES = {
  'docs/boats.md': '# Boats\n\n## Launch\n\nThe boat BLUEFIN-7731 leaves at high tide.\n\n## Fuel\n\nUse diesel.',
  'docs/travel.md': TRAVEL,
  'docs/cut.pdf': '%PDF-1.4 and no more',
  [ODD]: 'Walrus days are free.',
  'secret.md': 'Not indexed.',
}
const keys = { tests: { key: KEY, admin: true }, hr: { key: 'hr-key', collections: ['hr'] }, other: { key: 'other' } }
const LINKED = { collections: { hr: { link: 'https://files.invalid/hr/{path}' } } }

async function start({ config, ...options } = {}) {
  const documents = startDocuments(FILES)
  await documents.index('docs')
  const gateway = await startGateway({ dataDir: documents.dataDir, config: { keys, ...config }, ...options })
  return { ...documents, ...gateway, hr: clientsOf(gateway.url, 'hr-key'), other: clientsOf(gateway.url, 'other') }
}

const ask = ({ openai }, content, more = { doornote: { collections: ['hr'] } }) =>
  openai.chat.completions.create({ model: 'm', messages: [{ role: 'user', content }], web_search_options: {}, ...more })
const lastResult = (model) => model.requests.at(-1).json.messages.at(-1).content

test('a key is listed its own collections, a new one too, and only an admin sees paths', async () => {
  const { send, hr, other, at, dataDir, folder } = await start()
  expect((await other.send('/v1/collections')).json).toMatchObject({ data: [], total: 0 })
  expect((await other.send('/v1/collections/hr/files')).status).toBe(403)
  expect((await send('/v1/collections/none')).status).toBe(404)
  await indexPaths([at('secret.md')], { dataDir, collection: '새것' })
  const { json } = await send('/v1/collections?limit=1')
  expect(CollectionsReply.parse(json)).toEqual(json)
  expect(json).toMatchObject({ total: 2, has_more: true, data: [{ name: 'hr', files: 3, unread_files: 1 }] })
  expect((await send('/v1/collections/새것')).json.paths).toEqual([at('secret.md')])
  for (const path of ['', '/hr/files']) expect((await hr.send(`/v1/collections${path}`)).text).not.toContain(folder)
})

test('files are paged, and an unread one has its cause', async () => {
  const { hr } = await start()
  const { json } = await hr.send('/v1/collections/hr/files?offset=1&limit=2')
  expect(FilesReply.parse(json)).toEqual(json)
  expect(json).toMatchObject({ total: 4, has_more: true })
  expect(json.data).toMatchObject([
    { name: 'docs/cut.pdf', state: 'unread', url: null, reason: expect.stringContaining('damaged') },
    { name: 'docs/travel.md', state: 'read', url: 'doc://hr/docs/travel.md', read_at: expect.any(String) },
  ])
  expect((await hr.send('/v1/collections/hr/files?state=unread')).json).toMatchObject({ total: 1, has_more: false })
})

test('/v1/fetch gives a whole document, reads on, and takes a query', async () => {
  const { hr } = await start()
  const read = async (more) => (await hr.send('/v1/fetch', { url: 'doc://hr/docs/travel.md#travel', ...more })).json
  expect((await read()).content).toBe(TRAVEL)
  const first = await read({ max_content_length: 100 })
  expect(first.content + (await read({ start_index: first.next_index })).content).toBe(TRAVEL)
  expect((await read({ query: 'Town150', max_content_length: 300 })).content).toContain('Town150 | 250')
})

test('an address reaches only what is indexed, and only for a key that may read it', async () => {
  const { hr, other, at } = await start()
  expect((await other.send('/v1/fetch', { url: 'doc://hr/docs/boats.md' })).status).toBe(403)
  for (const path of ['docs/../secret.md', 'docs/%2e%2e/secret.md', at('secret.md'), 'docs/cut.pdf', '', '%'])
    expect((await hr.send('/v1/fetch', { url: `doc://hr/${path}` })).status, path).toBe(404)
})

test('the library opens a document, its tools only those of their collections, and the text stays private', async () => {
  const { dataDir, engine } = await start()
  const { doornote } = await openLibrary({ data_dir: dataDir, engines: [{ type: 'searxng', base_url: engine.url }] })
  const url = 'doc://hr/docs/boats.md'
  expect((await doornote.fetch(url)).content).toBe(FILES['docs/boats.md'])
  expect((await doornote.tools().call('web_search', { query: 'BLUEFIN-7731' })).text).toContain('private source')
  expect(await doornote.tools().call('fetch_url', { url })).toMatchObject({ isError: true })
  expect((await doornote.tools({ collections: ['hr'] }).call('fetch_url', { url })).text).toContain('Use diesel.')
})

test('MCP opens a document for a key that may read it', async () => {
  const { hr, other } = await start()
  const params = { name: 'fetch_url', arguments: { url: 'doc://hr/docs/boats.md' } }
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params }
  const headers = { accept: 'application/json, text/event-stream' }
  expect((await hr.send('/mcp', call, headers)).text).toContain('Use diesel.')
  expect((await other.send('/mcp', call, headers)).text).toContain('may not read the collection')
})

test('the CLI opens a document', async () => {
  const { dataDir } = await start()
  const { stdout } = await runCli(['fetch', 'doc://hr/docs/boats.md'], { env: { DOORNOTE_DATA_DIR: dataDir } })
  expect(stdout).toContain('## Fuel\n\nUse diesel.')
})

test.each([{}, LINKED])(
  'a model reads a whole document by its number, and its text stays private: %j',
  async (config) => {
    const script = inOrder(
      calls('search_documents', { query: 'tide' }),
      calls('fetch_url', { url: '1' }),
      searches('BLUEFIN-7731'),
      answers('Done.'),
    )
    const { hr, model, engine } = await start({ model: script, config })
    await ask(hr, 'When do we sail?')
    expect(JSON.stringify(model.requests[2].json)).toContain('Use diesel.')
    expect(lastResult(model)).toContain('private source')
    expect(engine.queries).toEqual([])
  },
)

test('a model opens no document of a collection that the request did not name', async () => {
  const url = 'doc://hr/docs/boats.md'
  const open = [calls('fetch_url', { url }), answers('Done.')]
  const { hr, model } = await start({ model: inOrder(...open, ...open) })
  await ask(hr, `Read ${url}`, {})
  expect(lastResult(model)).toContain('not part of this request')
  await ask(hr, `Read ${url}`)
  expect(lastResult(model)).toContain('Use diesel.')
})

test.each([
  ['https://files.invalid/hr/{path}', 'https://files.invalid/hr/docs/NAME'],
  ['https://files.invalid/a b?f={subpath}&web=1', 'https://files.invalid/a%20b?f=NAME&web=1'],
])('the link %s is escaped, and opens the indexed text', async (link, expected) => {
  const { hr } = await start({ config: { collections: { hr: { link } } } })
  const [{ url }] = (await hr.send('/v1/search', { query: 'walrus', collections: ['hr'] })).json.results
  expect(url).toBe(expected.replace('NAME', '%ED%9C%B4%EA%B0%80%20%2850%25%29%20%231%26a%3F.md'))
  expect((await hr.send('/v1/fetch', { url })).json).toMatchObject({ title: ODD, content: FILES[ODD], url })
})

test('a link spells a decomposed name as the disk does', async () => {
  const name = '인사/휴가.md'.normalize('NFD')
  const { index, dataDir } = startDocuments({ [`docs/${name}`]: 'Walrus days are free.' })
  await index('docs')
  const { send } = await startGateway({ dataDir, config: LINKED })
  const url = encodeURI(`https://files.invalid/hr/docs/${name}`)
  const title = 'docs/인사/휴가.md'
  expect((await send('/v1/search', { query: 'walrus', collections: ['hr'] })).json.results).toMatchObject([
    { title, url },
  ])
  expect((await send('/v1/collections/hr/files')).json.data).toMatchObject([{ url }])
  expect((await send('/v1/fetch', { url })).json).toMatchObject({ title, url })
})

test("a link in an answer is named by the document's title, not by the host that all of them share", async () => {
  const script = inOrder(calls('search_documents', { query: 'diesel' }), answers('Use diesel [1].'))
  const { hr } = await start({ model: script, config: LINKED })
  expect((await ask(hr, 'Which fuel?')).choices[0].message.content).toBe(
    'Use diesel ([docs/boats.md \\> Boats \\> Fuel](https://files.invalid/hr/docs/boats.md#boats/fuel)).',
  )
})

test('an earlier answer that cites a link is private, though nothing else is known of it', async () => {
  const { hr, engine } = await start({ model: inOrder(searches('ORCA-99812'), answers('Done.')), config: LINKED })
  const content = 'It is ORCA-99812 ([files.invalid](https://files.invalid/hr/docs/gone.md)).'
  const messages = [
    { role: 'user', content: 'Which?' },
    { role: 'assistant', content },
    { role: 'user', content: 'More' },
  ]
  await ask(hr, '', { messages })
  expect(engine.queries).toEqual([])
})

test.each([
  [{ link: 'https://files.invalid/hr' }, /link.*template/],
  [{ link: 'javascript:{path}' }, /link.*template/],
  [{ embeddings: 'bge' }, /embeddings names "bge"/],
  [{ path: ['a'] }, /paths/],
])('the settings %j are refused', async (hr, message) => {
  await expect(startGateway({ config: { collections: { hr } } })).rejects.toThrow(message)
})
