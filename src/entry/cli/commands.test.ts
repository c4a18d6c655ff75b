import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { chatModel } from '../../../test/kit/chat-model.ts'
import { CLI, runCli, serveCli, startCli, startNode } from '../../../test/kit/cli.ts'
import { configFile, standIns } from '../../../test/kit/library.ts'
import { scratch } from '../../../test/kit/scratch.ts'
import { answers, deferred, inOrder, refuses, researches, searches } from '../../../test/kit/scripts.ts'
import { article, searchEngine, site, TIDES } from '../../../test/kit/web.ts'

vi.setConfig({ testTimeout: 120_000 })

const CONTROL = /[^\P{Cc}\n\t]|\u202e/u
const AS_TERMINAL = ['--import', 'data:text/javascript,process.stdout.isTTY=process.stderr.isTTY=true']
const broken = (_, response) => void response.writeHead(500).end()
const text = (content) => (response) =>
  response.writeHead(200, { 'content-type': 'text/plain; charset=utf-8' }).end(content)

async function withCli(options = {}, changes = {}) {
  const parts = await standIns(options)
  const file = configFile({ ...parts.config, ...changes })
  const start = (args, env = {}) => startCli([...args, '--config', file], { env })
  const onTerminal = (args, env = {}) => startNode([...AS_TERMINAL, CLI, ...args, '-c', file], { env }).ended
  return { ...parts, file, start, onTerminal, run: (...args) => start(args).ended }
}

describe('ask', () => {
  test('it prints the answer and the sources that it cites', async () => {
    const { run, onTerminal } = await withCli()
    expect(await run('ask', 'When', 'is high tide?')).toEqual({
      code: 0,
      stdout: `High tide is at 06:42 [1].\n\nSources\n[1] Harbour tides\n    ${TIDES[0].url}\n`,
      stderr: '',
    })
    expect(JSON.parse((await run('ask', 'When?', '--json')).stdout)).toMatchObject({
      citations: [{ url: TIDES[0].url }],
    })
    expect((await onTerminal(['ask', 'When?'])).stderr).toContain('Searching the web: tide times')
  })

  test('it marks a conflict and shows what the source says', async () => {
    const answer = 'High tide at the harbour is at 09:15 today [1]. Whales sing at night [2].'
    const { run } = await withCli({ model: researches(1, answer) })
    expect((await run('ask', 'When?')).stdout).toContain(
      `today [1: conflict]. Whales sing at night [2: no match].\n\nConflicts (a number, date or negation differs from the answer)\n[1] says: "${TIDES[0].content}"\n`,
    )
    expect(JSON.parse((await run('ask', 'When?', '--json')).stdout).citations).toMatchObject([
      { match: 'conflict', quote: TIDES[0].content },
      { match: 'none', quote: '' },
    ])
  })

  test('with no model it prints passages, says how to add one, and sends no long question whole', async () => {
    const { run, engine } = await withCli({}, { models: {} })
    const { code, stdout, stderr } = await run('ask', 'My sister and I sail tomorrow. When is high tide? Thank you.')
    expect([code, engine.queries]).toEqual([0, ['When is high tide?']])
    expect(stdout).toContain(`[1] Harbour tides\n    ${TIDES[0].url}\n    ${TIDES[0].content}\n`)
    expect(stderr).toMatch(/^There is no model.*DOORNOTE_MODEL.*\n$/)
  })

  test.each([[{}], [{ models: {} }]])('with every search failed, it fails (%j)', async (changes) => {
    const { code, stderr } = await (await withCli({ results: broken }, changes)).run('ask', 'When?')
    expect([code, stderr]).toEqual([1, expect.stringContaining('searxng')])
  })

  test('it streams, and Ctrl-C stops it and the model', async () => {
    const held = answers(['One. ', 'Two. ', 'Three. ', 'Four.'], { pause: (at) => at === 3 && deferred().opened })
    const { start, model } = await withCli({ model: inOrder(searches('tides'), held) })
    const { child, waitFor, ended } = start(['ask', 'When?'])
    await waitFor(/One/)
    child.kill('SIGINT')
    expect([(await ended).stderr, child.signalCode]).toEqual(['', 'SIGINT'])
    await vi.waitFor(() => expect(model.abandoned).toBe(1), 10_000)
  })
})

test('--model works beside a config file, for ask and for serve', async () => {
  const { start, run, file } = await withCli()
  const other = await chatModel(researches())
  const env = { OPENAI_BASE_URL: `${other.url}/v1` }
  expect((await start(['ask', 'When?', '--model', 'openai/small'], env).ended).code).toBe(0)
  expect(other.seen[0].body.model).toBe('small')
  expect(await run('ask', 'When?', '--model', 'qwen')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('one of m'),
  })
  const { url } = await serveCli(['--config', file, '--model', 'openai/small'], { env })
  expect((await (await fetch(`${url}/v1/models`)).json()).data.map(({ id }) => id)).toEqual(['openai/small', 'm'])
})

test('search is plain in a pipe, styled on a terminal, and JSON on request', async () => {
  const { run, onTerminal } = await withCli()
  const plain = `[1] Harbour tides\n    ${TIDES[0].url}\n    ${TIDES[0].content}\n`
  expect(await run('search', 'tide', 'times', '--top-n', '1')).toEqual({ code: 0, stdout: plain, stderr: '' })
  expect((await onTerminal(['search', 'x'])).stdout).toContain('\x1b[1mHarbour tides')
  expect((await onTerminal(['search', 'x', '-n', '1'], { NO_COLOR: '1' })).stdout).toBe(plain)
  const { stdout } = await run('search', 'x', '--json', '--domain', 'weather.test')
  expect(JSON.parse(stdout).results).toEqual([{ title: TIDES[1].title, url: TIDES[1].url, snippet: TIDES[1].content }])
})

test('fetch prints the page alone, says how to read on, and tolerates a closed pipe', async () => {
  const pages = await site({ '/a': article('Tides', 'High tide is at 06:42.'), '/big': text('word\n'.repeat(400_000)) })
  const { run, start } = await withCli({ site: pages })
  const page = JSON.parse((await run('fetch', `${pages.url}/a`, '--json')).stdout)
  expect(page).toMatchObject({ title: 'Tides', truncated: false })
  expect((await run('fetch', `${pages.url}/a`)).stdout).toBe(`${page.content.trimEnd()}\n`)
  expect((await run('fetch', `${pages.url}/a`, '--max-content-length', '9')).stderr).toContain('--start-index 9')
  expect(await run('fetch', `${pages.url}/gone`)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('404'),
  })

  const { child, ended } = start(['fetch', `${pages.url}/big`, '--max-content-length', '2000000'])
  child.stdout.destroy()
  expect(await ended).toMatchObject({ code: 0, stderr: '' })
})

test('no text from the web or a model carries a control sequence out', async () => {
  const nasty =
    'Tide tables for the week \x1b]0;title\x07 \u009b2J \u202e over\rwritten, and then the rest of the page.'
  const pages = await site({ '/a': text(nasty) })
  const results = [{ url: TIDES[0].url, title: nasty, content: nasty }]
  const { run } = await withCli({ site: pages, results, model: researches(1, `${nasty} [1]`) })
  for (const args of [
    ['fetch', `${pages.url}/a`],
    ['search', 'x'],
    ['ask', 'x'],
    ['ask', 'x', '--json'],
  ]) {
    const { stdout, stderr } = await run(...args)
    expect(stdout).toContain('written')
    expect(stdout + stderr).not.toMatch(CONTROL)
  }
})

test('a config warning is one line on stderr', async () => {
  const { run } = await withCli({}, { models: { m: { model: 'openai/x' } } })
  const { stdout, stderr } = await run('search', 'x', '--json')
  expect([JSON.parse(stdout).results.length, stderr]).toEqual([
    2,
    expect.stringMatching(/^Warning: .*OPENAI_API_KEY.*\n$/),
  ])
})

test.each([
  [[], 2, 'Usage'],
  [['serch'], 2, 'Did you mean search'],
  [['search'], 2, 'query'],
  [['search', ' '], 2, 'query'],
  [['search', 'x', '--top-n', '0'], 2, 'from 1 to 100'],
  [['search', 'x', '--country', 'korea'], 2, '--country: must be a two-letter'],
  [['ask', 'x', '--exclude-domain', 'https://a.test'], 2, '--exclude-domain: "https://a.test"'],
  [['search', 'x'], 1, 'No search engine'],
  [['search', 'x', '--config', 'nowhere.yaml'], 1, 'nowhere.yaml'],
  [['mcp', '--collection', 'nope'], 1, 'no collection'],
])('%j ends with %i and the cause', async (args, code, cause) => {
  expect(await runCli(args)).toEqual({ code, stdout: '', stderr: expect.stringContaining(cause) })
})

test('help has examples', async () => {
  expect(await runCli(['index', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('doornote index --remove handbook docs/old'),
  })
})

test.each(['http://127.0.0.1', '127.0.0.1', 'localhost', ' me:pw@127.0.0.1'])(
  'HTTPS_PROXY=%s:PORT is asked for a tunnel',
  async (host) => {
    const tunnels = []
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url)
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    })
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => proxy.close())
    const env = { SEARXNG_URL: 'https://engine.test', HTTPS_PROXY: `${host}:${proxy.address().port}` }
    await runCli(['search', 'x'], { env })
    expect(tunnels).toEqual(['engine.test:443'])
  },
)

test.each(['me:secret@127.0.0.1:port', 'ftp://127.0.0.1:1'])(
  'HTTPS_PROXY=%s is named, and not shown',
  async (value) => {
    const env = { HTTPS_PROXY: value }
    const cause = "HTTPS_PROXY is not a proxy's address. Write it as http://HOST:PORT or socks5h://HOST:PORT.\n"
    for (const args of [['search', 'x'], ['serve', '--port', '0'], ['doctor']])
      expect(await runCli(args, { env })).toMatchObject({ code: 1, stderr: cause })
  },
)

test("a provider's refusal says who refused, and what to check", async () => {
  const { settings } = await chatModel(refuses(401, { error: { message: 'Incorrect API key provided' } }))
  const { stderr } = await (await withCli({}, { models: { m: settings } })).run('ask', 'When?')
  expect(stderr).toMatch(/^The model's server answered 401: Incorrect API key provided\nCheck .*api_key/)
})

test('a config in the current folder is not read unasked, and a warning says so', async () => {
  const engine = await searchEngine()
  const cwd = scratch({ 'doornote.yaml': 'not: [valid' })
  const { code, stderr } = await runCli(['search', 'tides'], { cwd, env: { SEARXNG_URL: engine.url } })
  expect([code, stderr]).toEqual([0, expect.stringContaining('add --config doornote.yaml')])
})

describe('doctor', () => {
  test('a valid set-up passes, and nothing is written', async () => {
    const folder = scratch()
    const { code, stdout } = await (await withCli()).start(['doctor'], { DOORNOTE_DATA_DIR: `${folder}/data` }).ended
    expect(stdout).toMatch(
      /^ok +config.*\nok +engine searxng.*\nok +model m: It calls tools.\nok +store.*\nok +browser: It is off.*browser: true.*\n\nDoornote is ready/,
    )
    expect([code, readdirSync(folder)]).toEqual([0, []])
  })

  test('each fault gets a verdict and a fix, even when a fallback would hide it', async () => {
    const [good, bad] = [await searchEngine(), await searchEngine(broken)]
    const [mute, locked] = [
      await chatModel(answers('Hi.')),
      await chatModel(refuses(401, { error: { message: 'Bad key' } })),
    ]
    const { run } = await withCli(
      {},
      {
        engines: [bad, good].map(({ url }) => ({ type: 'searxng', base_url: url })),
        models: {
          mute: mute.settings,
          locked: { ...locked.settings, fallbacks: ['mute'] },
          keyless: { model: 'openai/x' },
        },
        store: `${scratch({ 'bad.db': 'This is no database. '.repeat(50) })}/bad.db`,
      },
    )
    const { code, stdout } = await run('doctor', '--json')
    const { checks } = JSON.parse(stdout)
    expect(checks.map(({ verdict, subject }) => `${verdict} ${subject}`)).toEqual([
      'ok config',
      'warn config',
      'fail engine searxng',
      'ok engine searxng',
      'warn model mute',
      'fail model locked',
      'fail model keyless',
      'fail store',
      'ok browser',
    ])
    expect([code, checks.filter(({ verdict, fix }) => verdict !== 'ok' && !fix)]).toEqual([1, []])
  })

  test('a missing folder fails, and so does a model that lists a collection which does not exist', async () => {
    const { settings } = await chatModel(answers('Hi.'))
    const folder = scratch()
    const collections = { hr: { paths: [folder] }, it: { paths: [`${folder}/handbok`] } }
    const { run } = await withCli({}, { models: { m: { ...settings, collections: ['hr', 'hrr'] } }, collections })
    const { checks } = JSON.parse((await run('doctor', '--json')).stdout)
    expect(checks.filter(({ verdict }) => verdict === 'fail')).toMatchObject([
      { subject: 'collection it', message: expect.stringContaining('handbok') },
      { subject: 'model m', message: expect.stringContaining('"hrr"') },
    ])
  })

  test('a faulty config is a verdict too', async () => {
    const { code, stdout } = await (await withCli({}, { max_round: 3 })).run('doctor')
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^fail +config: .*max_round.*\n +Fix: /)])
  })
})
