// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { faultOf, loadFiles } from '../../test/kit/config-files.ts'

test('variables are filled in, as the type that each setting expects', async () => {
  const loaded = await loadFiles(
    `models:
  a:
    model: vllm/\${NAME:-qwen}
    base_url: http://\${HOST}:\${PORT}/v1
    api_key: \${KEY}
    context_window: "\${WINDOW}"
    tool_calling: \${TOOLS}
    extra_body:
      temperature: \${HEAT}
      user: "\${PORT}"
      note: $\${HOST} costs $5`,
    { HOST: '127.0.0.1', PORT: '81', KEY: '1.50\n', WINDOW: '4096', TOOLS: 'no', HEAT: '0.5', NAME: '' },
  )
  expect(loaded.models.a).toMatchObject({
    model: 'vllm/qwen',
    base_url: 'http://127.0.0.1:81/v1',
    api_key: '1.50',
    context_window: 4096,
    tool_calling: false,
    extra_body: { temperature: 0.5, user: '81', note: '${HOST} costs $5' },
  })
})

test("a variable's value stays text", async () => {
  const value = 'a: [${B}] #$&'
  expect((await loadFiles('keys:\n  a:\n    key: ${A}', { A: value, B: 'b' })).keys.a.key).toBe(value)
})

test('a number where text is wanted is read as typed', async () => {
  const { models, keys } = await loadFiles(`models:
  4.10: { model: ollama/a, api_version: 2024-10-21, web_search: off }
  b: { model: ollama/b, fallbacks: [4.10], api_key: 1e3 }
keys:
  007: { key: 00123456789012345678901234567890 }`)
  expect(models['4.10']).toMatchObject({ api_version: '2024-10-21', web_search: 'off' })
  expect(models.b).toMatchObject({ fallbacks: ['4.10'], api_key: '1e3' })
  expect(keys['007'].key).toBe('00123456789012345678901234567890')
})

test('a key with nothing after it is left out', async () => {
  const { config } = await loadFiles(
    'models:\nengines:\nkeys:\nsearch:\n  read_pages:\nfetch:\nstore:\nblocked_domains:',
  )
  expect(config).toEqual((await loadFiles('{}')).config)
  expect(config.search.read_pages).toBe(3)
})

test('anchors and merge keys work, and a written key wins', async () => {
  const { models } = await loadFiles(`x-a: &a { model: vllm/a, timeout: 1 }
x-b: &b { timeout: 2, retries: 5 }
models:
  one: *a
  two:
    model: vllm/two
    <<: [*a, *b]`)
  expect(models).toMatchObject({ one: { model: 'vllm/a' }, two: { model: 'vllm/two', timeout: 1, retries: 5 } })
})

test('paths are relative to the file', async () => {
  const loaded = await loadFiles(
    'store: db/a.db\ndata_dir: ~/d\nengines: [{ type: mcp, command: ./s }, { type: mcp, command: npx }]',
  )
  expect([loaded.store, loaded.data_dir]).toEqual([join(loaded.folder, 'db/a.db'), join(homedir(), 'd')])
  expect(loaded.engines.map(({ command }) => command)).toEqual([join(loaded.folder, 's'), 'npx'])
})

test('a model whose address is unset is left out, and never sent to the public one', async () => {
  const loaded = await loadFiles(
    'models:\n  own:\n    model: openai/a\n    base_url: ${URL}\n  other: { model: ollama/b, fallbacks: [own] }\n  odd: { model: nobody/c }',
    { OPENAI_API_KEY: 'k', URL: '' },
  )
  expect(loaded.models).toEqual({ other: expect.objectContaining({ fallbacks: [] }) })
  expect(loaded.unavailableModels.odd).toContain('"nobody" is not a known provider')
  expect(loaded.warnings[0]).toBe(
    'config.yaml:4: models.own.base_url reads URL, which is not set or is empty. The model "own" is left out.',
  )
})

test("a deployment takes from its model, but never another provider's key or address", async () => {
  const { models } = await loadFiles(`models:
  a:
    model: vllm/a
    base_url: http://one.test
    api_key: first
    timeout: 9
    deployments:
      - base_url: http://two.test
      - { base_url: http://three.test, api_key: }
      - model: ollama/a`)
  expect(
    models.a.deployments.map(({ model, base_url, api_key, timeout }) => [model, base_url, api_key, timeout]),
  ).toEqual([
    ['vllm/a', 'http://two.test', 'first', 9],
    ['vllm/a', 'http://three.test', undefined, 9],
    ['ollama/a', undefined, undefined, 9],
  ])
})

test('a model is served by the deployments that can be called', async () => {
  const loaded = await loadFiles(
    'models:\n  a: { model: vllm/a, base_url: "${GONE}", api_key: first, retries: 1, deployments: [{ model: ollama/a }] }',
  )
  expect(loaded.models.a).toEqual({ model: 'ollama/a', retries: 1, tool_calling: true, web_search: 'gateway' })
  expect(loaded.warnings).toEqual([expect.stringContaining('is served by its other deployments')])
})

test('a fallback may be served by a wildcard', async () => {
  const { models } = await loadFiles(
    'models:\n  "q-*": { model: "ollama/*" }\n  a: { model: vllm/a, fallbacks: [q-1] }',
  )
  expect(models.a.fallbacks).toEqual(['q-1'])
})

test('an engine with an unset variable is left out, and one with no key reads its usual variable', async () => {
  const loaded = await loadFiles('engines:\n  - type: searxng\n    base_url: ${URL}\n  - type: Brave', {
    BRAVE_API_KEY: 'b',
  })
  expect(loaded.engines).toEqual([{ type: 'brave', api_key: 'b' }])
  expect(loaded.warnings).toEqual([expect.stringMatching(/^config.yaml:3: engines\[0\].base_url reads URL/)])
})

test.each([
  ['serach:\n  mode: merge', ':1: serach is not a setting. Did you mean "search"?'],
  [
    'models:\n  a:\n    model: vllm/a\n    api_base: x',
    ':4: models.a.api_base is not a setting. Did you mean "base_url"?',
  ],
  ['search:\nread_pages: 1', ':2: read_pages is not a setting. Check its indentation'],
  ['search:\n  mode: merg', ':2: search.mode must be one of failover, merge. Did you mean "merge"?'],
  ['search:\n  timeout: 30s', ':2: search.timeout must be a number'],
  ['search:\n  timeout: 86401', ':2: search.timeout is too large. Give at most 86400.'],
  ['max_rounds: 0', ':1: max_rounds is too small. Give more than 0.'],
  ['max_rounds: 1,000', ':1: max_rounds must be a number'],
  ['models:\n  a:\n    timeout: 1', ':2: models.a has no "model". Add it.'],
  ['models:\n  a:', ':2: models.a has no "model"'],
  ['models:\n  - model: vllm/a', ':1: models must be a map'],
  ['models:\n  a: { model: "vllm/*" }', ':2: models.a.model has a *'],
  [
    'models:\n  qwen: { model: vllm/a }\n  b:\n    model: vllm/b\n    fallbacks:\n      - qwn',
    ':6: models.b.fallbacks[0] names "qwn", which is not a model. Did you mean "qwen"?',
  ],
  ['models:\n  __proto__: { model: vllm/a }', ':2: models.__proto__ is a reserved name'],
  ['models:\n  a: { model: vllm/a, headers: { "a b": c } }', 'headers.a b is not the name of a header'],
  ['engines:\n  type: searxng', ':1: engines must be a list'],
  ['engines:\n  - type: brave', ':2: engines[0] cannot be used. The brave engine needs api_key'],
  ['engines:\n  - type: bing', 'Serper'],
  ['keys:\n  a:\n    key: ${GONE}', ':3: keys.a.key reads GONE, which is not set or is empty. Set it.'],
  ['keys:\n  a:\n    key: team-${EMPTY}', ':3: keys.a.key reads EMPTY'],
  ['keys:\n  a:\n    key: ${GONE:-}', ':3: keys.a.key is empty'],
  ['keys:\n  a:\n    key: $TEAM_KEY', ':3: keys.a.key is not how this file reads a variable'],
  ['keys:\n  a:\n    key: os.environ/TEAM_KEY', ':3: keys.a.key is not how this file reads a variable'],
  ['keys:\n  a:\n    key: k\n    models:', ':4: keys.a.models has nothing after it'],
  ['secrets: ["${EMPTY}"]', ':1: secrets[0] reads EMPTY'],
  ['blocked_domains: ["${GONE}"]', ':1: blocked_domains[0] reads GONE'],
  [
    'allowed_domains:\n  - https://a.test',
    ':2: allowed_domains[0] cannot be used: "https://a.test" must not have a scheme',
  ],
  [
    'fetch:\n  allow_hosts:\n    - a\n    - "*.corp"',
    ':4: fetch.allow_hosts[1] cannot be used: "*.corp" has a wildcard',
  ],
  ['time_zone: Seoul', ':1: time_zone cannot be used: "Seoul" is not a time zone'],
  ['privacy:\n  patterns:\n    id: "(a"', ':3: privacy.patterns.id cannot be used: Unterminated group'],
  ['privacy:\n  patterns:\n    id: a*', 'matches empty text'],
  ['server:\n  allowed_origins: [https://a.test/]', ':2: server.allowed_origins[0] cannot be used'],
  ['store: localhost:6379', ':1: store is not a kind of store'],
  ['"a\\nb": 1', ':1: a\\u{a}b is not a setting'],
])('%j stops with %s', async (text, message) => {
  expect(await faultOf(loadFiles(text, { EMPTY: '' }))).toContain(message)
})

test.each([
  ['keys: { a: { key: hunter2 }, b: { key: hunter2 } }', 'keys.b.key has the same value as the key "a"'],
  ['keys: { a: { key: hunter2열쇠 } }', 'outside ASCII'],
  ['keys: { a: { key:hunter2 } }', 'has a key with no value'],
  ['keys: { a: hunter2 }', 'must be a map'],
  ['secrets: [hunter2]', 'is too short'],
  ['secrets: *hunter2', 'no anchor'],
  ['secrets: !hunter2', 'reads as a tag'],
  ['secrets: "hunter2', 'lacks a closing quote'],
  ['secrets: "a" hunter2', 'is not valid YAML'],
  ['secrets: ${hunter2', 'names no variable'],
  ['store: redis://:hunter2@127.0.0.1', 'Add "secrets"'],
  ['store: postgres://a:hunter2@127.0.0.1', 'is not a kind of store'],
  ['models: { a: { model: vllm/a, base_url: "a:hunter2@host" } }', 'is not a web address'],
])('the error in %j does not show the secret', async (text, cause) => {
  const message = await faultOf(loadFiles(text))
  expect(message).toContain(cause)
  expect(message).not.toContain('hunter2')
})
