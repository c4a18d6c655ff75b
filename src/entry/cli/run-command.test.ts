import { chmodSync, readdirSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { startCli } from '../../../test/kit/cli.ts'
import { freePort } from '../../../test/kit/free-port.ts'
import { KEY, startGateway } from '../../../test/kit/gateway.ts'
import { configFile, standIns } from '../../../test/kit/library.ts'
import { scratch } from '../../../test/kit/scratch.ts'
import { sendJson, serve } from '../../../test/kit/serve.ts'
import { takeOwnFlags } from './run/own-flags.ts'

vi.setConfig({ testTimeout: 120_000 })

/** Finds the gateway as the real agents do, searches through it, and prints what it was given. */
const AGENT = `#!${process.execPath}
const { argv: [, , ...args], env } = process
const setting = (name) => JSON.parse(args.find((arg) => arg.split('=')[0].endsWith(name)).split('=')[1])
const [url, key, model] = env.ANTHROPIC_BASE_URL
  ? [env.ANTHROPIC_BASE_URL + '/v1', env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_MODEL]
  : [setting('base_url'), env[setting('env_key')], setting('model')]
const ask = (key) => fetch(url + '/responses', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + key },
  body: JSON.stringify({ model, input: 'When?', tools: [{ type: 'web_search' }] }),
})
if (env.CATCHES) process.on(env.CATCHES, () => process.exit(7))
Promise.all([ask(key).then((reply) => reply.text()), ask('other')]).then(([answer, { status: stranger }]) => {
  console.log(JSON.stringify({ args, env, url, key, model, answer, stranger }))
  if (env.WAITS) process.stdin.resume()
  process.exitCode = Number(env.EXIT ?? 0)
})
`

/** `doornote run` with stand-in agents. It looks for a running gateway only at `port`. */
async function start(args, { env = {}, port } = {}) {
  const PATH = scratch({ claude: AGENT, codex: AGENT })
  for (const name of readdirSync(PATH)) chmodSync(`${PATH}/${name}`, 0o755)
  return startCli(['run', '--port', String(port ?? (await freePort())), ...args], { env: { PATH, ...env } })
}

async function run(args, options) {
  const { stdout, ...end } = await (await start(args, options)).ended
  return { ...end, ...(stdout && JSON.parse(stdout)) }
}

const portOf = ({ url }) => new URL(url).port

test.each(['claude', 'codex'])('%s searches through a gateway that lasts as long as it does', async (name) => {
  const { config, engine } = await standIns()
  const HOME = scratch()
  const file = configFile({ ...config, keys: { me: { key: KEY, admin: true } } })
  const seen = await run([name, '-p', 'two words', '--config', file, '--help', '-V'], { env: { HOME, EXIT: '3' } })
  expect(seen).toMatchObject({ code: 3, stderr: '', model: 'm', stranger: 401 })
  expect([seen.answer, engine.queries]).toEqual([expect.stringContaining('06:42'), ['tide times']])
  expect(seen.args.slice(-4)).toEqual(['-p', 'two words', '--help', '-V'])
  expect(seen.args.join()).not.toContain(seen.key)
  expect(JSON.stringify(seen)).not.toContain(KEY)
  expect(readdirSync(HOME)).toEqual([])
  await expect(fetch(seen.url)).rejects.toThrow()
})

test("the user's own key and provider are for the gateway, and no proxy comes between", async () => {
  const { config } = await standIns()
  const env = { ANTHROPIC_API_KEY: 'mine', CLAUDE_CODE_USE_BEDROCK: '1', NO_PROXY: 'wiki.test', EDITOR: 'ed' }
  const seen = await run(['--config', configFile(config), 'claude'], { env })
  expect(seen.env).toMatchObject({ EDITOR: 'ed', ANTHROPIC_DEFAULT_HAIKU_MODEL: 'm', NO_PROXY: 'wiki.test,127.0.0.1' })
  expect([seen.env.ANTHROPIC_API_KEY, seen.env.CLAUDE_CODE_USE_BEDROCK]).toEqual([undefined, undefined])
})

test.each([[[]], [['--model', 'm']]])('a running gateway is used, with no config here (%j)', async (flags) => {
  const gateway = await startGateway()
  const seen = await run(['codex', ...flags], { port: portOf(gateway), env: { DOORNOTE_API_KEY: KEY } })
  expect(seen).toMatchObject({ code: 0, url: `${gateway.url}/v1`, stderr: expect.stringContaining(gateway.url) })
  expect(gateway.engine.queries).toEqual(['tide times'])
})

test.each([
  ['another key', 'm', 'a-key-that-it-lacks'],
  ['no such model', 'small', KEY],
])('a running gateway with %s is left alone', async (_, name, key) => {
  const [gateway, { config, engine }] = [await startGateway(), await standIns()]
  const file = configFile({ ...config, models: { [name]: config.models.m } })
  await run(['claude', '--config', file], { port: portOf(gateway), env: { DOORNOTE_API_KEY: key } })
  expect([gateway.engine.queries, engine.queries]).toEqual([[], ['tide times']])
})

test('a running gateway is reused only if it has no engine that the config file lacks', async () => {
  const { config, engine } = await standIns()
  const brave = await serve((_, response) => sendJson(response, { web: { results: [] } }))
  const alike = await startGateway()
  const unlike = await startGateway({ config: { engines: [{ type: 'brave', base_url: brave.url, api_key: 'k' }] } })
  const file = configFile({ ...config, keys: { me: { key: KEY, admin: true } } })
  for (const gateway of [alike, unlike]) await run(['claude', '--config', file], { port: portOf(gateway) })
  expect([alike.engine.queries, brave.requests, engine.queries]).toEqual([['tide times'], [], ['tide times']])
})

test('another program on the port is never sent the key', async () => {
  const other = await serve((_, response) => sendJson(response, { info: { title: 'LiteLLM API' }, id: 'm' }))
  const { config, engine } = await standIns()
  await run(['claude', '--config', configFile(config)], { port: other.port, env: { DOORNOTE_API_KEY: KEY } })
  expect([other.requests.length, engine.queries.length]).toEqual([1, 1])
  expect(JSON.stringify(other.requests)).not.toContain(KEY)
})

test.each([
  ['SIGTERM', {}, 143],
  ['SIGINT', { CATCHES: 'SIGINT' }, 7],
])('%s reaches the agent, and its end is ours', async (signal, env, code) => {
  const file = configFile((await standIns()).config)
  const { child, waitFor, ended } = await start(['claude', '--config', file], { env: { WAITS: '1', ...env } })
  await waitFor(/06:42/)
  child.kill(signal)
  expect((await ended).code).toBe(code)
})

test.each([
  [['claude'], {}, 1, 'no model to run claude on'],
  [['claude', '--model', 'qwen'], {}, 1, 'PROVIDER/NAME'],
  [['claude', '--model', 'openai/x'], {}, 1, 'cannot be used'],
  [['claude', '--model'], {}, 2, '--model needs a value'],
  [['claude', '--model', 'openai/x'], {}, 1, 'no search engine'],
  [['cursor'], {}, 2, 'claude, codex'],
  [['codex', '-m', 'ollama/x'], { PATH: '/nowhere' }, 1, 'npm install -g @openai/codex'],
])('run %j with %j ends with %i and the cause', async (args, env, code, cause) => {
  expect(await run(args, { env })).toEqual({ code, stderr: expect.stringContaining(cause) })
})

test.each([
  ['--model=a/b exec --config x.yaml hi', { model: 'a/b', config: 'x.yaml' }, 'exec hi'],
  ['-c --config a.b=1 --config=c=2', {}, '-c --config a.b=1 --config=c=2'],
  ['-m a -- --model b', { model: 'a' }, '--model b'],
  ['mcp add x -- python -m server', {}, 'mcp add x -- python -m server'],
])('of %s, %j is ours', (line, flags, rest) => {
  expect(takeOwnFlags(line.split(' '))).toEqual({ flags, args: rest.split(' ') })
})
