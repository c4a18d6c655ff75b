import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { AWS_ENV, converseModel, novaCitation, novaSearch } from '../kit/converse-model.ts'
import { runGateway } from '../kit/gateway.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, researches } from '../kit/scripts.ts'
import { standIn } from '../kit/searcher.ts'
import { readShared, sharedPath, sharedTest } from '../kit/shared.ts'
import { searchEngine } from '../kit/web.ts'

const QWEN = 'Qwen/Qwen2.5-1.5B-Instruct'
const QUESTION = '오늘 서울 날씨를 출처와 함께 알려 주세요.'
const MASTER_KEY = 'sk-local-web-search'
const messages = [{ role: 'user', content: QUESTION }]
const parameters = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] }
const strict = { strict: true, parameters: { ...parameters, additionalProperties: false } }
const forcing = (name, shape = strict) => ({
  tools: [{ type: 'function', function: { name, description: 'Finds pages on the web.', ...shape } }],
  tool_choice: { type: 'function', function: { name } },
})

const OWN_FILE = `
general_settings: { master_key: os.environ/LITELLM_MASTER_KEY }
litellm_settings:
  callbacks: [websearch_interception]
  websearch_interception_params: { enabled_providers: [bedrock, openai] }
search_tools:
  - { search_tool_name: web, litellm_params: { search_provider: searxng, api_base: os.environ/SEARXNG_URL } }
model_list:
  - model_name: bedrock-nova-micro
    litellm_params: { model: "bedrock/amazon.nova-micro-v1:0", drop_params: true }
  - model_name: bedrock-provider-search
    litellm_params: { model: "bedrock/us.amazon.nova-2-lite-v1:0" }
  - model_name: local-tool-model
    litellm_params: { model: openai/${QWEN}, api_base: os.environ/VLLM_API_BASE, api_key: os.environ/VLLM_API_KEY }
  - model_name: vllm-provider-search
    litellm_params: { model: hosted_vllm/${QWEN}, api_base: os.environ/VLLM_API_BASE, api_key: os.environ/VLLM_API_KEY }
`

const fileOf = (text) => join(scratch({ 'config.yaml': text }), 'config.yaml')

/** These files have the loop read result pages, so every result is on loopback, where the guard refuses it. */
async function loopbackEngine() {
  const engine = await searchEngine(() => [
    { url: `${engine.url}/seoul`, title: '서울 날씨', content: '오늘 서울은 맑습니다.' },
  ])
  return engine
}

describe.each([
  ['the hands-on file', sharedTest, () => sharedPath('samples/litellm-configs/00-hands-on.yaml')],
  ['a file like it', test, () => fileOf(OWN_FILE)],
])('%s', (_, test, file) => {
  async function start({ script = researches(1, '오늘 서울은 맑습니다 [1].'), server = chatModel } = {}) {
    const [vllm, bedrock, engine] = await Promise.all([server(script), converseModel(script), loopbackEngine()])
    const env = {
      ...AWS_ENV,
      AWS_REGION: 'us-east-1',
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: bedrock.url,
      LITELLM_MASTER_KEY: MASTER_KEY,
      VLLM_API_BASE: `${vllm.url}/v1`,
      VLLM_API_KEY: 'local-vllm-key',
      SEARXNG_URL: engine.url,
    }
    return { ...(await runGateway(file(), { env, apiKey: MASTER_KEY })), vllm, bedrock, engine }
  }

  for (const [model, upstream, name] of [
    ['local-tool-model', 'vllm', QWEN],
    ['bedrock-nova-micro', 'bedrock', 'amazon.nova-micro-v1:0'],
  ]) {
    for (const stream of [false, true]) {
      test(`A: the gateway searches for ${model}, with stream ${stream}`, async () => {
        const {
          openai,
          engine,
          [upstream]: { seen },
        } = await start()
        const request = { model, messages, ...forcing('litellm_web_search') }
        const { completions } = openai.chat
        const { choices } = await (stream
          ? completions.stream(request).finalChatCompletion()
          : completions.create(request))
        expect(choices[0].message.content).toBe(`오늘 서울은 맑습니다 ([127.0.0.1](${engine.url}/seoul)).`)
        expect(choices[0].message.tool_calls ?? []).toEqual([])
        expect(engine.requests).toMatchObject([{ method: 'GET', path: '/search', query: { format: 'json' } }])
        expect(seen.map((each) => [each.model ?? each.body.model, each.choice])).toEqual([
          [name, 'litellm_web_search'],
          [name, 'auto'],
        ])
        expect(seen[0].headers.authorization).toMatch(
          upstream === 'vllm' ? 'Bearer local-vllm-key' : 'us-east-1/bedrock',
        )
        expect(JSON.stringify(seen[0].body)).toMatch(/\d{4}-\d\d-\d\d/)
      })
    }

    test(`B: the client searches for ${model}`, async () => {
      const {
        openai,
        engine,
        [upstream]: { seen },
      } = await start()
      const { tools, tool_choice } = forcing('web_search')
      const first = await openai.chat.completions.create({ model, messages, tools, tool_choice })
      const { tool_calls } = first.choices[0].message
      expect(tool_calls).toMatchObject([{ function: { name: 'web_search' } }])
      const found = { role: 'tool', tool_call_id: tool_calls[0].id, content: '[{"snippet":"맑음"}]' }
      for (const content of [undefined, '']) {
        const history = [...messages, { role: 'assistant', content, tool_calls }, found]
        const second = await openai.chat.completions.create({ model, messages: history, tools })
        expect(second.choices[0].message.content).toBe('오늘 서울은 맑습니다 [1].')
        expect(seen.at(-1).results).toEqual([found.content])
      }
      expect(engine.requests).toEqual([])
    })
  }

  test('C: nobody searches', async () => {
    const { openai, engine } = await start()
    const request = { model: 'local-tool-model', messages, ...forcing('web_search', { parameters }) }
    const [{ finish_reason, message }] = (await openai.chat.completions.create(request)).choices
    expect([finish_reason, message.content ?? '', engine.requests]).toEqual(['tool_calls', '', []])
  })

  test('D: Bedrock searches', async () => {
    const citation = novaCitation('https://weather.test/seoul')
    let blocks = [...novaSearch('서울 날씨'), { text: '맑습니다' }, citation]
    const { openai, engine, bedrock } = await start({ script: () => ({ blocks, text: '.' }) })
    const request = { model: 'bedrock-provider-search', messages, web_search_options: {} }
    const ask = async () => (await openai.chat.completions.create(request)).choices[0].message
    expect(await ask()).toMatchObject({
      content: '맑습니다 ([weather.test](https://weather.test/seoul)).',
      provider_specific_fields: { citationsContent: [citation.citationsContent] },
    })
    expect(bedrock.seen[0].body.toolConfig).toEqual({ tools: [{ systemTool: { name: 'nova_grounding' } }] })
    blocks = []
    expect(await ask()).toHaveProperty('provider_specific_fields', null)
    expect(engine.requests).toEqual([])
  })

  test('E: vLLM searches', async () => {
    const { openai, engine, vllm } = await start({ script: answers('맑습니다.'), server: responsesModel })
    const request = {
      model: 'vllm-provider-search',
      input: QUESTION,
      instructions: 'Search once, then answer.',
      tools: [{ type: 'web_search_preview' }, { type: 'function', name: 'web_search_preview', parameters }],
      tool_choice: 'auto',
      temperature: 0,
    }
    expect((await openai.responses.create(request)).output_text).toBe('맑습니다.')
    expect(vllm.requests).toMatchObject([{ path: '/v1/responses', json: { ...request, model: QWEN } }])
    expect(engine.requests).toEqual([])
  })

  test('F: liveliness needs no key, and the models do', async () => {
    const { url } = await start()
    expect([(await fetch(`${url}/health/liveliness`)).status, (await fetch(`${url}/v1/models`)).status]).toEqual([
      200, 401,
    ])
  })
})

/** A gateway on a file with one model, `m`, and one SearXNG, `web`. */
async function onFile({ rest = '', options = '', env, results } = {}) {
  const [model, engine] = await Promise.all([
    chatModel(researches()),
    results ? searchEngine(results) : loopbackEngine(),
  ])
  const file = fileOf(`
model_list: [{ model_name: m, litellm_params: { model: openai/any, api_base: "${model.url}/v1" } }]
search_tools:
  - { search_tool_name: other, litellm_params: { search_provider: searxng, api_base: "${model.url}" } }
  - { search_tool_name: web, litellm_params: { search_provider: searxng, api_base: "${engine.url}", ${options} } }
${rest}`)
  const gateway = await runGateway(file, { env })
  const ask = () => gateway.openai.chat.completions.create({ model: 'm', messages, ...forcing('litellm_web_search') })
  return { ...gateway, engine, ask }
}

const OPTIONS = '{ enabled_providers: [openai], search_tool_name: web }'
const NESTED = `litellm_settings: { callbacks: [{ websearch_interception: ${OPTIONS} }] }`

for (const [name, run, text] of [
  ['the sample', sharedTest, () => readShared('samples/litellm-configs/01-vllm-alias.yaml')],
  [
    'a file like it',
    test,
    () => `
model_list: [{ model_name: office-model, litellm_params: { model: hosted_vllm/example-org/example-30b-a3b-fp8, api_base: "http://127.0.0.1:8001/v1" } }]
search_tools: [{ search_tool_name: paid, litellm_params: { search_provider: brave, api_key: os.environ/EXAMPLE_BRAVE_KEY } }]
litellm_settings: { success_callback: [websearch_interception], websearch_interception_params: { enabled_providers: [hosted_vllm] } }`,
  ],
]) {
  run(`a vLLM model behind an alias searches on Messages, with ${name} (B11)`, async () => {
    const model = await chatModel(researches())
    const brave = await standIn('brave', [`${model.url}/page`])
    const env = { EXAMPLE_BRAVE_KEY: 'key-of-brave', BRAVE_API_BASE: brave.url }
    const { anthropic } = await runGateway(fileOf(text().replace('http://127.0.0.1:8001', model.url)), { env })
    const tools = [{ type: 'web_search_20250305', name: 'web_search' }]
    const reply = await anthropic.messages.create({ model: 'office-model', max_tokens: 500, messages, tools })
    expect(reply.content[1]).toMatchObject({ type: 'web_search_tool_result', content: [{ url: `${model.url}/page` }] })
    expect(brave.requests).toHaveLength(1)
    expect(model.seen[0].body).toMatchObject({
      model: 'example-org/example-30b-a3b-fp8',
      tools: [{ type: 'function' }],
    })
  })
}

test.each([
  NESTED,
  `litellm_settings: { callbacks: [websearch_interception], websearch_interception_params: ${OPTIONS} }`,
  `litellm_settings: { callbacks: [websearch_interception] }\ncallback_settings: { websearch_interception: ${OPTIONS} }`,
])('the options of the callback hold wherever they stand (B27): %#', async (rest) => {
  const { ask, engine, warnings } = await onFile({ rest })
  expect((await ask()).choices[0].message.annotations).toHaveLength(1)
  expect([engine.queries, warnings]).toEqual([['tide times'], []])
})

test('a malformed callback is named with its line (B27)', async () => {
  const rest = 'litellm_settings: { callbacks: [{ websearch_interception: { enabled_providers: [{ a: 1 }] } }] }'
  await expect(onFile({ rest })).rejects.toThrow(/config\.yaml:6: .*enabled_providers/)
})

test("an engine's options reach it directly and through the loop (B28)", async () => {
  const options = 'api_key: key-of-searxng, engines: naver, language: ko, max_tokens_per_page: 9'
  const { ask, send, engine, warnings } = await onFile({ rest: NESTED, options })
  await send('/v1/search/web', { query: 'seoul' })
  await ask()
  const expected = { query: { engines: 'naver', language: 'ko' }, headers: { authorization: 'Bearer key-of-searxng' } }
  expect(engine.requests).toMatchObject([expected, expected])
  expect(warnings).toEqual([expect.stringContaining('max_tokens_per_page')])
})

for (const [name, run, text] of [
  ['the sample', sharedTest, () => readShared('samples/litellm-configs/04-search-only.yaml')],
  [
    'a file like it',
    test,
    () =>
      'search_tools: [{ search_tool_name: trial-search, litellm_params: { search_provider: searxng, api_base: "http://127.0.0.1:8888" } }]',
  ],
]) {
  run(`a file with no models searches, and only under the right name, with ${name} (B29)`, async () => {
    const engine = await searchEngine()
    const { send } = await runGateway(fileOf(text().replace('http://127.0.0.1:8888', engine.url)))
    expect((await send('/v1/search/trial-search', { query: 'tides' })).json.results).toHaveLength(2)
    expect((await send('/v1/search/another', { query: 'seoul' })).status).toBe(404)
    expect(engine.queries).toEqual(['tides'])
  })
}

test('quotes left around a blocked domain block that domain alone (B30)', async () => {
  const results = ['ads.test', 'news.test'].map((host) => ({ url: `https://${host}/`, title: host, content: 'Text' }))
  const { send } = await onFile({ results, env: { DOORNOTE_BLOCKED_DOMAINS: '"ads.test"' } })
  expect((await send('/v1/search/web', { query: 'news' })).json.results).toMatchObject([{ url: 'https://news.test/' }])
})
