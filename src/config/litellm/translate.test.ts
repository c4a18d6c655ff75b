import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { faultOf, loadFiles } from '../../../test/kit/config-files.ts'
import { TOP, toSetting } from '../setting.ts'
import { translate } from './translate.ts'

const load = (data, env) => loadFiles(stringify(data), env)
const entry = (name, model, params, info) => ({
  model_name: name,
  litellm_params: { model, ...params },
  model_info: info,
})
const tool = (name, params) => ({
  search_tool_name: name,
  litellm_params: { search_provider: 'searxng', api_base: 'http://127.0.0.1:2', ...params },
})
const placements = ({ models }) => Object.values(models).map((model) => model.web_search)
const model_list = [entry('a', 'hosted_vllm/org/a'), entry('b', 'openai/b', { api_base: 'http://127.0.0.1:1/v1' })]
const search_tools = [tool('one'), tool('two')]

test('the interception options give one result wherever they are written', async () => {
  const options = { enabled_providers: ['hosted_vllm'], search_tool_name: 'two', max_agentic_loops: 2 }
  const ways = [
    { litellm_settings: { callbacks: ['websearch_interception'], websearch_interception_params: options } },
    { litellm_settings: { success_callback: 'websearch_interception', websearch_interception_params: options } },
    { litellm_settings: { callbacks: [{ websearch_interception: options }] } },
    { litellm_settings: { callbacks: [{ websearch_interception: null, ...options }] } },
    { callback_settings: { websearch_interception: options } },
  ]
  for (const way of ways) {
    const loaded = await load({ model_list, search_tools, ...way })
    expect(placements(loaded)).toEqual(['gateway', 'provider'])
    expect(loaded).toMatchObject({ max_rounds: 2, warnings: [], models: { a: { model: 'hosted_vllm/org/a' } } })
    expect(loaded.engines.map(({ name, on_request_only }) => [name, on_request_only])).toEqual([
      ['two', undefined],
      ['one', true],
    ])
  }
})

test.each([
  ['no enabled_providers', { search_tools, litellm_settings: { callbacks: ['websearch_interception'] } }, 'gateway'],
  [
    'an empty list of them',
    { search_tools, callback_settings: { websearch_interception: { enabled_providers: [] } } },
    'provider',
  ],
  ['search tools and no interception', { search_tools }, 'gateway'],
  ['neither', {}, 'provider'],
])('with %s every model has one placement', async (_, rest, placement) => {
  expect(placements(await load({ model_list, ...rest }))).toEqual([placement, placement])
})

test('only a Nova model that has grounding sends web_search_options to the provider', async () => {
  const ids = ['us.amazon.nova-2-lite-v1:0', 'converse/us.amazon.nova-premier-v1:0', 'amazon.nova-micro-v1:0']
  const { models } = await load({ model_list: ids.map((id) => entry(id, `bedrock/${id}`)), search_tools })
  expect(Object.values(models).map((model) => model.web_search_options)).toEqual(['provider', 'provider', undefined])
})

test('entries of one name are deployments that inherit nothing', async () => {
  const first = { api_base: 'http://one.test', api_key: 'first', extra_headers: { a: 'b' } }
  const loaded = await load({
    model_list: [
      entry('a', 'openai/a', { api_base: 'os.environ/GONE', api_key: 'lost' }),
      entry('a', 'hosted_vllm/a', first, { max_input_tokens: 9000 }),
      entry('a', 'hosted_vllm/a', {}, { max_input_tokens: 4096 }),
    ],
  })
  const { a } = loaded.models
  expect(a).toMatchObject({ base_url: 'http://one.test', api_key: 'first', context_window: 4096 })
  expect(a.deployments).toEqual([{ model: 'hosted_vllm/a' }])
  expect(loaded.unavailableModels).toEqual({})
})

test('aliases, wildcards, fallbacks and retries carry over', async () => {
  const loaded = await load({
    model_list: [...model_list, entry('local/*', 'ollama/*', { num_retries: 50 })],
    router_settings: {
      num_retries: 4,
      model_group_alias: { big: 'a', small: { model: 'local/qwen3' }, lost: 'nobody', unset: 'os.environ/GONE' },
      fallbacks: [{ a: ['local/x', 'nobody'] }, { '*': ['b'] }],
    },
  })
  expect(loaded.models).toMatchObject({
    a: { retries: 4, fallbacks: ['local/x'] },
    b: { fallbacks: [] },
    big: { model: 'hosted_vllm/org/a', fallbacks: ['local/x'] },
    small: { model: 'ollama/qwen3', fallbacks: ['b'] },
    'local/*': { model: 'ollama/*', retries: 10 },
  })
  expect(Object.keys(loaded.unavailableModels)).toEqual(['lost', 'unset'])
  expect([loaded.servesAnyModel, (await load({ model_list: [entry('*', '*')] })).servesAnyModel]).toEqual([false, true])
})

test.each([
  ['gpt-4o', {}, 'openai/gpt-4o'],
  ['claude-sonnet-4-5', {}, 'anthropic/claude-sonnet-4-5'],
  ['us.amazon.nova-micro-v1:0', {}, 'bedrock/us.amazon.nova-micro-v1:0'],
  ['bedrock/invoke/a', {}, 'bedrock/a'],
  ['qwen', { api_base: 'http://127.0.0.1:1' }, 'openai/qwen'],
  ['org/a', { custom_llm_provider: 'hosted_vllm' }, 'hosted_vllm/org/a'],
])('%s with %j is %s', async (id, params, model) => {
  expect((await load({ model_list: [entry('a', id, { api_key: 'k', ...params })] })).models.a.model).toBe(model)
})

test.each([
  ['hosted_vllm/a', { temperature: 0.2, seed: 1, stop: ['x'], max_tokens: 99 }, []],
  ['openai/a', { temperature: 0.2, seed: 1, stop: ['x'], max_completion_tokens: 99 }, []],
  ['openai/responses/a', { temperature: 0.2, max_output_tokens: 99 }, ['seed', 'stop']],
  ['anthropic/a', { temperature: 0.2, stop_sequences: ['x'], max_tokens: 99 }, ['seed']],
  ['bedrock/a', { inferenceConfig: { temperature: 0.2, stopSequences: ['x'], maxTokens: 99 } }, ['seed']],
])('defaults reach %s in its own format', async (id, body, ignored) => {
  const params = { api_key: 'k', temperature: 'os.environ/HEAT', seed: 1, stop: 'x', max_tokens: 99 }
  const { models, warnings } = await load({ model_list: [entry('a', id, params)] }, { HEAT: '0.2' })
  expect(models.a.extra_body).toEqual(body)
  expect(warnings.map((warning) => /(\w+) is ignored/.exec(warning)[1])).toEqual(ignored)
})

test('yes and no are booleans unless quoted, as in LiteLLM', async () => {
  const text = 'model_list:\n- model_name: no\n  litellm_params: { model: ollama/a, extra_body: { a: no, b: "no" } }'
  expect((await loadFiles(text)).models.no.extra_body).toEqual({ a: false, b: 'no' })
})

test('environment_variables and credential_list are resolved into the settings', async () => {
  const env = Object.freeze({ OPENAI_API_KEY: 'outer', REAL: 'real' })
  const loaded = await load(
    {
      environment_variables: {
        OPENAI_API_KEY: 'inner',
        BRAVE_API_KEY: 'os.environ/REAL',
        AWS_REGION: 'us-west-2',
        OWN: 123,
        IDLE: 'x',
      },
      credential_list: [{ credential_name: 'c', credential_values: { api_base: 'http://c.test', api_key: 'ck' } }],
      model_list: [
        entry('a', 'openai/a'),
        entry('b', 'bedrock/b'),
        entry('c', 'openai/c', { litellm_credential_name: 'c' }),
      ],
      search_tools: [tool('s', { search_provider: 'brave', api_base: undefined })],
      general_settings: { master_key: 'os.environ/OWN' },
    },
    env,
  )
  expect(loaded).toMatchObject({
    models: {
      a: { api_key: 'inner' },
      b: { aws: { region: 'us-west-2' } },
      c: { base_url: 'http://c.test', api_key: 'ck' },
    },
    engines: [{ type: 'brave', api_key: 'real' }],
    keys: { master: { key: '123', admin: true } },
    warnings: [expect.stringContaining('environment_variables.IDLE is ignored')],
  })
})

test('LITELLM_MASTER_KEY is used where the file names no key', async () => {
  expect((await load({ model_list }, { LITELLM_MASTER_KEY: 'sk-1' })).keys).toEqual({
    master: { key: 'sk-1', admin: true },
  })
  expect((await load({ model_list })).keys).toEqual({})
})

test("a search tool's options reach its engine, and one that we lack gets a warning", async () => {
  const loaded = await load({
    search_tools: [
      tool('s', { api_key: 'k', engines: 'naver', language: 'ko', colour: 'red' }),
      tool('e', { search_provider: 'exa_ai', api_key: 'k' }),
      tool('g', { search_provider: 'google_pse' }),
    ],
  })
  expect(loaded.engines).toEqual([
    {
      type: 'searxng',
      name: 's',
      base_url: 'http://127.0.0.1:2',
      api_key: 'k',
      params: { engines: 'naver', language: 'ko' },
    },
    expect.objectContaining({ type: 'exa', on_request_only: true }),
  ])
  expect(loaded.warnings).toEqual([expect.stringContaining('colour is ignored'), expect.stringContaining('Serper')])
})

test("when the loop's engine is left out, no other replaces it", async () => {
  const { engines } = await load({ search_tools: [tool('one', { api_base: 'os.environ/GONE' }), tool('two')] })
  expect(engines).toMatchObject([{ name: 'two', on_request_only: true }])
})

test('what we cannot serve is unavailable, with the reason', async () => {
  const { unavailableModels } = await load({
    model_list: [
      entry('e', 'ollama/e', {}, { mode: 'rerank' }),
      entry('served', 'ollama/e', {}, { mode: 'embedding' }),
      entry('r', 'bedrock/r', { aws_role_name: 'x' }),
      entry('v', 'vertex_ai/v'),
    ],
  })
  expect(unavailableModels).toEqual({
    e: expect.stringContaining('mode is not chat'),
    r: expect.stringContaining('aws_profile_name'),
    v: expect.stringContaining('not a known provider'),
  })
})

test('an ignored setting gets one warning, however many models have it', async () => {
  const { warnings } = await load({
    model_list: ['a', 'b'].map((name) => entry(name, 'ollama/a', { tpm: 5 })),
    litellm_settings: { callbacks: ['langfuse', 'otel'], max_budget: null },
    general_settings: { enable_jwt_auth: false },
    guardrails: [],
  })
  const names = ['langfuse', 'otel', 'guardrails', 'enable_jwt_auth', 'tpm']
  expect(warnings).toEqual(names.map((name) => expect.stringContaining(name)))
})

test("our own keys may stand beside LiteLLM's", async () => {
  const loaded = await load({
    general_settings: { master_key: 'm' },
    keys: { a: { key: 'k' } },
    blocked_domains: ['a.test'],
  })
  expect(loaded).toMatchObject({ keys: { a: { key: 'k' }, master: { key: 'm' } }, blocked_domains: ['a.test'] })
})

const OPTIONS = 'callback_settings:\n  websearch_interception:\n    '
test.each([
  ['general_settings:\n  master_key: os.environ/GONE', ':2: general_settings.master_key reads GONE'],
  ['general_settings:\n  master_key: ""', ':2: general_settings.master_key is empty'],
  ['general_settings:\n  master_key:', ':2: general_settings.master_key is empty'],
  ['general_settings:\n  master-key: k', ':2: general_settings.master-key is not read, and the gateway would be open'],
  ['general_settings:\nmaster_key: k', ':2: master_key is not read'],
  ['model_list:\ngeneral_setting:\n  master_key: k', ':2: general_setting is not read'],
  ['general_settings:\n  allowed_ips: [10.0.0.1]', ':2: general_settings.allowed_ips guards access'],
  ['litellm_settings:\n  max_budget: 10', ':2: litellm_settings.max_budget guards a budget'],
  ['litellm_settings:\n  callbacks: [presidio]', ':2: litellm_settings.callbacks[0] ("presidio") guards content'],
  ['router_settings:\n  optional_pre_call_checks: [router_budget_limiting]', '("router_budget_limiting") guards'],
  ['guardrails:\n  - guardrail_name: a', ':1: guardrails guards content'],
  [
    'model_list:\n- model_name: a\n  litellm_params:\n    model: bedrock/a\n    guardrailConfig: { a: b }',
    ':5: model_list[0].litellm_params.guardrailConfig guards',
  ],
  ['model_list:\n- model_name: a', ':2: model_list[0] has no "litellm_params"'],
  [
    'model_list:\n- model_name: a\n  litellm_params:\n    model: ollama/a\n    api_base: nowhere',
    ':5: model_list[0].litellm_params.api_base is not a web address',
  ],
  ['model_list:\nmodels:', ':2: models cannot stand in a LiteLLM file'],
  [
    'litellm_settings:\n  callbacks:\n    - websearch_interception: [openai]',
    ':3: litellm_settings.callbacks[0].websearch_interception must be a map',
  ],
  [`${OPTIONS}max_agentic_loops: 0`, ':3: callback_settings.websearch_interception.max_agentic_loops is too small'],
  [`${OPTIONS}enabled_providers: { a: b }`, ':3: callback_settings.websearch_interception.enabled_providers must be'],
  [`${OPTIONS}search_tool_name: tow\n${stringify({ search_tools })}`, 'is not in search_tools. Did you mean "two"?'],
  [
    `${OPTIONS}max_agentic_loops: 1\nlitellm_settings:\n  websearch_interception_params: { max_agentic_loops: 2 }`,
    'differs from the one at config.yaml:5',
  ],
])('%j stops with %s', async (text, message) => {
  expect(await faultOf(loadFiles(text))).toContain(message)
})

test('aliases cannot multiply a model without end', () => {
  const big = entry('a', 'ollama/a', { extra_body: { list: Array(1000).fill(1) } })
  const model_group_alias = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`m${n}`, 'a']))
  const root = toSetting({ model_list: [big], router_settings: { model_group_alias } }, TOP)
  expect(() => translate(root, {})).toThrow('more than 200000 values')
})

test('a file with any values under any keys is translated or refused as invalid_config', () => {
  const options = { enabled_providers: ['openai'], search_tool_name: 'one', max_agentic_loops: 2 }
  const full = {
    environment_variables: { A: 'b' },
    credential_list: [{ credential_name: 'c', credential_values: { api_key: 'k' } }],
    model_list: [
      entry(
        'a',
        'bedrock/a',
        { stop: 'x', extra_body: { a: 1 }, aws_region_name: 'r' },
        { mode: 'chat', max_input_tokens: 9 },
      ),
      entry('a', 'gpt-5', {
        litellm_credential_name: 'c',
        organization: 'o',
        extra_headers: { a: 'b' },
        max_tokens: 1,
      }),
      entry('w/*', 'openai/*', { custom_llm_provider: 'openai', num_retries: 1 }),
    ],
    search_tools,
    router_settings: {
      model_group_alias: { b: 'w/a', c: { model: 'a' } },
      fallbacks: [{ a: ['b'] }],
      default_fallbacks: ['a'],
    },
    litellm_settings: { callbacks: [{ websearch_interception: options }] },
    general_settings: { master_key: 'k', global_max_parallel_requests: 1 },
    keys: { a: { key: 'j' } },
  }
  const pathsOf = (node) =>
    node && typeof node === 'object'
      ? Object.keys(node).flatMap((key) => [[key], ...pathsOf(node[key]).map((path) => [key, ...path])])
      : []
  const replaced = (node, [key, ...rest], value) =>
    key === undefined
      ? value
      : Object.assign(Array.isArray(node) ? [...node] : { ...node }, { [key]: replaced(node?.[key], rest, value) })
  const odd = fc.constantFrom(
    undefined,
    null,
    '',
    '*',
    'os.environ/GONE',
    'os.environ/constructor',
    '__proto__',
    'constructor',
    [[]],
  )
  const changes = fc.array(fc.tuple(fc.constantFrom(...pathsOf(full)), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }))), {
    maxLength: 3,
  })
  const outcomes = new Set()
  fc.assert(
    fc.property(changes, (list) => {
      const data = list.reduce((node, [path, value]) => replaced(node, path, value), full)
      try {
        translate(toSetting(data, TOP), {})
        outcomes.add('translated')
      } catch (error) {
        expect(error).toMatchObject({ code: 'invalid_config' })
        outcomes.add('refused')
      }
    }),
    { seed: 1, numRuns: 1000 },
  )
  expect(outcomes.size).toBe(2)
})
