import { describe, expect, test } from 'vitest'
import { KEY, runGateway, startGateway } from '../kit/gateway.ts'
import { geminiCompatibleModel } from '../kit/gemini-compatible-model.ts'
import { geminiModel, grounded, sendGeminiChunks } from '../kit/gemini-model.ts'
import { answers, calls, inOrder, refuses, researches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { article, site } from '../kit/web.ts'

const [A, B] = ['https://a.test/tides', 'https://b.test/seoul']
const CLAIMS = [['😀 안녕하세요. '], ['만조는 🌊 6시 42분입니다.', A], [' 서울은 맑습니다.', A, B], [' 끝.']]
const TEXT = CLAIMS.map(([text]) => text).join('')
const GENERATE = '/v1beta/models/m:generateContent'
const contents = [{ role: 'user', parts: [{ text: 'When is high tide?' }] }]
const plain = { model: 'm', messages: [{ role: 'user', content: 'Hi' }] }
const search = { search: true }
const atProvider = { web_search: 'provider' }

const onGemini = (model, options) => startGateway({ upstream: geminiModel, model, ...options })

describe.each([false, true])("Google's grounding, with stream %s", (stream) => {
  const start = (script) => onGemini(script, { settings: atProvider })

  test.each(['chat', 'responses'])('%s gets a link after each claim', async (inbound) => {
    const { text } = await SDK_CLIENTS[inbound](await start(grounded(CLAIMS)), stream).say('만조?', search)
    const [a, b] = [`([a.test](${A}))`, `([b.test](${B}))`]
    expect(text).toBe(`😀 안녕하세요. 만조는 🌊 6시 42분입니다. ${a} 서울은 맑습니다. ${a} ${b} 끝.`)
  })

  test('Messages gets a block for each claim, and no title as a quote', async () => {
    const { anthropic } = await start(grounded(CLAIMS))
    const request = { ...plain, max_tokens: 99, tools: [{ type: 'web_search_20250305', name: 'web_search' }] }
    const { content, usage } = await (stream
      ? anthropic.messages.stream(request).finalMessage()
      : anthropic.messages.create(request))
    const blocks = content.slice(2)
    expect(blocks.map(({ text, citations }) => [text, ...(citations ?? []).map(({ url }) => url)])).toEqual(CLAIMS)
    expect([blocks[1].citations[0].cited_text, usage.server_tool_use.web_search_requests]).toEqual(['', 1])
  })

  test.each(Object.keys(SDK_CLIENTS))("%s goes on after Google's search beside a call of its own", async (inbound) => {
    const parts = [{ toolCall: { id: 's', args: { queries: ['tide times'] } } }, { toolResponse: { id: 's' } }]
    const first = grounded(CLAIMS, { parts, calls: [{ id: 'c1', name: 'clock', arguments: {} }] })
    const gateway = await start(inOrder(first, answers('Soon.')))
    const { say, answer } = SDK_CLIENTS[inbound](gateway, stream)
    const options = { ...search, tools: ['clock'] }
    expect((await answer((await say('How long?', options)).calls[0], '06:00', options)).text).toBe('Soon.')
    const sent = gateway.model.seen[1].body.contents.flatMap((content) => content.parts)
    expect(sent).toEqual(expect.arrayContaining(parts))
    expect(sent.find((part) => part.functionCall).thoughtSignature).toMatch(/^Signed/)
  })

  test('offsets that miss the text of their segment are mended by it', async () => {
    const step = grounded(CLAIMS)()
    step.candidate.groundingMetadata.groundingSupports[0].segment.endIndex = 30
    const { text } = await SDK_CLIENTS.chat(await start(() => step), stream).say('만조?', search)
    expect(text).toContain('42분입니다. ([a.test]')
  })

  test("a translated turn keeps Google's search suggestions for a Gemini client", async () => {
    const { google } = await start(grounded(CLAIMS))
    const request = { model: 'm:online', contents }
    let reply = !stream && (await google.models.generateContent(request))
    if (stream) for await (reply of await google.models.generateContentStream(request));
    expect(reply.candidates[0].groundingMetadata.searchEntryPoint.renderedContent).toContain('tide times')
  })
})

test("a request passes through with only the model's name changed", async () => {
  const { send, model, engine } = await onGemini(grounded(CLAIMS), { settings: atProvider })
  const body = { contents, tools: [{ google_search: {} }, { urlContext: {} }], generationConfig: { candidateCount: 2 } }
  const { json } = await send(GENERATE, body)
  expect(json).toMatchObject({ modelVersion: 'm', candidates: [grounded(CLAIMS)().candidate] })
  const chunks = (await send('/v1beta/models/m:streamGenerateContent', body)).json
  expect(chunks.map(({ candidates }) => candidates[0].content.parts[0].text).join('')).toBe(TEXT)
  expect([model.seen.map((seen) => seen.body), engine.queries]).toEqual([[body, body], []])
})

test('a stream that passes through and breaks off ends in an error', async () => {
  const chunk = { candidates: [{ content: { parts: [{ text: 'High' }] } }] }
  const { send } = await onGemini(() => ({ raw: (response) => sendGeminiChunks(response, [chunk]) }))
  const { json } = await send('/v1beta/models/m:streamGenerateContent', { contents })
  expect(json).toMatchObject([chunk, { error: { code: 502 } }])
})

test("the signature on an answer's text goes back after a search", async () => {
  const gateway = await onGemini(researches())
  const { say } = SDK_CLIENTS.chat(gateway, true)
  await say('When is high tide?', search)
  await say('Sure?', search)
  const parts = gateway.model.seen.at(-1).body.contents.flatMap((content) => content.parts)
  expect(parts.flatMap((part) => part.thoughtSignature ?? [])).toEqual([...gateway.model.signatures].slice(0, 2))
})

test("a call that another model made gets Google's placeholder, and not that model's signature", async () => {
  const other = await geminiModel(calls('clock'))
  const config = { models: { other: { ...other.settings, model: 'gemini/gemini-other' } } }
  const { openai, model } = await onGemini(answers('Six.'), { config })
  const tools = [{ type: 'function', function: { name: 'clock' } }]
  const [{ message }] = (await openai.chat.completions.create({ ...plain, model: 'other', tools })).choices
  const result = { role: 'tool', tool_call_id: message.tool_calls[0].id, content: '6' }
  await openai.chat.completions.create({ ...plain, tools, messages: [...plain.messages, message, result] })
  expect(model.seen[0].body.contents[1].parts[0].thoughtSignature).toBe('skip_thought_signature_validator')
})

test("Google's search is refused under a domain rule", async () => {
  const config = { keys: { tests: { key: KEY, blocked_domains: ['b.test'] } } }
  const { send, model } = await onGemini(answers('Never.'), { settings: atProvider, config })
  expect((await send(GENERATE, { contents, tools: [{ googleSearch: {} }] })).json.error.message).toContain(
    'A domain rule',
  )
  expect(model.requests).toEqual([])
})

test.each([{}, { generationConfig: { candidateCount: 2 } }])(
  "Google's search is refused beside private text, with %j",
  async (fields) => {
    const secret = 'The merger with Bluefin closes under contract KX-99-20417 in the spring.'
    const web = await site({ '/': article('Plans', secret) })
    const script = inOrder(calls('fetch_url', { url: web.url }), answers(secret))
    const hosted = await geminiModel(answers('Never.'))
    const config = { models: { hosted: { ...hosted.settings, ...atProvider } } }
    const { send } = await startGateway({ model: script, site: web, config })
    const asked = [{ role: 'user', parts: [{ text: `Read ${web.url}` }] }]
    const { json } = await send(GENERATE, { contents: asked, tools: [{ urlContext: {} }] })
    const history = [...asked, json.candidates[0].content, ...contents]
    const reply = await send('/v1beta/models/hosted:generateContent', {
      contents: history,
      tools: [{ googleSearch: {} }],
      ...fields,
    })
    expect([reply.json.error.message, hosted.requests]).toEqual([expect.stringMatching(/private/), []])
  },
)

test.each(['', '/', '/v1beta', '/v1beta/openai', '/v1beta/openai/', '/v1beta/openai/chat/completions'])(
  'the base URL may end in "%s"',
  async (path) => {
    const model = await geminiModel(answers('Hi.'))
    const { openai } = await runGateway({ models: { m: { ...model.settings, base_url: model.url + path } } })
    await openai.chat.completions.create(plain)
    expect(model.requests).toMatchObject([{ path: '/v1beta/models/gemini-3-pro:generateContent' }])
  },
)

test('a proxy that serves only the compatible endpoint is called there', async () => {
  const gateway = await startGateway({ upstream: geminiCompatibleModel, settings: { api: undefined } })
  expect((await SDK_CLIENTS.chat(gateway, false).say('Tides?', search)).cited).toHaveLength(1)
  expect((await SDK_CLIENTS.gemini(gateway, true).say('Tides?')).text).toContain('06:42')
  expect(gateway.model.requests.at(-1)).toMatchObject({
    path: '/v1beta/openai/chat/completions',
    headers: { authorization: 'Bearer upstream-key' },
  })
})

test('settings that were written for the compatible endpoint still apply', async () => {
  const google = { thinking_config: { thinking_budget: 800 }, cached_content: 'cachedContents/1' }
  const extra_body = { temperature: 0.2, top_p: 0.5, max_tokens: 64, stop: 'END', user: 'u', extra_body: { google } }
  const { openai, send, model } = await onGemini(answers('Hi.'), { settings: { extra_body, drop_params: ['seed'] } })
  await openai.chat.completions.create({ ...plain, temperature: 1, seed: 1, top_k: 5 })
  await send(GENERATE, { contents, generationConfig: { temperature: 1, seed: 1, topK: 5 } })
  const generationConfig = {
    temperature: 1,
    topP: 0.5,
    topK: 5,
    maxOutputTokens: 64,
    stopSequences: ['END'],
    thinkingConfig: google.thinking_config,
  }
  expect(model.seen.map(({ body }) => [body.generationConfig, body.cached_content])).toEqual(
    Array(2).fill([generationConfig, 'cachedContents/1']),
  )
})

test.each([
  ['gemini-3-pro', 'low', { includeThoughts: true, thinkingLevel: 'LOW' }],
  ['gemini-2.5-flash', 'medium', { includeThoughts: true, thinkingBudget: 8192 }],
  ['gemini-2.5-flash', 'none', { thinkingBudget: 0 }],
])('%s gets the effort %s', async (name, reasoning_effort, thinkingConfig) => {
  const { openai, model } = await onGemini(answers('Hi.'), { settings: { model: `gemini/${name}` } })
  await openai.chat.completions.create({ ...plain, reasoning_effort })
  expect(model.seen[0].body.generationConfig).toEqual({ thinkingConfig })
})

test('a penalty that the model refuses is left out', async () => {
  const refusal = refuses(400, { error: { code: 400, message: 'Penalty is not enabled for models/gemini-3-pro' } })
  const { openai, model } = await onGemini(inOrder(refusal, answers('Hi.')))
  await openai.chat.completions.create({ ...plain, frequency_penalty: 0.5 })
  expect(model.seen.map(({ body }) => body.generationConfig)).toEqual([{ frequencyPenalty: 0.5 }, {}])
})

test.each([
  [refuses(200, { promptFeedback: { blockReason: 'SAFETY' } }), 200, /content_filter/],
  [answers('', { stop: 'MALFORMED_FUNCTION_CALL' }), 502, /MALFORMED_FUNCTION_CALL/],
  [
    refuses(400, { error: { message: 'The input token count (9) exceeds the maximum number of tokens allowed (8).' } }),
    400,
    /context_length_exceeded/,
  ],
])('a reply that is no answer says why (%#)', async (script, status, cause) => {
  const { send } = await onGemini(script)
  expect(await send('/v1/chat/completions', plain)).toMatchObject({ status, text: expect.stringMatching(cause) })
})

test("the wait in the body of Google's 429 reaches the client", async () => {
  const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '34s' }]
  const error = { code: 429, message: 'Quota.', status: 'RESOURCE_EXHAUSTED', details }
  const { json, headers } = await (await onGemini(refuses(429, { error }))).send(GENERATE, { contents })
  expect([json.error, headers.get('retry-after')]).toEqual([error, '34'])
})
