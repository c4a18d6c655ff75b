import { readFileSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { CLI, startCli } from '../kit/cli.ts'
import { freePort } from '../kit/free-port.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { geminiModel } from '../kit/gemini-model.ts'
import { fromNpm } from '../kit/install.ts'
import { configFile, standIns } from '../kit/library.ts'
import { isIsolated, runIsolated } from '../kit/namespace.ts'
import { ollamaModel } from '../kit/ollama-model.ts'
import { publicWeb } from '../kit/public-web.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, calls, researches, searches } from '../kit/scripts.ts'
import { serve } from '../kit/serve.ts'
import { article, TIDES } from '../kit/web.ts'

vi.mock('node:dns/promises', () => ({ lookup: () => Promise.reject(new Error('no DNS in tests')) }))

const VITEST = resolve(import.meta.dirname, '../../node_modules/vitest/vitest.mjs')
const QUESTION = 'When is high tide?'
const LINK = TIDES[0].url

function programs() {
  const dependencies = { '@anthropic-ai/claude-code': '2.1.358', '@openai/codex': '0.177.4' }
  const google = { dependencies: { '@google/gemini-cli': '0.72.0' } }
  const folders = [fromNpm('real/agents', { dependencies }), fromNpm('real/gemini-cli', google)]
  return folders.map((folder) => join(folder, 'node_modules/.bin')).join(delimiter)
}

/** `doornote run` with an empty environment and a scratch home, whose `files` it must leave as they are. */
async function run(args, { files = {}, env, port, HOME = scratch(files) } = {}) {
  const PATH = [programs(), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter)
  const { child, ended } = startCli(['run', '--port', String(port ?? (await freePort())), ...args], {
    env: { PATH, HOME, DOORNOTE_DATA_DIR: join(HOME, 'data'), CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', ...env },
    cwd: HOME,
  })
  child.stdin.end()
  const { code, stdout, stderr } = await ended
  expect(code, stdout + stderr).toBe(0)
  for (const [path, text] of Object.entries(files)) expect(readFileSync(join(HOME, path), 'utf8')).toBe(text)
  return stdout
}

/** An agent's main model: it makes one call, and can answer only from what came back. */
const reportsOn = (name, input) => (seen) =>
  seen.results.length === 0 ? calls(name, input)() : { text: `I read: ${seen.results.at(-1)}` }

const elsewhere = () => serve((_, response) => response.writeHead(400).end())

// The agents call their makers at start-up, so the file runs itself again where there is only loopback.
test.skipIf(isIsolated())('the agents pass in a loopback-only network namespace', () => {
  programs()
  expect(runIsolated(process.execPath, VITEST, 'run', '--project', 'real', import.meta.filename)).toBe(0)
})

describe.runIf(isIsolated())('Claude Code', () => {
  const task = ['claude', '-p', QUESTION, '--allowedTools', 'WebSearch']
  /** Claude Code's WebSearch is a second request, which `searcher` answers. */
  const withSearcher = (searcher) => (seen) =>
    seen.tools.includes('WebSearch') ? reportsOn('WebSearch', { query: 'tide times' })(seen) : searcher(seen)
  const endless = (seen) =>
    seen.choice === 'none' || seen.tools.length === 0 ? { text: '' } : searches(`tides ${seen.results.length}`)(seen)

  test.each([
    ['searches', researches()],
    ['will not search', answers('I cannot browse the web.')],
    ['will not stop', endless],
  ])('it gets links and text from a model that %s', async (_, searcher) => {
    const { config, engine, model } = await standIns({ model: withSearcher(searcher) })
    const answer = await run([...task, '--config', configFile(config)])
    expect(engine.queries[0]).toMatch(/^tide/)
    expect(model.seen.at(-1).results).toEqual([expect.stringContaining(LINK)])
    expect(answer).toMatch(/^I read: .*06:42/s)
  })

  test('its whole prompt reaches Ollama with no setting', async () => {
    const { config } = await standIns()
    const model = await ollamaModel()(withSearcher(researches()))
    const answer = await run([...task, '--config', configFile({ ...config, models: { m: model.settings } })])
    expect(answer).toMatch(/^I read: .*06:42/s)
    const main = model.seen.filter(({ tools }) => tools.includes('WebSearch'))
    expect(main.map(({ text }) => text.includes(QUESTION))).toEqual([true, true])
    expect(Math.max(...model.loads)).toBeGreaterThan(16_384)
  })

  test("neither the user's settings nor their variables send it elsewhere", async () => {
    const [gateway, other] = [await startGateway({ model: withSearcher(researches()) }), await elsewhere()]
    const theirs = {
      ANTHROPIC_BASE_URL: other.url,
      ANTHROPIC_API_KEY: 'their-key',
      ANTHROPIC_AUTH_TOKEN: 'their-token',
      ANTHROPIC_MODEL: 'their-model',
      ANTHROPIC_BEDROCK_BASE_URL: other.url,
      CLAUDE_CODE_USE_BEDROCK: '1',
    }
    const answer = await run(task, {
      port: new URL(gateway.url).port,
      env: { ...theirs, HTTP_PROXY: other.url, DOORNOTE_API_KEY: KEY },
      files: { '.claude/settings.json': JSON.stringify({ model: 'their-model', env: theirs }) },
    })
    expect([answer, gateway.engine.queries]).toEqual([expect.stringContaining(LINK), ['tide times']])
    expect(other.requests).toEqual([])
  })

  test('it searches over MCP too', async () => {
    const tool = 'mcp__doornote__web_search'
    const { config, engine } = await standIns({ model: reportsOn(tool, { query: 'tide times' }) })
    const file = configFile(config)
    const HOME = scratch()
    await run(['--config', file, 'claude', 'mcp', 'add', 'doornote', '--', CLI, 'mcp', '--config', file], { HOME })
    const answer = await run(['claude', '--config', file, '-p', QUESTION, '--allowedTools', tool], { HOME })
    expect([answer, engine.queries]).toEqual([expect.stringContaining(LINK), ['tide times']])
  })
})

describe.runIf(isIsolated())('Codex', () => {
  const exec = (file, ...args) => ['codex', '--config', file, 'exec', '--skip-git-repo-check', ...args]

  test('it searches, and a later run goes on from what was read', async () => {
    const { config, engine, model } = await standIns()
    const [file, HOME] = [configFile(config), scratch()]
    expect(await run(exec(file, QUESTION), { HOME })).toContain(`06:42 ([tides.test](${LINK}))`)
    expect(model.seen.at(-1).results).toEqual([expect.stringContaining(LINK)])

    expect(await run(exec(file, 'resume', '--last', 'Are you sure?'), { HOME })).toContain(LINK)
    expect(model.seen.at(-1).text).toMatch(/High tide at the harbour is at 06:42.*Are you sure\?/s)
    expect(engine.queries).toEqual(['tide times'])
  })

  test('under a name that it knows, and so with no hosted tool, it searches all the same', async () => {
    const code = 'text(await tools.web__run({ search_query: [{ q: "tide times" }] }))'
    const { config, engine, model } = await standIns({ model: reportsOn('functions__exec', { input: code }) })
    const answer = await run(exec(configFile({ ...config, models: { 'gpt-6.3-astra': config.models.m } }), QUESTION))
    expect([answer, engine.queries]).toEqual([expect.stringContaining(LINK), ['tide times']])
    expect(model.seen.at(-1).results).toEqual([expect.stringContaining('06:42')])
  })

  test("neither the user's settings nor their overrides send it elsewhere", async () => {
    const [{ config, engine }, other] = [await standIns(), await elsewhere()]
    const theirs = `model = "their-model"\nmodel_provider = "theirs"\nweb_search = "disabled"
[model_providers.theirs]\nname = "theirs"\nbase_url = "${other.url}"\n`
    const answer = await run(exec(configFile(config), '-c', 'model_reasoning_effort="low"', QUESTION), {
      files: { '.codex/config.toml': theirs },
    })
    expect([answer, engine.queries, other.requests]).toEqual([expect.stringContaining(LINK), ['tide times'], []])
  })

  test('it searches over MCP too', async () => {
    const script = (seen) =>
      reportsOn(
        seen.tools.find((name) => /doornote.*web_search/.test(name)),
        { query: 'tides' },
      )(seen)
    const { config, engine } = await standIns({ model: script })
    const [file, HOME] = [configFile(config), scratch()]
    await run(['--config', file, 'codex', 'mcp', 'add', 'doornote', '--', CLI, 'mcp', '--config', file], { HOME })
    const answer = await run(exec(file, '-c', 'mcp_servers.doornote.required=true', QUESTION), { HOME })
    expect([answer, engine.queries]).toEqual([expect.stringMatching(/^I read: .*tides\.test/s), ['tides']])
  })
})

describe.runIf(isIsolated())('Gemini CLI', () => {
  const task = ['gemini', '-p', QUESTION, '--skip-trust', '--approval-mode', 'yolo']
  /** Each of its web tools is a second request, which `helper` answers. */
  const withHelper = (tool, input, helper) => (seen) =>
    seen.tools.includes(tool) ? reportsOn(tool, input)(seen) : helper(seen)
  const withSearcher = (searcher) => withHelper('google_web_search', { query: 'tide times' }, searcher)

  test.each([
    ['searches', researches()],
    ['will not search', answers('I cannot browse the web.')],
  ])('it gets links and text from a model that %s', async (_, searcher) => {
    const { config, engine } = await standIns({ model: withSearcher(searcher) })
    const answer = await run([...task, '--config', configFile(config)])
    expect(engine.queries).toEqual(['tide times'])
    expect([answer, answer]).toEqual([expect.stringMatching(/^I read: .*06:42/s), expect.stringContaining(LINK)])
  })

  test("it reads a page through the gateway, past the user's Google login, on a Gemini model", async () => {
    const page = 'http://harbour.test/tides'
    const web = await publicWeb({
      [page]: article('Tides', 'High tide at the harbour is at 06:42 today, and low at noon.'),
    })
    const reader = (seen) => ({ text: `${/High tide at[^.]*/.exec(seen.results[0])[0]} [1].` })
    const model = withHelper('web_fetch', { prompt: `Read ${page}` }, reader)
    const gateway = await startGateway({ upstream: geminiModel, model, env: web.env })
    const files = {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'oauth-personal' } },
        model: { name: 'theirs' },
      }),
      // The CLI checks that a host's address is public before it asks for the page. It does not connect to it.
      'dns.cjs': `require('node:dns').promises.lookup = async () => [{ address: '100.0.0.1', family: 4 }]
require('node:module').syncBuiltinESMExports()`,
    }
    const HOME = scratch(files)
    const env = {
      DOORNOTE_API_KEY: KEY,
      GOOGLE_API_KEY: 'their-key',
      NODE_OPTIONS: `--require ${join(HOME, 'dns.cjs')}`,
    }
    const answer = await run(task, { port: new URL(gateway.url).port, files, HOME, env })
    expect([answer, web.asked()]).toEqual([expect.stringMatching(/06:42.*Sources:.*harbour\.test/s), [page]])
  })
})
