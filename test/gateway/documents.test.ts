import { expect, test } from 'vitest'
import { runCli } from '../kit/cli.ts'
import { startDocuments } from '../kit/documents.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { configFile, standIns, startLibrary } from '../kit/library.ts'
import { answers, calls, inOrder, searches } from '../kit/scripts.ts'
import { TIDES } from '../kit/web.ts'

const rows = Array.from({ length: 200 }, (_, at) => `| Town${at} | ${at + 100} dollars | ${at + 300} dollars |`)
const FILES = {
  'docs/boats.md': '# Boats\n\n## Launch\n\nThe company boat BLUEFIN-7731 may leave only at high tide.',
  'docs/travel.md': `# Travel\n\n| City | Meals | Hotel |\n| --- | --- | --- |\n${rows.join('\n')}`,
}
const DOCUMENT = 'doc://hr/docs/boats.md#boats/launch'
const ANSWER = 'The company boat may leave only at high tide [1]. High tide at the harbour is at 06:42 [2].'
const QUESTION = 'When may our boat leave?'
const messages = [{ role: 'user', content: QUESTION }]
const chat = { model: 'm', messages, web_search_options: {} }
const doornote = { collections: ['hr'] }

const readsBoats = calls('search_documents', { query: 'boat' })
const readsBoth = () => inOrder(readsBoats, searches('tide times'), answers(ANSWER))

async function indexed() {
  const documents = startDocuments(FILES)
  await documents.index('docs')
  return documents.dataDir
}

const withDocuments = async (options = {}) => startGateway({ model: readsBoth(), dataDir: await indexed(), ...options })

const CITED_URLS = {
  async chat({ openai }, field, options) {
    const { choices } = await openai.chat.completions.create({ ...chat, ...field }, options)
    return choices[0].message.annotations.map(({ url_citation }) => url_citation.url)
  },
  async responses({ openai }, field, options) {
    const request = { model: 'm', input: QUESTION, tools: [{ type: 'web_search' }], ...field }
    const { output } = await openai.responses.create(request, options)
    return output.at(-1).content[0].annotations.map(({ url }) => url)
  },
  async messages({ anthropic }, field, options) {
    const tools = [{ type: 'web_search_20250305', name: 'web_search' }]
    const { content } = await anthropic.messages.create(
      { model: 'm', max_tokens: 500, messages, tools, ...field },
      options,
    )
    return content.flatMap(({ citations }) => citations ?? []).map(({ url, source }) => url ?? source)
  },
}

test.each(Object.keys(CITED_URLS))('in %s, a field or a header opts in, and the answer cites both', async (format) => {
  const both = [DOCUMENT, TIDES[0].url]
  expect(await CITED_URLS[format](await withDocuments(), { doornote })).toEqual(both)
  expect(await CITED_URLS[format](await withDocuments(), {}, { headers: { 'x-doornote-collections': 'hr' } })).toEqual(
    both,
  )
})

test('without opting in, the model has no way to the documents', async () => {
  const { openai, model } = await withDocuments()
  await openai.chat.completions.create(chat)
  expect(model.seen[0].tools).not.toContain('search_documents')
  expect(JSON.stringify(model.seen)).not.toContain('BLUEFIN')
})

test('/v1/search and a turn take only the collections that the key may read', async () => {
  const keys = { tests: { key: KEY, collections: ['h*'] }, guest: { key: 'guest' } }
  const { send, url, engine, model } = await withDocuments({ config: { keys } })
  const asked = { query: 'boat', ...doornote }
  expect((await send('/v1/search', asked)).json.results).toMatchObject([
    { url: DOCUMENT, title: 'docs/boats.md > Boats > Launch' },
  ])
  const guest = clientsOf(url, 'guest')
  const refused = await Promise.all([
    guest.send('/v1/search', asked),
    guest.send('/v1/chat/completions', { ...chat, doornote }),
    guest.send('/v1/chat/completions', chat, { 'x-doornote-collections': 'hr' }),
    guest.send('/v1/search', { ...asked, collections: ['hidden'] }),
    send('/v1/chat/completions', { ...chat, doornote: { collections: ['hidden'] } }),
  ])
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403, 404])
  expect([engine.queries, model.seen]).toEqual([[], []])
})

test('a web query that repeats private text is refused, unless the user wrote it', async () => {
  const model = () => inOrder(readsBoats, searches('bluefin 7731 position', 'tide times'), answers('Done.'))
  const kept = await withDocuments({ model: model() })
  await kept.openai.chat.completions.create({ ...chat, doornote })
  expect(kept.engine.queries).toEqual(['tide times'])
  expect(kept.model.seen[2].results[1]).toContain('private source')

  const typed = await withDocuments({ model: model() })
  await typed.openai.chat.completions.create({
    ...chat,
    doornote,
    messages: [{ role: 'user', content: 'Where is BLUEFIN-7731?' }],
  })
  expect(typed.engine.queries).toContain('bluefin 7731 position')
})

test("a provider's search is refused beside a collection", async () => {
  const { send, model } = await withDocuments({ settings: { web_search: 'provider' } })
  const { status, text } = await send('/v1/chat/completions', { ...chat, doornote })
  expect([status, text, model.seen]).toEqual([400, expect.stringContaining('Private collections'), []])
})

test("rows from deep in a table reach the model under the table's header", async () => {
  const { doornote: library, model } = await startLibrary({
    model: inOrder(calls('search_documents', { query: 'Town150' }), answers('Done.')),
    env: { DOORNOTE_DATA_DIR: await indexed() },
  })
  const { sources } = await library.ask('Hotel allowance in Town150?', { ...doornote, web: false })
  const header = '| City | Meals | Hotel |'
  expect(sources[0].passages[0]).toEqual({
    text: expect.stringContaining('Town150'),
    context: expect.stringContaining(header),
  })
  expect(model.seen[0].tools).toEqual(['search_documents'])
  expect(model.seen[1].results[0]).toContain(header)
  expect((await library.tools(doornote).call('search_documents', { query: 'Town150' })).text).toContain(header)
})

test('the CLI asks and searches a collection', async () => {
  const { config } = await standIns({ model: readsBoth() })
  const options = { env: { DOORNOTE_DATA_DIR: await indexed(), DOORNOTE_CONFIG: configFile(config) } }
  const { stdout } = await runCli(['ask', QUESTION, '--collection', 'hr'], options)
  expect(stdout).toContain(
    `${ANSWER}\n\nSources\n[1] docs/boats.md > Boats > Launch\n    ${DOCUMENT}\n[2] Harbour tides`,
  )
  expect((await runCli(['search', 'boat', '--collection', 'hr'], options)).stdout).toContain('BLUEFIN-7731')
})
