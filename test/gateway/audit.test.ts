import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli } from '../kit/cli.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { messagesModel, searchesHosted } from '../kit/messages-model.ts'
import { scratch } from '../kit/scratch.ts'
import { serve } from '../kit/serve.ts'

const linesOf = (file) => readFileSync(file, 'utf8').split('\n').filter(Boolean).map(JSON.parse)

async function audited({ config, ...options } = {}) {
  const file = join(scratch(), 'audit.jsonl')
  return {
    ...(await startGateway({ ...options, config: { audit: { file }, ...config } })),
    file,
    lines: () => linesOf(file),
  }
}

test('a search is recorded as it left, in a file that only its owner reads', async () => {
  const keys = { tests: { key: KEY, searches_per_day: 1 } }
  const { send, lines, file, engine, logs } = await audited({ config: { keys } })
  const { headers, json } = await send('/v1/search', { query: 'harbour kim@corp.co.kr', user: 'lee\n' })
  await send('/v1/search', { query: 'second' })
  expect(json.query).not.toContain('kim@')
  expect(engine.queries).toHaveLength(1)
  expect(lines()).toMatchObject([
    {
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      request_id: headers.get('x-request-id'),
      key: 'tests',
      person: 'lee',
      tool: 'web_search',
      query: json.query,
      engine: 'searxng',
      urls: json.results.map(({ url }) => url),
      outcome: 'ok',
    },
    { query: 'second', outcome: 'budget_exceeded' },
  ])
  expect(lines().map(({ asked }) => asked)).toEqual([['searxng'], undefined])
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(JSON.stringify(logs)).not.toMatch(/harbour|lee/)
})

test('a refusal is recorded without the private text that was refused', async () => {
  const [dataDir, folder] = [scratch(), scratch()]
  writeFileSync(join(folder, 'plan.md'), '# Plan\n\nThe merger has the code ZEBRA-77120-QX and closes in March.')
  await runCli(['index', folder, '--collection', 'hr'], { env: { DOORNOTE_DATA_DIR: dataDir } })
  const { send, lines, file } = await audited({ dataDir, config: { privacy: { mode: 'refuse' } } })
  let state
  for (const [name, input] of [
    ['search_documents', { query: 'merger code kim@corp.co.kr' }],
    ['web_search', { query: 'ZEBRA-77120-QX' }],
    ['fetch_url', { url: 'https://site.invalid/ZEBRA-77120-QX' }],
  ]) {
    const calls = [{ id: '1', function: { name, arguments: JSON.stringify(input) } }]
    state = (await send('/v1/tools/run', { calls, collections: ['hr'], tools: ['web_search', 'fetch_url'], state }))
      .json.state
  }
  await send('/v1/search', { query: 'kim@corp.co.kr' })
  await send('/v1/search/unknown', { query: 'kim@corp.co.kr' })
  expect(lines().map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
    'search_documents ok',
    'web_search query_refused',
    'fetch_url url_not_in_context',
    'web_search query_refused',
    expect.stringMatching(/^web_search (?!ok)/),
  ])
  expect(lines()[0]).toMatchObject({ collections: ['hr'], urls: [expect.stringMatching(/^doc:/)] })
  expect(readFileSync(file, 'utf8')).not.toMatch(/zebra|kim@/i)
})

test('a fetch is recorded, and so is one that a rule refuses', async () => {
  const site = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end('A page.'))
  const { send, lines } = await audited({
    config: { fetch: { allow_hosts: [`127.0.0.1:${site.port}`] }, blocked_domains: ['blocked.invalid'] },
  })
  await send('/v1/fetch', { url: `${site.url}/page#part` })
  await send('/v1/fetch', { url: 'https://blocked.invalid/a' })
  expect(lines()).toMatchObject([
    { tool: 'fetch_url', urls: [`${site.url}/page`], outcome: 'ok' },
    { tool: 'fetch_url', urls: ['https://blocked.invalid/a'], outcome: 'domain_blocked' },
  ])
})

test('a request that may search at the provider is recorded', async () => {
  const { openai, lines } = await audited({
    upstream: messagesModel,
    settings: { web_search: 'provider' },
    model: searchesHosted('tides', [{ url: 'https://tides.test/', title: 'Tides', content: 'High tide is at 06:42.' }]),
  })
  await openai.chat.completions.create({ model: 'm:online', messages: [{ role: 'user', content: 'News?' }] })
  expect(lines()).toMatchObject([
    { tool: 'web_search', engine: 'provider', query: 'tides', urls: ['https://tides.test/'], outcome: 'ok' },
    { tool: 'provider_request', engine: 'provider', outcome: 'ok' },
  ])
})

test('a rotated file is reopened, even when the config is broken', async () => {
  const { send, server, lines, file } = await audited()
  await send('/v1/search', { query: 'first' })
  renameSync(file, `${file}.1`)
  await server.reload(() => Promise.reject(new Error('broken')))
  await send('/v1/search', { query: 'second' })
  expect([linesOf(`${file}.1`), lines()]).toMatchObject([[{ query: 'first' }], [{ query: 'second' }]])
})

test.runIf(existsSync('/dev/full'))('on a full disk, searches go on and the lost lines are counted', async () => {
  const { send, logs } = await startGateway({ config: { audit: { file: '/dev/full' } } })
  for (const query of ['one', 'two']) expect((await send('/v1/search', { query })).status).toBe(200)
  expect(logs.filter(({ event }) => event === 'audit_lines_dropped')).toHaveLength(1)
  expect((await send('/metrics')).text).toContain('doornote_audit_lines_dropped_total 2')
})
