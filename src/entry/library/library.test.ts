import { readdirSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import { startNode } from '../../../test/kit/cli.ts'
import { configFile, openLibrary, standIns, startLibrary } from '../../../test/kit/library.ts'
import { pdfOf } from '../../../test/kit/pdf.ts'
import { scratch } from '../../../test/kit/scratch.ts'
import { answers, calls, deferred, inOrder, refuses, researches, searches } from '../../../test/kit/scripts.ts'
import { article, site, TIDES } from '../../../test/kit/web.ts'
import { MAX_UNREAD_EVENTS, startAnswer } from '../../gateway/pending-answer.ts'
import {
  createDoornote,
  DoornoteError,
  findSupport,
  htmlToMarkdown,
  maskPersonalData,
  selectPassages,
} from '../../index.ts'

const LINK = '([tides.test](https://tides.test/harbour))'
const OWN = [{ title: 'Own', url: 'https://own.test/a', snippet: 'Mine.' }]

async function eventsOf(asking) {
  const events = []
  for await (const event of asking.stream()) events.push(event)
  return events
}

describe('search and fetch', () => {
  test('a search follows its options', async () => {
    const { doornote, engine } = await startLibrary()
    expect((await doornote.search('tides', { topN: 1, recency: 'week' })).results).toEqual([
      { title: 'Harbour tides', url: TIDES[0].url, snippet: TIDES[0].content },
    ])
    expect(engine.requests[0].query.time_range).toBeDefined()
    const { results } = await doornote.search('tides', { domains: { blocked: ['tides.test'] } })
    expect(results.map(({ url }) => url)).toEqual([TIDES[1].url])
  })

  test('a page is read, cut and read on', async () => {
    const pages = await site({ '/a': article('Tides', 'High tide at the harbour is at 06:42 today.') })
    const { doornote } = await startLibrary({ site: pages })
    const url = `${pages.url}/a`
    const whole = await doornote.fetch(url)
    expect(whole).toMatchObject({ url, title: 'Tides', truncated: false, content: expect.stringContaining('06:42') })
    const first = await doornote.fetch(url, { maxContentLength: 10 })
    const rest = await doornote.fetch(url, { startIndex: first.nextIndex })
    expect([first.truncated, first.content + rest.content]).toEqual([true, whole.content])
  })

  test('own engines keep their place in the order, and get the masked query', async () => {
    const { config, engine } = await standIns()
    const down = vi.fn(() => Promise.reject(new Error('down')))
    const last = { name: 'last', search: async () => OWN }
    const { doornote } = await openLibrary({ engines: [down, ...config.engines, last] })
    expect((await doornote.search('call 010-1234-5678')).engine).toBe('searxng')
    expect([down.mock.calls[0][0], engine.queries[0]]).not.toContainEqual(expect.stringContaining('5678'))
    expect((await doornote.search('x', { engine: 'last' })).results).toEqual(OWN)
  })

  test('an own engine goes before those of a file', async () => {
    const { config } = await standIns()
    const { doornote } = await openLibrary({ config: configFile(config), engines: [async () => OWN] })
    expect((await doornote.search('x')).results).toEqual(OWN)
  })

  test('a signal stops a search with its own reason', async () => {
    const { doornote } = await openLibrary({ engines: [() => new Promise(() => {})] })
    await expect(doornote.search('x', { signal: AbortSignal.timeout(10) })).rejects.toMatchObject({
      name: 'TimeoutError',
    })
  })
})

describe('ask', () => {
  test('it searches first, and cites by indexes that slice the text', async () => {
    const { doornote, model } = await startLibrary({ model: researches(1, '🌊 High tide is at 06:42 [1].') })
    const { text, citations, sources, usage } = await doornote.ask('When is high tide?')
    expect(text).toBe(`🌊 High tide is at 06:42 ${LINK}.`)
    expect(citations).toMatchObject([{ source: 1, url: TIDES[0].url, quote: TIDES[0].content }])
    expect(text.slice(citations[0].start, citations[0].end)).toBe(LINK)
    expect([sources.length, usage.searches, usage.inputTokens]).toEqual([2, 1, 200])
    expect(model.seen[0]).toMatchObject({ choice: 'web_search', tools: ['web_search', 'fetch_url'] })
  })

  test('its events add up to the answer, and it may read a page', async () => {
    const pages = await site({ '/a': article('Tides', 'Low tide at the harbour is at 12:58 today.') })
    const model = inOrder(
      calls('web_search', { query: 'tides' }, { text: 'Looking.' }),
      calls('fetch_url', { url: '1' }),
      answers('Low tide is at 12:58 [1].'),
    )
    const { doornote } = await startLibrary({
      model,
      site: pages,
      results: [{ url: `${pages.url}/a`, title: 'Tides' }],
    })
    const asking = doornote.ask('When is low tide?')
    const events = await eventsOf(asking)
    const answer = await asking
    expect(events.flatMap((event) => (event.type === 'text' ? event.text : [])).join('')).toBe(answer.text)
    expect(answer.text).toMatch(/^Looking\.\n\nLow tide/)
    expect(events.filter(({ type }) => type === 'tool_call').map(({ tool }) => tool)).toEqual([
      'web_search',
      'fetch_url',
    ])
    expect(events.at(-1)).toEqual({ type: 'done', answer })
    await expect(eventsOf(asking)).rejects.toThrow('only once')
  })

  test('leaving the loop stops the model', async () => {
    const held = answers(['One. ', 'Two. ', 'Three. ', 'Four.'], { pause: (at) => at === 3 && deferred().opened })
    const { doornote, model } = await startLibrary({ model: inOrder(searches('tides'), held) })
    const asking = doornote.ask('Why?')
    for await (const event of asking.stream()) if (event.type === 'text') break
    await vi.waitFor(() => expect(model.abandoned).toBe(1), 10_000)
    await expect(asking).rejects.toMatchObject({ name: 'AbortError' })
  })

  test('a slow reader applies backpressure, and an absent reader does not', async () => {
    let written = 0
    const work = async ({ emit, drained }) => {
      for (written = 0; written < 1000; written++) {
        emit({ type: 'text', text: 'x' })
        await drained()
      }
    }
    let read = 0
    for await (const _ of startAnswer(undefined, work).stream()) {
      await new Promise(setImmediate)
      expect(written - read++).toBeLessThanOrEqual(MAX_UNREAD_EVENTS + 1)
    }
    expect(read).toBe(1001)
    await startAnswer(undefined, work)
    expect(written).toBe(1000)
  })

  test("a model's refusal rejects both the promise and the stream", async () => {
    const { doornote } = await startLibrary({ model: refuses(401, { error: { message: 'Bad key' } }) })
    await expect(eventsOf(doornote.ask('Why?'))).rejects.toThrow('Bad key')
    await expect(doornote.ask('Why?')).rejects.toBeInstanceOf(DoornoteError)
  })

  test('a failed search is named in the answer', async () => {
    const { doornote } = await startLibrary({ results: (_, response) => void response.writeHead(500).end() })
    expect((await doornote.ask('Why?')).failures).toMatchObject([{ tool: 'web_search', code: 'search_failed' }])
  })

  test('DOORNOTE_MODEL answers where none is listed, and with neither the error says so', async () => {
    const { model, config } = await standIns()
    const settings = { ...config, models: undefined }
    const env = { DOORNOTE_MODEL: 'openai/small', OPENAI_BASE_URL: `${model.url}/v1` }
    await (await openLibrary({ config: configFile(settings), env })).doornote.ask('Why?')
    const { doornote } = await openLibrary({ ...settings, env: { ...env, DOORNOTE_MODEL: undefined } })
    await doornote.ask('Why?', { model: 'openai/other' })
    expect(model.seen.map(({ body }) => body.model)).toEqual(['small', 'small', 'other', 'other'])
    await expect(doornote.ask('Why?')).rejects.toMatchObject({ code: 'model_not_found' })
  })
})

test.each([
  [(doornote) => doornote.search(), 'query'],
  [(doornote) => doornote.search('x', { topN: 0 }), 'options.topN'],
  [(doornote) => doornote.search('x', { top_n: 3 }), 'top_n'],
  [(doornote) => doornote.search('x', { domains: { allowed: ['https://a.test'] } }), 'scheme'],
  [(doornote) => doornote.fetch(7), 'url'],
  [(doornote) => doornote.fetch('x', { maxContentLength: '9' }), 'maxContentLength'],
  [(doornote) => doornote.ask(' '), 'question'],
  [(doornote) => doornote.ask('x', { signal: {} }), 'signal'],
  [(doornote) => doornote.ask('x', { web: false }), 'collection'],
  [(doornote) => doornote.close().then(() => doornote.search('x')), 'closed'],
  [() => createDoornote('a.yaml'), 'takes an object'],
  [() => openLibrary({ config: {} }), 'path of a file'],
  [() => openLibrary({ config: 'a.yaml', max_rounds: 2 }), 'max_rounds cannot stand beside'],
  [() => openLibrary({ engines: [() => [], { type: 'nope' }] }), 'engines[1]'],
  [async () => selectPassages('x', ['text']), 'sources[0].text'],
  [async () => findSupport('x'), 'sources'],
  [async () => maskPersonalData(), 'text'],
])('%s is refused by name', async (use, cause) => {
  const { doornote } = await startLibrary()
  await expect(use(doornote)).rejects.toMatchObject({ name: 'DoornoteError', message: expect.stringContaining(cause) })
})

test('the pure functions work with no set-up', () => {
  const text = 'Seoul has 9.4 million residents.'
  expect(htmlToMarkdown(article('Seoul', text)).markdown).toContain(text)
  expect(selectPassages('residents', [{ text }])).toMatchObject([{ source: 0, text }])
  expect(findSupport(text, [{ title: 'Seoul', text }])).toMatchObject([{ source: 0, text }])
  expect(maskPersonalData('010-1234-5678').text).toBe('[phone]')
})

test('a program that forgets close() exits, writes nothing, and keeps its own fetch', async () => {
  const pages = await site({
    '/a.pdf': (response) => response.writeHead(200, { 'content-type': 'application/pdf' }).end(pdfOf(['Low tide'])),
  })
  const { config } = await standIns({ site: pages })
  const server = `
    import { McpServer } from '@modelcontextprotocol/server'
    import { serveStdio } from '@modelcontextprotocol/server/stdio'
    import * as z from 'zod'
    const server = new McpServer({ name: 'own', version: '1' })
    const content = [{ type: 'text', text: '${JSON.stringify(OWN)}' }]
    server.registerTool('web_search', { inputSchema: z.object({ query: z.string() }) }, () => ({ content }))
    serveStdio(() => server)`
  const args = ['--input-type=module', '-e', server]
  const engines = [...config.engines, { type: 'mcp', command: process.execPath, args, tool: 'web_search' }]
  const program = `
    const doornote = await (await import('doornote')).createDoornote(${JSON.stringify({ ...config, engines })})
    console.log((await doornote.fetch('${pages.url}/a.pdf')).content, (await doornote.ask('When?')).text)
    console.log((await doornote.search('tides', { engine: 'mcp' })).engine)
    const undici = await import('undici')
    console.log('replaced:', undici.getGlobalDispatcher() instanceof undici.Agent)`
  const home = scratch()
  const env = { DOORNOTE_DATA_DIR: `${home}/data`, HOME: home, TMPDIR: home }
  const { code, stdout, stderr } = await startNode(['--input-type=module', '-e', program], { env }).ended
  expect([code, stderr, readdirSync(home)]).toEqual([0, '', []])
  expect(stdout).toMatch(/^Low tide.*06:42.*\nmcp\nreplaced: false\n$/s)
})
