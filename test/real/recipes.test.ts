import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { marked } from 'marked'
import { describe, expect, test } from 'vitest'
import { KEY } from '../kit/gateway.ts'
import { ANSWER, startHarbour } from '../kit/harbour.ts'
import { fromNpm, fromPyPi } from '../kit/install.ts'
import { isIsolated, runIsolated } from '../kit/namespace.ts'
import { scratch } from '../kit/scratch.ts'
import { calls, researches } from '../kit/scripts.ts'

const ROOT = resolve(import.meta.dirname, '../..')
const QUESTION = 'When is high tide?'

const installs = {
  clients: () => fromPyPi('real/search-clients', 'tavily-python', 'firecrawl-py', 'ollama', 'langchain-community'),
  frameworks: () =>
    fromPyPi(
      'real/frameworks',
      'langchain-openai',
      'llama-index-llms-openai-like',
      'pydantic-ai-slim[openai]',
      'openai-agents',
    ),
  openWebUi: () => fromPyPi('real/open-webui', '--no-deps', 'open-webui'),
  libreChat: () => fromNpm('real/librechat', { dependencies: { '@librechat/agents': '4.1.1' } }, '--ignore-scripts'),
  gemini: () => fromNpm('real/gemini-cli', { dependencies: { '@google/gemini-cli': '0.72.0' } }),
  // Qwen Code needs Node 22.
  agents: () =>
    fromNpm('real/other-agents', {
      dependencies: { 'opencode-ai': '1.19.5', '@qwen-code/qwen-code': '0.24.4', node: '22' },
    }),
}

/** Runs a program with a scratch home that holds `files`, and gives what it printed. */
async function run(program, args, { files, env, cwd } = {}) {
  const HOME = scratch(files)
  const PATH = [
    ...[installs.agents(), installs.gemini()].map((folder) => join(folder, 'node_modules/.bin')),
    '/usr/bin',
    '/bin',
  ].join(delimiter)
  const running = promisify(execFile)(program, args, { env: { HOME, PATH, ...env }, cwd: cwd ?? HOME })
  running.child.stdin.end()
  return (await running).stdout
}

/** The code blocks under a heading of the recipes, for this gateway. */
function recipe(heading, { url }) {
  const sections = readFileSync(join(ROOT, 'docs/use-it-with.md'), 'utf8').split(/^## /m)
  return marked
    .lexer(sections.find((section) => section.startsWith(`${heading}\n`)))
    .filter(({ type }) => type === 'code')
    .map(({ text }) =>
      text
        .replaceAll('http://localhost:4000', url)
        .replace(/\bKEY\b/g, KEY)
        .replace(/qwen(?=:online|")/g, 'm'),
    )
}

function expectCitedAnswer(output, { page, engine, logs }) {
  expect(output).toMatch(/High tide is at 06:42/)
  expect(output).toContain(page)
  expect(engine.queries).toContain('tide times')
  expect(logs.filter(({ status }) => status >= 400 && status !== 499)).toEqual([])
}

// These programs call their makers, so the file runs itself again where there is only loopback.
test.skipIf(isIsolated())('the recipes pass in a loopback-only network namespace', () => {
  for (const install of Object.values(installs)) install()
  const vitest = join(ROOT, 'node_modules/vitest/vitest.mjs')
  expect(runIsolated(process.execPath, vitest, 'run', '--project', 'real', import.meta.filename)).toBe(0)
})

describe.runIf(isIsolated())('in the namespace', () => {
  test.each([
    ['tavily', /^BadRequestError: topic: must be general/],
    ['firecrawl', /404/],
    ['firecrawl_v1', /404/],
    ['ollama', /^ResponseError: .*404/],
    ['open_webui', /424/],
  ])("Python's %s searches, reads and fails", async (client, failure) => {
    const { url, page, gone } = await startHarbour()
    const lib = join(installs.openWebUi(), 'lib')
    const openWebUi = join(lib, readdirSync(lib)[0], 'site-packages/open_webui')
    const args = [join(import.meta.dirname, 'search_clients.py'), client, url, KEY, page, gone, openWebUi]
    expect(JSON.parse(await run(join(installs.clients(), 'bin/python'), args))).toEqual({
      found: expect.stringContaining(ANSWER),
      page: expect.stringMatching(/Boat 30 .*06:42/s),
      failure: expect.stringMatching(failure),
    })
  })

  test("LibreChat's search tool searches and scrapes, also when the model asks for news and images", async () => {
    const gateway = await startHarbour()
    const env = Object.fromEntries(
      recipe('LibreChat', gateway)[0]
        .split('\n')
        .map((line) => line.split('=')),
    )
    const script = `const { createSearchTool } = require('@librechat/agents')
      createSearchTool({ searchProvider: 'searxng', scraperProvider: 'firecrawl', rerankerType: 'none', firecrawlApiUrl: process.env.FIRECRAWL_API_URL })
        .invoke({ query: 'high tide', news: true, images: true }).then(console.log)`
    const output = await run('node', ['-e', script], { env, cwd: installs.libreChat() })
    expect(output).toContain(ANSWER)
    expect(gateway.logs).toContainEqual(expect.objectContaining({ route: '/compat/firecrawl/v2/scrape', status: 200 }))
  })

  test("LangChain's SearXNG wrapper gets passages", async () => {
    const [, code] = recipe('LangChain', await startHarbour())
    expect(await run(join(installs.clients(), 'bin/python'), ['-c', code])).toContain(ANSWER)
  })

  test.each(['LangChain', 'LlamaIndex', 'Pydantic AI', 'Agents SDK'])('%s gets a cited answer', async (heading) => {
    const gateway = await startHarbour()
    const [code] = recipe(heading, gateway)
    expectCitedAnswer(await run(join(installs.frameworks(), 'bin/python'), ['-c', code]), gateway)
  })

  test('Qwen Code gets a cited answer', async () => {
    const gateway = await startHarbour()
    expectCitedAnswer(await run('sh', ['-c', `${recipe('Qwen Code', gateway)[0]} -p '${QUESTION}'`]), gateway)
  })

  test('Gemini CLI gets an answer from its own search tool', async () => {
    const model = (seen) => {
      if (!seen.tools.includes('google_web_search')) return researches()(seen)
      return seen.results.length > 0 ? { text: seen.results.at(-1) } : calls('google_web_search', { query: 'tides' })()
    }
    const gateway = await startHarbour({ model })
    const command = `${recipe('Gemini CLI', gateway)[0]} --skip-trust -p '${QUESTION}'`
    expectCitedAnswer(await run('sh', ['-c', command]), gateway)
  })

  test('opencode gets a cited answer', async () => {
    const gateway = await startHarbour()
    const files = { 'opencode.json': recipe('opencode', gateway)[0] }
    expectCitedAnswer(await run('opencode', ['run', QUESTION], { files }), gateway)
  })
})
