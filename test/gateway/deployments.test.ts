import { AzureOpenAI } from 'openai'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { estimateTokens } from '../../src/evidence/estimate-tokens.ts'
import { azureBaseUrl } from '../../src/models/providers/azure.ts'
import { MODEL_RETRY_POLICY } from '../../src/models/providers/target.ts'
import { chatModel, chunkOf, sendChunks } from '../kit/chat-model.ts'
import { converseModel } from '../kit/converse-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { answers, inOrder, refuses, researches, searches } from '../kit/scripts.ts'

const plain = { model: 'm', messages: [{ role: 'user', content: 'When is high tide?' }] }
const online = { ...plain, web_search_options: {} }
const fails = (status, headers) => refuses(status, { error: { message: `Failed with ${status}` } }, headers)
const hangsUp = () => ({ raw: (response) => response.destroy() })
const staysSilent = () => ({ raw() {} })

afterEach(() => vi.useRealTimers())

/** The model `m` follows `script`, and falls back on a model that follows `spareScript`. */
async function withFallback(script, spareScript, { upstream = chatModel, spareSettings, settings, ...rest } = {}) {
  const spare = await upstream(spareScript)
  const config = { models: { spare: { ...spare.settings, ...spareSettings } } }
  const gateway = await startGateway({
    model: script,
    settings: { fallbacks: ['spare'], ...settings },
    config,
    ...rest,
  })
  return { ...gateway, spare, ask: (request = plain) => gateway.send('/v1/chat/completions', request) }
}

describe.each([
  ['passing through', plain],
  ['streaming through', { ...plain, stream: true }],
  ['in the loop', online],
])('%s', (_, request) => {
  test.each([
    ['429', fails(429)],
    ['500', fails(500)],
    ['529', fails(529)],
    ['a dead connection', hangsUp],
  ])('%s is tried again', async (_, failure) => {
    const { send, model } = await startGateway({ model: inOrder(failure, answers('Done.')), settings: { retries: 1 } })
    expect(await send('/v1/chat/completions', request)).toMatchObject({
      status: 200,
      text: expect.stringContaining('Done.'),
    })
    expect(model.seen).toHaveLength(2)
  })

  test('a refusal of the request is final', async () => {
    const { ask, model, spare } = await withFallback(fails(400), answers('Spare.'), { settings: { retries: 2 } })
    expect((await ask(request)).status).toBe(400)
    expect([model.seen.length, spare.seen.length]).toEqual([1, 0])
  })

  test('when all fail, the client hears of the model that it asked for', async () => {
    const { ask, model, spare } = await withFallback(fails(429), hangsUp, { settings: { retries: 1 } })
    expect((await ask(request)).status).toBe(429)
    expect([model.seen.length, spare.seen.length]).toEqual([2, 2])
  })
})

const breaks = () => ({ raw: (response) => sendChunks(response, [chunkOf({ content: 'Half' })], '') })

test('a reply that breaks off before the client has any of it is asked for again', async () => {
  const { ask } = await withFallback(breaks, answers('Spare.'))
  expect((await ask(online)).json.choices[0].message.content).toBe('Spare.')
})

test('a stream that has begun is not tried again', async () => {
  const { ask, spare } = await withFallback(breaks, answers('Spare.'))
  expect((await ask({ ...online, stream: true })).text).toMatch(/Half[\s\S]*"error"/)
  expect(spare.seen).toEqual([])
})

test.each([{ 'retry-after': '1' }, { 'retry-after-ms': '1000', 'retry-after': '60' }])(
  '%j is waited for',
  async (headers) => {
    let opensAt
    const limited = () => {
      opensAt ??= Date.now() + 1000
      return Date.now() < opensAt ? fails(429, headers)() : { text: 'Done.' }
    }
    const { send } = await startGateway({ model: limited, settings: { retries: 1 } })
    expect((await send('/v1/chat/completions', plain)).status).toBe(200)
  },
)

test('a longer Retry-After goes to the client', async () => {
  const seconds = String(MODEL_RETRY_POLICY.maxWaitSeconds + 5)
  const { send, model } = await startGateway({
    model: fails(429, { 'retry-after': seconds }),
    settings: { retries: 2 },
  })
  const reply = await send('/v1/chat/completions', plain)
  expect([reply.status, reply.headers.get('retry-after'), model.seen.length]).toEqual([429, seconds, 1])
})

test.each([
  ['sent a Retry-After', fails(429, { 'retry-after': '86400' }), MODEL_RETRY_POLICY.maxCooldownSeconds * 1000, {}],
  ['timed out', staysSilent, MODEL_RETRY_POLICY.cooldown.firstSeconds * 1000, { timeout: 1 }],
])('a model that %s is tried last for a while', async (_, failure, milliseconds, settings) => {
  const { ask } = await withFallback(inOrder(failure, answers('Own.')), answers('Spare.'), { settings })
  const answer = async () => (await ask()).json.choices[0].message.content
  expect([await answer(), await answer()]).toEqual(['Spare.', 'Spare.'])
  vi.setSystemTime(Date.now() + milliseconds + 1)
  expect(await answer()).toBe('Own.')
})

test('deployments take turns, and a turn stays with one', async () => {
  const second = await chatModel(researches())
  const { openai, model } = await startGateway({ settings: { deployments: [{ base_url: second.settings.base_url }] } })
  await openai.chat.completions.create(online)
  expect([model.seen.length, second.seen.length]).toEqual([2, 0])
  await openai.chat.completions.create(online)
  expect([model.seen.length, second.seen.length]).toEqual([2, 2])
})

describe('a fallback that takes over after a search', () => {
  const failsLater = () => inOrder(searches('tide times'), fails(503))
  const results = Array.from({ length: 5 }, (_, page) => ({
    url: `https://tides.test/${page}`,
    title: `Tides ${page}`,
    content: Array.from({ length: 30 }, (_, line) => `항구 ${page}-${line}의 high tide는 ${page + line}시입니다.`).join(
      ' ',
    ),
  }))

  test.each([chatModel, converseModel])('reads its results, and keeps the turn (%#)', async (upstream) => {
    const { ask, model, spare, engine } = await withFallback(failsLater(), researches(2), { upstream })
    expect((await ask(online)).json.choices[0].message.annotations).toHaveLength(1)
    expect(engine.queries).toEqual(['tide times', 'tide times 2'])
    expect(spare.seen[0].results[0]).toContain('06:42')
    expect([model.seen.length, spare.seen.length]).toEqual([2, 2])
  })

  test('gets a request that fits its own context and output limit', async () => {
    const { ask, model, spare } = await withFallback(failsLater(), answers('Done.'), {
      results,
      settings: { context_window: 100_000 },
      spareSettings: { context_window: 1200, max_output_tokens: 300 },
    })
    expect((await ask({ ...online, max_tokens: 8000 })).status).toBe(200)
    expect(estimateTokens(model.seen[1].text)).toBeGreaterThan(1200)
    expect(estimateTokens(spare.seen[0].text)).toBeLessThan(1200 - 300)
    expect(spare.seen[0]).toMatchObject({ body: { max_tokens: 300 }, text: expect.stringContaining('high tide') })
  })

  test('reads them as text where it calls no tools', async () => {
    const { ask, spare, engine } = await withFallback(failsLater(), answers('Done.'), {
      spareSettings: { tool_calling: false },
    })
    expect((await ask(online)).status).toBe(200)
    expect(spare.seen).toMatchObject([{ tools: [], text: expect.stringContaining('06:42') }])
    expect(engine.queries).toHaveLength(1)
  })

  test('is left out where its search is off, and the client is told not to search again', async () => {
    const { ask, spare } = await withFallback(failsLater(), answers('Done.'), { spareSettings: { web_search: 'off' } })
    const reply = await ask(online)
    expect([reply.status, reply.headers.get('x-should-retry'), spare.seen]).toEqual([503, 'false', []])
  })
})

describe('a field that binds the answer', () => {
  const biased = { ...plain, logit_bias: { 42: -100 } }

  test('is refused by name in another format, unless it is empty or the config drops it', async () => {
    const options = { upstream: converseModel, model: answers('Done.') }
    const { send } = await startGateway(options)
    expect(await send('/v1/chat/completions', biased)).toMatchObject({
      status: 400,
      json: { error: { param: 'logit_bias' } },
    })
    expect((await send('/v1/chat/completions', { ...plain, logit_bias: {}, seed: 1 })).status).toBe(200)
    const dropping = await startGateway({ ...options, settings: { drop_params: ['logit_bias'] } })
    expect((await dropping.send('/v1/chat/completions', biased)).status).toBe(200)
  })

  test("rules out a fallback of another format, but not the model's own retries", async () => {
    const { ask, model } = await withFallback(inOrder(fails(500), answers('Own.')), answers('Spare.'), {
      upstream: converseModel,
      settings: { retries: 1 },
    })
    expect((await ask(biased)).json.choices[0].message.content).toBe('Own.')
    expect(model.seen[1].body.logit_bias).toEqual(biased.logit_bias)
  })
})

test.each([
  [{ max_output_tokens: 4000, extra_body: { max_tokens: 200 } }, undefined, 200],
  [{ max_output_tokens: 4000, extra_body: { max_tokens: 200 } }, 900, 900],
  [{ max_output_tokens: 4000, extra_body: { max_tokens: 9000 } }, undefined, 4000],
  [{ max_output_tokens: 4000 }, 9000, 4000],
  [{}, undefined, undefined],
])('with %j, a client that asks for %s tokens is given %s', async (settings, max_tokens, limit) => {
  const { openai, model } = await startGateway({ model: answers('Done.'), settings })
  await openai.chat.completions.create({ ...online, max_tokens })
  expect(model.seen[0].body.max_tokens).toBe(limit)
})

describe('Azure', () => {
  async function onAzure(settings) {
    const azure = await chatModel(answers('Done.'))
    const env = { AZURE_OPENAI_ENDPOINT: `${azure.url}/`, AZURE_OPENAI_API_KEY: 'key-of-azure' }
    const { openai } = await startGateway({ env, config: { models: { a: { model: 'azure/my-gpt', ...settings } } } })
    await openai.chat.completions.create({ ...plain, model: 'a', max_tokens: 9 })
    return azure
  }

  test('is called on its v1 path, with its own key header', async () => {
    const [{ url, headers, json }] = (await onAzure()).requests
    expect([url, headers['api-key'], headers.authorization]).toEqual([
      '/openai/v1/chat/completions',
      'key-of-azure',
      undefined,
    ])
    expect(json).toMatchObject({ model: 'my-gpt', max_completion_tokens: 9 })
  })

  test("with a dated api_version is called where OpenAI's SDK calls it", async () => {
    const apiVersion = '2025-04-01-preview'
    const azure = await onAzure({ api_version: apiVersion })
    const client = new AzureOpenAI({
      endpoint: azure.url,
      baseURL: null,
      apiKey: 'key-of-azure',
      apiVersion,
      maxRetries: 0,
    })
    await client.chat.completions.create({ ...plain, model: 'my-gpt' })
    await client.responses.create({ model: 'my-gpt', input: 'Hi' }).catch(() => {})
    const [ours, chat, responses] = azure.requests.map(({ url }) => url)
    expect(ours).toBe(chat)
    expect(azureBaseUrl(azure.url, apiVersion, 'my-gpt', 'responses').replace('?', '/responses?')).toBe(
      azure.url + responses,
    )
  })

  test.each([
    ['/openai', undefined, 'chat-completions', '/openai/v1'],
    ['/openai/v1', '2024-10-21', 'chat-completions', '/openai/v1'],
    ['/proxy', 'preview', 'responses', '/proxy/openai/v1?api-version=preview'],
    [
      '/openai/deployments/other?api-version=2024-10-21',
      undefined,
      'chat-completions',
      '/openai/deployments/other?api-version=2024-10-21',
    ],
    ['/openai/deployments/other?api-version=2024-10-21', undefined, 'responses', '/openai/v1'],
  ])('at %s with version %s serves %s under %s', (path, version, format, base) => {
    expect(azureBaseUrl(`https://azure.test${path}`, version, 'my-gpt', format)).toBe(`https://azure.test${base}`)
  })
})
