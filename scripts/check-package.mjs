// Installs the package outside the checkout, as users do, and uses it against loopback stand-ins.
// `node scripts/check-package.mjs [pack] [git]` tries the named ways in; both by default. `git` installs HEAD.
import assert from 'node:assert/strict'
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import semver from 'semver'
import { tsImport } from 'tsx/esm/api'

const { pdfOf } = await tsImport('../test/kit/pdf.ts', import.meta.url)

const root = join(import.meta.dirname, '..')
const work = mkdtempSync(join(tmpdir(), 'doornote-package-'))
const DEADLINE_MS = 15 * 60_000
const CREDITS = ['LICENSE', 'NOTICE', 'dist/web/licenses.md']
const FACTS = ['High tide at the harbour is at 06:42 today.', 'Low tide at the pier comes at 12:58 on Friday.']

const PROGRAM = `
import { type Answer, createDoornote, DoornoteError, htmlToMarkdown, type SearchResult } from 'doornote'

const own = async (query: string): Promise<SearchResult[]> => [{ title: query, url: 'https://a.test/', snippet: '' }]
// @ts-expect-error Were the types lost, this mistake would pass.
const mistake: number = htmlToMarkdown('<p>Hi</p>').markdown
const doornote = await createDoornote({ config: 'config.json' })
const answer: Answer = await doornote.ask('When are the tides?')
console.log(JSON.stringify({ ...answer, unused: [own.name, mistake, DoornoteError.name] }))
await doornote.close()
`

/** An engine, its two pages, and a model that repeats the facts only if it has read them. */
async function standIn(request, response) {
  const send = (type, body) => response.writeHead(200, { 'content-type': type }).end(body)
  const { pathname } = new URL(request.url, origin)
  const results = ['page', 'table.pdf'].map((path) => ({ url: `${origin}/${path}`, title: 'Tides', content: 'Tides' }))
  if (pathname === '/search') return send('application/json', JSON.stringify({ results }))
  if (pathname === '/page') return send('text/html', `<title>Tides</title><article><p>${FACTS[0]}</p></article>`)
  if (pathname === '/table.pdf') return send('application/pdf', pdfOf([FACTS[1]]))
  if (pathname !== '/v1/chat/completions') return response.writeHead(404).end()

  const read = (await json(request)).messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
  // A search waits only two seconds for its pages, which a busy machine's first worker can miss.
  const next = [['web_search', { query: 'tides' }], ...results.map(({ url }) => ['fetch_url', { url }])][read.length]
  const call = next && {
    index: 0,
    id: `call_${read.length}`,
    function: { name: next[0], arguments: JSON.stringify(next[1]) },
  }
  const known = FACTS.filter((fact) => read.join().includes(fact))
  const delta = call ? { tool_calls: [call] } : { content: known.map((fact, at) => `${fact} [${at + 1}]`).join(' ') }
  const chunk = { choices: [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }] }
  send('text/event-stream', `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`)
}

const server = createServer(standIn)
await once(server.listen(0, '127.0.0.1'), 'listening')
const origin = `http://127.0.0.1:${server.address().port}`
const config = {
  models: { m: { model: 'openai/m', base_url: `${origin}/v1`, api_key: 'none' } },
  engines: [{ type: 'searxng', base_url: origin }],
  fetch: { allow_hosts: [new URL(origin).host] },
  data_dir: 'data',
}

async function run(cwd, command, args, env = { PATH: process.env.PATH }) {
  return (await promisify(execFile)(command, args, { cwd, env, timeout: DEADLINE_MS })).stdout
}

// A dependency that tried to compile would fail on these.
const npm = (cwd, ...args) => run(cwd, 'npm', args, { ...process.env, CC: 'false', CXX: 'false', MAKE: 'false' })

/** Packing builds, so it is done in a copy, which leaves the checkout's dist/ alone. */
async function copyOfCheckout() {
  const copy = join(work, 'checkout')
  const listed = await run(root, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], process.env)
  for (const file of listed.split('\0').filter((file) => file && existsSync(join(root, file)))) {
    cpSync(join(root, file), join(copy, file))
  }
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'), 'junction')
  return copy
}

const SOURCES = {
  async pack() {
    await npm(await copyOfCheckout(), 'pack', '--pack-destination', work)
    return join(
      work,
      readdirSync(work).find((name) => name.endsWith('.tgz')),
    )
  },
  git: () => `git+${pathToFileURL(root)}`,
}

async function checkPanel(folder, cli) {
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: DEADLINE_MS,
  }
  const gateway = spawn(cli, ['serve', '--port', '0', '--config', 'config.json'], options)
  try {
    const [line] = await Promise.race([once(gateway.stdout, 'data'), once(gateway, 'exit')])
    const url = /http:\S+/.exec(line)?.[0] ?? assert.fail('The gateway did not start.')
    const page = await (await fetch(url)).text()
    const script = /<script[^>]* src="([^"]+)"/.exec(page)?.[1] ?? assert.fail(`There is no panel at /: ${page}`)
    assert.match((await fetch(new URL(script, url))).headers.get('content-type'), /javascript/)
  } finally {
    gateway.kill('SIGKILL')
  }
}

/** Like `--engine-strict`, but for the oldest Node that we support. npm chooses for the Node that runs it: use Node 20. */
function checkEngines(folder) {
  const read = (path) => JSON.parse(readFileSync(path, 'utf8'))
  const oldest = semver.minVersion(read(join(root, 'package.json')).engines.node)
  const tooNew = Object.entries(read(join(folder, 'package-lock.json')).packages)
    .filter(([, { engines }]) => engines?.node && !semver.satisfies(oldest, engines.node))
    .map(([path, { version, engines }]) => `${path}@${version} needs Node ${engines.node}`)
  assert.deepEqual(tooNew, [], `Bound these in package.json to versions that run on Node ${oldest}: ${tooNew}`)
}

async function check(way) {
  const folder = join(work, way)
  const cli = join(folder, 'node_modules/.bin/doornote')
  mkdirSync(folder)
  const files = { 'package.json': '{"type":"module"}', 'config.json': JSON.stringify(config), 'program.ts': PROGRAM }
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
  await npm(folder, 'install', '--no-audit', '--no-fund', await SOURCES[way](), '@types/node@20')
  checkEngines(folder)
  for (const file of CREDITS) assert(existsSync(join(folder, 'node_modules/doornote', file)), `${file} is missing`)

  const tsc = [join(root, 'node_modules/typescript/bin/tsc'), '--strict', '--module', 'nodenext', '--types', 'node']
  await run(folder, process.execPath, [...tsc, 'program.ts'])
  const answers = [
    await run(folder, process.execPath, ['program.js']),
    await run(folder, cli, ['ask', 'When are the tides?', '--json', '--config', 'config.json']),
  ]
  for (const answer of answers)
    assert.deepEqual(
      JSON.parse(answer).citations.map(({ quote }) => quote),
      FACTS,
    )

  // Without the SDKs, which are optional.
  await run(folder, process.execPath, [
    '--input-type=module',
    '-e',
    "import 'doornote/openai'; import 'doornote/anthropic'",
  ])
  writeFileSync(join(folder, 'table.pdf'), pdfOf([FACTS[1]]))
  await run(folder, cli, ['index', 'table.pdf', '--config', 'config.json'])
  assert.match(
    await run(folder, cli, ['search', 'pier', '--collection', 'default', '--config', 'config.json']),
    /12:58/,
  )
  await checkPanel(folder, cli)

  writeFileSync(join(folder, 'claude'), '#!/bin/sh\necho "$ANTHROPIC_MODEL"', { mode: 0o755 })
  const launch = ['run', '--port', new URL(origin).port, 'claude', '--config', 'config.json']
  assert.equal(await run(folder, cli, launch, { PATH: `${folder}:${process.env.PATH}` }), 'm\n')
  console.log(`Installed by ${way}: the types, library, CLI, workers, index, panel and run work.`)
}

try {
  const named = process.argv.slice(2)
  for (const way of named.length > 0 ? named : Object.keys(SOURCES)) await check(way)
} finally {
  server.close()
  rmSync(work, { recursive: true, force: true })
}
