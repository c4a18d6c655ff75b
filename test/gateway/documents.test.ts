import { describe, expect, test } from 'vitest'
import { runCli } from '../kit/cli.ts'
import { startDocuments } from '../kit/documents.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { configFile, standIns, startLibrary } from '../kit/library.ts'
import { answers, calls, inOrder, searches } from '../kit/scripts.ts'
import { article, site, TIDES } from '../kit/web.ts'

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

describe('an answer from private sources that comes back as plain text', () => {
  const TOLD = '배는 BLUEFIN-7731입니다 [1]. High tide at the harbour is at 06:42 【2】.'
  const PUBLIC_QUERY = 'high tide at the harbour'
  const next = () => [searches('bluefin 7731 position', PUBLIC_QUERY), answers('Done.')]
  const followUp = (content) => [...messages, { role: 'assistant', content }, { role: 'user', content: 'Where is it?' }]
  const SAY = {
    chat: async ({ openai }, messages, more) =>
      (await openai.chat.completions.create({ ...chat, messages, ...more })).choices[0].message.content,
    responses: async ({ openai }, input, more) =>
      (await openai.responses.create({ model: 'm:online', input, ...more })).output_text,
    async messages({ anthropic }, messages, more) {
      const { content } = await anthropic.messages.create({ model: 'm:online', max_tokens: 500, messages, ...more })
      return content.map(({ text }) => text).join('')
    },
  }

  test.each(Object.keys(SAY))('in %s, still keeps its words from the web, after a restart too', async (format) => {
    const gateway = await withDocuments({ model: inOrder(readsBoats, searches('tides'), answers(TOLD), ...next()) })
    const answer = await SAY[format](gateway, messages, { doornote })
    await SAY[format](await gateway.restart(), followUp(answer))
    expect(gateway.engine.queries).toEqual(['tides', PUBLIC_QUERY])
  })

  test("from an intranet page, is kept from the engine and from the provider's search", async () => {
    const wiki = await site({ '/boats': article('Boats', 'The company boat BLUEFIN-7731 leaves at high tide.') })
    const reads = calls('fetch_url', { url: `${wiki.url}/boats` })
    const gateway = await startGateway({
      model: inOrder(reads, answers('It is BLUEFIN-7731 [1].'), ...next()),
      settings: { model: 'litellm/m' },
      config: { fetch: { allow_hosts: [wiki.host] } },
    })
    const answer = await SAY.chat(gateway, [{ role: 'user', content: `Read ${wiki.url}/boats` }])
    await SAY.chat(gateway, followUp(answer))
    expect(gateway.engine.queries).toEqual([PUBLIC_QUERY])

    const atProvider = { doornote: { placement: 'provider' } }
    await expect(SAY.chat(gateway, followUp(answer), atProvider)).rejects.toThrow('holds private text')
    expect(await SAY.chat(gateway, followUp('It is a public boat.'), atProvider)).toBe('Done.')
  })

  test('is known by its link to a document, however it was edited', async () => {
    const gateway = await startGateway({ model: inOrder(...next()) })
    await SAY.chat(gateway, followUp(`BLUEFIN-7731 ([boats](${DOCUMENT}))`))
    expect(gateway.engine.queries).toEqual([PUBLIC_QUERY])
  })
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
