import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test, vi } from 'vitest'
import { collectionFile } from '../../src/retrieval/collections/collection-file.ts'
import { runCli } from '../kit/cli.ts'
import { startDocuments } from '../kit/documents.ts'
import { startGateway } from '../kit/gateway.ts'
import { configFile } from '../kit/library.ts'
import { sampleFile } from '../kit/office-files.ts'
import { answers, calls, inOrder } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'

vi.setConfig({ testTimeout: 120_000 })
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 })
const TOPICS = [/boat|vessel/, /Staff|personnel/, /wage|salary/]
const FILES = { 'd/a.txt': 'The boat leaves at noon.', 'd/b.txt': 'The wage is paid monthly.' }

/** A text's vector says its topic. `state.shift` makes it another model of the same size. */
async function encoder() {
  const state = { shift: 0, isDown: false, held: undefined, maxLength: 10_000 }
  const server = await serve(async ({ json }, response) => {
    await state.held
    if (state.isDown || json.input.some(({ length }) => length > state.maxLength)) return response.writeHead(500).end()
    const data = json.input.map((text, index) => {
      const topic = TOPICS.findIndex((words) => words.test(text))
      const axis = (topic < 0 ? 4 + (text.length % 20) : topic) + state.shift
      return { index, embedding: Array.from({ length: 64 }, (_, at) => Number(at === axis)) }
    })
    sendJson(response, { data })
  })
  const config = {
    models: { e: { model: 'vllm/bge', base_url: server.url, retries: 0 } },
    collections: { hr: { embeddings: 'e' } },
  }
  return { state, config }
}

async function start(dataDir, config, model = undefined) {
  const gateway = await startGateway({ dataDir, config, model })
  const search = async (query) => (await gateway.send('/v1/search', { query, collections: ['hr'] })).json
  const finds = (query, title) => until(async () => expect((await search(query)).results).toMatchObject([{ title }]))
  return { ...gateway, search, finds }
}

test('vectors find other words, follow a changed file, and are made again for a swapped model', async () => {
  const { dataDir, index, at } = startDocuments(FILES)
  await index('d')
  const { state, config } = await encoder()
  const first = await start(dataDir, config)
  await first.finds('vessel', 'd/a.txt')
  writeFileSync(at('d/b.txt'), 'Staff eat at one.')
  await index('d')
  await first.finds('personnel', 'd/b.txt')
  expect((await first.search('salary')).results).toEqual([])
  await first.stop()

  state.shift = 30
  const second = await start(dataDir, config)
  await second.finds('vessel', 'd/a.txt')
  expect((await second.search('vessel')).notice).toBeUndefined()
})

test('with the model down, search goes on by words, and says so to programs, the model and the status', async () => {
  const { dataDir, index } = startDocuments(FILES)
  await index('d')
  const { state, config } = await encoder()
  const script = inOrder(calls('search_documents', { query: 'boat' }), answers('Done.'))
  const { search, finds, send, model } = await start(dataDir, config, script)
  await finds('vessel', 'd/a.txt')
  state.isDown = true
  expect(await search('boat')).toMatchObject({
    results: [{ title: 'd/a.txt' }],
    notice: expect.stringContaining('words only'),
  })
  expect((await send('/v1/collections/hr')).json.embeddings).toEqual({
    model: 'e',
    passages: 2,
    error: expect.any(String),
  })
  await send('/v1/chat/completions', {
    model: 'm',
    messages: [{ role: 'user', content: 'When?' }],
    doornote: { collections: ['hr'] },
  })
  expect(model.requests.at(-1).json.messages.at(-1).content).toContain('words only')
  state.isDown = false
  await finds('vessel', 'd/a.txt')
})

test('after a failure, a search does not wait for the model, and a late vector shows that it is back', async () => {
  const { dataDir, index } = startDocuments(FILES)
  await index('d')
  const { state, config } = await encoder()
  const { search, finds, send } = await start(dataDir, config)
  await finds('vessel', 'd/a.txt')
  state.isDown = true
  await search('boat')
  let release
  state.held = new Promise((resolve) => {
    release = resolve
  })
  expect((await search('boat')).notice).toContain('words only')
  state.isDown = false
  release()
  await until(async () => expect((await send('/v1/collections/hr')).json.embeddings.error).toBeUndefined())
})

test('a file of 0.1.0 gets vectors, and opens as a whole document', async () => {
  const { dataDir } = startDocuments()
  const file = collectionFile(dataDir, 'hr')
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, sampleFile('collection-v1.sqlite'))
  const { finds, send } = await start(dataDir, (await encoder()).config)
  await finds('personnel', 'docs/leave.md > Leave')
  expect((await send('/v1/fetch', { url: 'doc://hr/docs/leave.md' })).json.content).toContain(
    '# Leave\n\nStaff get 15 days.',
  )
})

test('doornote index makes the vectors, and cuts a passage that is too long for the model', async () => {
  const { dataDir, at } = startDocuments({ ...FILES, 'd/c.txt': `Staff ${'eat at one. '.repeat(30)}` })
  const { state, config } = await encoder()
  state.maxLength = 150
  const env = { DOORNOTE_DATA_DIR: dataDir, DOORNOTE_CONFIG: configFile(config) }
  expect((await runCli(['index', at('d'), '--collection', 'hr'], { env })).stderr).not.toContain('no vector')
  expect((await runCli(['search', 'personnel', '--collection', 'hr'], { env })).stdout).toContain('d/c.txt')
})
