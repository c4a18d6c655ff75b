import { existsSync } from 'node:fs'
import { isAbsolute, join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { faultOf, loadFiles } from '../../test/kit/config-files.ts'
import { scratch } from '../../test/kit/scratch.ts'
import { loadConfig } from './load-config.ts'

const configOf = async (env, source) => (await loadConfig(source, env)).config

test('with nothing set, any model is served and the keyless chain searches', async () => {
  const loaded = await loadConfig(undefined, {})
  expect(loaded).toMatchObject({ servesAnyModel: true, warnings: [], config: { engines: [{ type: 'keyless' }] } })
  expect(loaded.config.keys).toEqual({})
  expect(isAbsolute(loaded.config.data_dir)).toBe(true)
})

test('an engine variable replaces the keyless chain', async () => {
  const { engines } = await configOf({ SEARXNG_URL: 'http://127.0.0.1:1' })
  expect(engines).toEqual([{ type: 'searxng', base_url: 'http://127.0.0.1:1' }])
})

test('the usual variables name engines, as people really type them', async () => {
  const base_url = 'http://127.0.0.1:1'
  const { engines } = await configOf({
    PARALLEL_AI_API_KEY: 'p',
    SEARXNG_API_BASE: ` "${base_url}"\r`,
    SEARXNG_URL: '',
    BRAVE_SEARCH_API_KEY: "'b'",
    BRAVE_API_BASE: base_url,
    TAVILY_API_BASE: base_url,
    EXA_API_KEY: ' ',
  })
  expect(engines).toEqual([
    { type: 'searxng', base_url },
    { type: 'brave', base_url, api_key: 'b' },
    { type: 'parallel', api_key: 'p' },
  ])
})

test.each(['off', '0', 'false', '"OFF"'])('DOORNOTE_KEYLESS=%s removes the keyless services', async (value) => {
  const env = { DOORNOTE_KEYLESS: value }
  expect((await configOf(env)).engines).toEqual([])
  expect((await loadFiles('engines: [{ type: keyless }, { type: exa-keyless }]', env)).engines).toEqual([])
})

test('a misspelt DOORNOTE_KEYLESS does not leave them on', async () => {
  expect(await faultOf(configOf({ DOORNOTE_KEYLESS: 'of' }))).toContain('DOORNOTE_KEYLESS must be on or off')
})

test('a file gets no engine or model that it does not list', async () => {
  const loaded = await loadFiles('max_rounds: 3', { BRAVE_API_KEY: 'b', DOORNOTE_MODEL: 'ollama/qwen3' })
  expect([loaded.engines, loaded.models, loaded.servesAnyModel]).toEqual([[], {}, false])
})

test('an object takes models and engines from the environment only when it has neither', async () => {
  const env = { DOORNOTE_MODEL: 'ollama/qwen3' }
  const partial = await configOf(env, { fetch: { timeout: 5 }, models: undefined })
  expect(partial).toMatchObject({
    engines: [{ type: 'keyless' }],
    models: { 'ollama/qwen3': { model: 'ollama/qwen3' } },
  })
  expect(partial.fetch.timeout).toBe(5)
  expect(await loadConfig({ models: {} }, env)).toMatchObject({ servesAnyModel: false, config: { engines: [] } })
})

test('an error in an object names its path', async () => {
  expect(await faultOf(configOf({}, { engines: [{ type: 'searxng', baseUrl: 'x' }] }))).toBe(
    'engines[0].baseUrl is not a setting. Did you mean "base_url"?',
  )
  const endless = {}
  endless.search = endless
  expect(await faultOf(configOf({}, endless))).toContain('is nested more than 64 deep')
})

test('a DOORNOTE_MODEL with no key is unavailable, with the way out', async () => {
  const { unavailableModels } = await loadConfig(undefined, { DOORNOTE_MODEL: 'openai/gpt-5' })
  expect(unavailableModels['openai/gpt-5']).toContain('OPENAI_API_KEY')
})

test('DOORNOTE_CONFIG names the file, unless the caller gives a config', async () => {
  const env = { DOORNOTE_CONFIG: join(scratch({ 'a.yaml': 'max_rounds: 3' }), 'a.yaml') }
  expect(await loadConfig(undefined, env)).toMatchObject({ file: env.DOORNOTE_CONFIG, config: { max_rounds: 3 } })
  expect((await configOf(env, {})).max_rounds).toBe(10)
})

test('DOORNOTE_API_KEY is an admin key, unless the file already lists it', async () => {
  const env = { DOORNOTE_API_KEY: 'sk-a' }
  expect((await loadFiles('keys: { b: { key: sk-b } }', env)).keys).toEqual({
    admin: { key: 'sk-a', admin: true },
    b: { key: 'sk-b', admin: false },
  })
  expect((await loadFiles('keys: { b: { key: sk-a } }', env)).keys).toEqual({ b: { key: 'sk-a', admin: false } })
  expect(await faultOf(loadFiles('keys: { admin: { key: sk-b } }', env))).toContain('name that DOORNOTE_API_KEY takes')
})

test('variables fill only what the file leaves out, and nothing is created', async () => {
  const data = join(scratch(), 'data')
  const loaded = await loadFiles('blocked_domains: [a.test]\nfetch: { timeout: 5 }', {
    DOORNOTE_BLOCKED_DOMAINS: 'b.test',
    DOORNOTE_ALLOW_HOSTS: 'wiki.internal, 127.0.0.1:8080',
    DOORNOTE_STORE: 'state.db',
    DOORNOTE_SECRET: '0123456789abcdef',
    DOORNOTE_DATA_DIR: data,
  })
  expect(loaded).toMatchObject({
    blocked_domains: ['a.test'],
    fetch: { timeout: 5, allow_hosts: ['wiki.internal', '127.0.0.1:8080'] },
    store: resolve('state.db'),
    secrets: ['0123456789abcdef'],
    data_dir: data,
    warnings: ['config.yaml:1: blocked_domains is set, so DOORNOTE_BLOCKED_DOMAINS is not used.'],
  })
  expect(existsSync(data)).toBe(false)
})

test.each(['"ads.test,b.test"', '"ads.test","b.test"', "'ads.test', 'b.test'", ' ads.test b.test,\r\n'])(
  'the list %j blocks just its domains',
  async (list) => {
    const config = await configOf({ DOORNOTE_BLOCKED_DOMAINS: list, DOORNOTE_ALLOWED_DOMAINS: '""' })
    expect([config.blocked_domains, config.allowed_domains]).toEqual([['ads.test', 'b.test'], undefined])
  },
)

test('a bad entry in a list variable is named', async () => {
  expect(await faultOf(configOf({ DOORNOTE_BLOCKED_DOMAINS: 'a.test,!b.test' }))).toBe(
    'DOORNOTE_BLOCKED_DOMAINS[1] cannot be used: "!b.test" is not a domain.',
  )
})
