import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { DoornoteError } from '../../src/core/error.ts'
import { arrayStream, eventStream } from '../../src/models/formats/gemini/serve/chunk-stream.ts'
import { chunkOf, sendChunks } from '../kit/chat-model.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { answers, calls, inOrder, inPieces, researches, searches } from '../kit/scripts.ts'
import { sendJson } from '../kit/serve.ts'
import { article, site, TIDES } from '../kit/web.ts'

const GENERATE = '/v1beta/models/m:generateContent'
const STREAM = '/v1beta/models/m:streamGenerateContent'
const contents = [{ role: 'user', parts: [{ text: 'When is high tide?' }] }]
const SEARCH = { tools: [{ googleSearch: {} }] }
const CLOCK = { functionDeclarations: [{ name: 'clock' }] }

async function generate(google, config, stream, asked = contents) {
  const request = { model: 'm', contents: asked, config }
  const chunks = []
  if (stream) for await (const chunk of await google.models.generateContentStream(request)) chunks.push(chunk)
  else chunks.push(await google.models.generateContent(request))
  const parts = chunks.flatMap(({ candidates }) => candidates[0].content.parts)
  const text = parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('')
  return { ...chunks.at(-1).candidates[0], parts, text }
}

const spanOf = (text, { startIndex = 0, endIndex }) => Buffer.from(text).toString('utf8', startIndex, endIndex)

describe.each([false, true])('with stream %s', (stream) => {
  test('grounding spans Korean and emoji in UTF-8 bytes, and the text has no markers', async () => {
    const written =
      '🌊 High tide at the harbour is at 06:42 [1]. 😀😀! 오늘 서울은 맑고 최고 기온은 영상 3도입니다 [2].'
    const { google } = await startGateway({ model: researches(1, inPieces(written)) })
    const { text, groundingMetadata } = await generate(google, SEARCH, stream)
    expect(text).toBe(written.replace(/ \[\d\]/g, ''))
    const { webSearchQueries, groundingChunks, groundingSupports } = groundingMetadata
    expect(webSearchQueries).toEqual(['tide times'])
    expect(groundingChunks).toEqual(TIDES.map(({ url: uri, title }) => ({ web: { uri, title } })))
    expect(groundingSupports).toMatchObject([
      { groundingChunkIndices: [0], doornote: [{ quote: TIDES[0].content, match: 'found' }] },
      { groundingChunkIndices: [1] },
    ])
    expect(groundingSupports.map(({ segment }) => spanOf(text, segment))).toEqual([
      expect.stringMatching(/^🌊 High tide at the harbour is at 06:42\.?$/),
      expect.stringMatching(/^오늘 서울은 맑고 최고 기온은 영상 3도입니다\.?$/),
    ])
  })

  test('every segment is the bytes that it names, whatever the model writes', async () => {
    let written
    const { google } = await startGateway({ model: (seen) => researches(1, inPieces(written, 2))(seen) })
    const word = fc.constantFrom(
      ...TIDES.map(({ content }) => content),
      '😀',
      '한',
      '.',
      ' ',
      '\n',
      ' [1]',
      '[2]',
      '[9]',
    )
    const property = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 10 }), async (words) => {
      written = words.join('')
      const { text, groundingMetadata } = await generate(google, SEARCH, stream)
      for (const { segment } of groundingMetadata.groundingSupports) expect(spanOf(text, segment)).toBe(segment.text)
    })
    await fc.assert(property, { seed: 19, numRuns: 25 })
  })

  test('urlContext reads the pages, and says which it could not', async () => {
    const web = await site({
      '/': article('Tides', 'High tide at the harbour is at 06:42 today, and low tide at noon.'),
    })
    const urls = [`${web.url}/`, `${web.url}/gone`]
    const fetches = () => ({ calls: urls.map((url) => ({ name: 'fetch_url', arguments: { url } })) })
    const { google, model } = await startGateway({ site: web, model: inOrder(fetches, answers('At 06:42 [1].')) })
    const reply = await generate(google, { tools: [{ urlContext: {} }] }, stream, `Compare ${urls.join(' and ')}`)
    expect(model.seen[0].tools).toEqual(['fetch_url'])
    expect(reply.urlContextMetadata.urlMetadata).toEqual([
      { retrievedUrl: urls[0], urlRetrievalStatus: 'URL_RETRIEVAL_STATUS_SUCCESS' },
      { retrievedUrl: urls[1], urlRetrievalStatus: 'URL_RETRIEVAL_STATUS_ERROR' },
    ])
    expect(reply.groundingMetadata.groundingChunks).toEqual([{ web: { uri: urls[0], title: 'Tides' } }])
  })

  test('thoughts come only when asked for, and a segment names its part', async () => {
    const model = (seen) => ({ ...researches()(seen), reasoning: 'Hm.' })
    const { google } = await startGateway({ model })
    expect((await generate(google, SEARCH, stream)).parts.some(({ thought }) => thought)).toBe(false)
    const reply = await generate(google, { ...SEARCH, thinkingConfig: { includeThoughts: true } }, stream)
    expect(reply.parts[0]).toMatchObject({ thought: true, text: expect.stringContaining('Hm.') })
    expect(reply.groundingMetadata.groundingSupports[0].segment.partIndex).toBe(stream ? undefined : 1)
  })

  test("in the SDK's chat, a follow-up still has the earlier sources", async () => {
    const told = answers(inPieces('High tide is at 06:42 [1]. Bring boots.'))
    const { google, model } = await startGateway({ model: inOrder(searches('tides'), told) })
    const chat = google.chats.create({ model: 'm', config: SEARCH })
    if (stream) for await (const _ of await chat.sendMessageStream({ message: 'High tide?' }));
    else await chat.sendMessage({ message: 'High tide?' })
    const { candidates } = await chat.sendMessage({ message: 'Sure?' })
    expect(model.seen[2].results).toEqual([expect.stringContaining(TIDES[0].content)])
    expect(model.seen[2].text).toContain('06:42 [1]. Bring boots.')
    expect(candidates[0].groundingMetadata.groundingChunks[0].web.uri).toBe(TIDES[0].url)
  })
})

test('a model that calls no tools is given the pages of urlContext', async () => {
  const web = await site({ '/': article('Tides', 'High tide at the harbour is at 06:42 today, and low tide at noon.') })
  const settings = { tool_calling: false }
  const { google, model } = await startGateway({ site: web, settings, model: answers('At 06:42 [1].') })
  await generate(google, { tools: [{ urlContext: {} }] }, false, `What does ${web.url}/ say?`)
  expect(model.seen).toMatchObject([{ text: expect.stringContaining('low tide at noon') }])
})

test("a client that drops a call's id still gets the search and the thinking beside it back", async () => {
  const both = () => ({
    reasoning: 'Both.',
    calls: [
      { name: 'web_search', arguments: { query: 'tides' } },
      { name: 'clock', arguments: {} },
    ],
  })
  const { google, model } = await startGateway({ upstream: messagesModel, model: inOrder(both, answers('Soon.')) })
  const config = { tools: [{ googleSearch: {} }, CLOCK], thinkingConfig: { thinkingBudget: 2000 } }
  const [{ thoughtSignature }] = (await generate(google, config)).parts
  const later = [
    { role: 'model', parts: [{ functionCall: { name: 'clock', args: {} }, thoughtSignature }] },
    { role: 'user', parts: [{ functionResponse: { name: 'clock', response: { hour: 6 } } }] },
  ]
  expect((await generate(google, config, false, [...contents, ...later])).text).toBe('Soon.')
  expect(model.seen[1].results).toEqual([expect.stringContaining('06:42'), '{"hour":6}'])
  expect(model.seen[1].body.messages[1].content[0]).toMatchObject({ type: 'thinking', thinking: 'Both.' })
})

test("Google's schemas, snake case, single values and dotted names reach any model", async () => {
  const { send, model } = await startGateway({ model: (seen) => calls(seen.tools[0], { zone: 'KST' })() })
  const parameters = {
    type: 'OBJECT',
    properties: {
      days: { type: 'ARRAY', items: { type: 'INTEGER' }, max_items: '3' },
      my_zone: { type: 'STRING', nullable: true },
    },
    property_ordering: ['my_zone', 'days'],
  }
  const { json } = await send(GENERATE, {
    system_instruction: { parts: { text: 'Be brief.' } },
    contents: { parts: [{ text: 'Time?' }, { inline_data: { mime_type: 'image/png', data: '-_8=' } }] },
    tools: { function_declarations: [{ name: 'time.now', parameters }] },
    generation_config: { max_output_tokens: 50, top_k: 3, stop_sequences: 'END' },
    safetySettings: [{ category: 'HARM_CATEGORY_HARASSMENT', threshold: 'BLOCK_NONE' }],
  })
  expect(json.candidates[0].content.parts).toMatchObject([
    { functionCall: { name: 'time.now', args: { zone: 'KST' } } },
  ])
  const { body } = model.seen[0]
  expect(body).toMatchObject({ max_tokens: 50, stop: ['END'], messages: [{ content: 'Be brief.' }, {}] })
  expect(body.messages[1].content[1].image_url.url).toBe('data:image/png;base64,+/8=')
  expect(JSON.stringify(body.tools[0].function.parameters)).toBe(
    '{"type":"object","properties":{"my_zone":{"anyOf":[{"type":"string"},{"type":"null"}]},"days":{"type":"array","maxItems":3,"items":{"type":"integer"}}}}',
  )
})

test('responses are paired with calls by id, else by name and order', async () => {
  const { google, model } = await startGateway({ model: answers('Done.') })
  const call = (zone, id) => ({ functionCall: { id, name: 'clock', args: { zone } } })
  const response = (output, id) => ({ functionResponse: { id, name: 'clock', response: { output } } })
  const later = [
    { role: 'model', parts: [call('A', 'a'), call('B'), call('C', 'c')] },
    { role: 'user', parts: [response('C', 'c'), response('A', 'a'), response('B')] },
  ]
  await generate(google, { tools: [CLOCK] }, false, [...contents, ...later])
  const [, { tool_calls: made }, ...results] = model.seen[0].body.messages
  const zoneOf = (id) => JSON.parse(made.find((each) => each.id === id).function.arguments).zone
  expect(results.map(({ tool_call_id, content }) => zoneOf(tool_call_id) + content)).toEqual(['CC', 'AA', 'BB'])
})

test('the mode NONE takes the functions away and leaves the search', async () => {
  const { google, model, engine } = await startGateway()
  await generate(google, { tools: [...SEARCH.tools, CLOCK], toolConfig: { functionCallingConfig: { mode: 'NONE' } } })
  expect([model.seen[0].tools, engine.queries]).toEqual([['web_search', 'fetch_url'], ['tide times']])
})

test('arguments that are not JSON end the reply as Google would', async () => {
  const { google } = await startGateway({ model: calls('clock', '{"zone":oops}') })
  expect(await generate(google, { tools: [CLOCK] })).toMatchObject({ finishReason: 'MALFORMED_FUNCTION_CALL' })
})

test('a failed search is named, and does not look like one that found nothing', async () => {
  const { send } = await startGateway({ results: (_, response) => void sendJson(response, {}, 400) })
  const { json } = await send(GENERATE, { contents, ...SEARCH })
  expect(json.doornote.errors).toMatchObject([{ tool: 'web_search', code: 'search_failed' }])
  expect(json.candidates[0].groundingMetadata).toBeUndefined()
})

test.each([
  [{ contents: [] }, 'contents: must not be empty'],
  [{ contents: [{ role: 'robot', parts: [{ text: 'Hi' }] }] }, 'contents[0].role'],
  [{ contents: [{ parts: [{ functionResponse: { name: 'clock' } }] }] }, 'answers no functionCall'],
  [{ contents: [{ parts: [{ inlineData: { mimeType: 'video/mp4', data: 'AA==' } }] }] }, 'video/mp4'],
  [{ tools: [{ codeExecution: {} }] }, 'codeExecution'],
  [{ tools: [{ googleSearch: { timeRangeFilter: {} } }] }, 'timeRangeFilter'],
  [{ generationConfig: { candidateCount: 2 } }, 'candidateCount'],
  [{ generationConfig: { responseModalities: ['IMAGE'] } }, 'responseModalities'],
  [{ cachedContent: 'cachedContents/1' }, 'cachedContent'],
  [{ safetySettings: [{ threshold: 'BLOCK_LOW_AND_ABOVE' }] }, 'safetySettings'],
])("%j is refused by name, in Google's shape", async (fields, name) => {
  const { send, model } = await startGateway()
  const { json } = await send(GENERATE, { contents, ...fields })
  expect(json).toEqual({ error: { code: 400, status: 'INVALID_ARGUMENT', message: expect.stringContaining(name) } })
  expect(model.requests).toEqual([])
})

test('the key may be in the URL, is not logged, and is needed', async () => {
  const { url, logs, stop } = await startGateway({ model: answers('Hi.') })
  const { send } = clientsOf(url, 'a-wrong-key')
  expect((await send(`${GENERATE}?key=${KEY}`, { contents }, { authorization: '' })).status).toBe(200)
  expect((await send(`${GENERATE}?key=wrong`, { contents })).json.error.status).toBe('UNAUTHENTICATED')
  expect((await send(`/v1/status?key=${KEY}`)).status).toBe(401)
  expect((await send(`/v1beta/models/m:embedContent?key=${KEY}`, {})).json.error.status).toBe('NOT_FOUND')
  await stop()
  expect(logs).toContainEqual(expect.objectContaining({ key: 'tests', model: 'm', status: 200 }))
  expect(JSON.stringify(logs)).not.toContain(KEY)
})

test('models are listed for the key, counted, and may have colons and slashes', async () => {
  const other = { model: 'openai/x', base_url: 'http://127.0.0.1:1', context_window: 8192 }
  const keys = { tests: { key: KEY, models: ['m', 'a/b:8b'] } }
  const { google, send, engine } = await startGateway({ config: { keys, models: { 'a/b:8b': other, hidden: other } } })
  const names = []
  for await (const { name } of await google.models.list({ config: { pageSize: 1 } })) names.push(name)
  expect(names).toEqual(['models/m', 'models/a/b:8b'])
  expect((await send('/v1/models', undefined, { 'x-goog-api-client': 'sdk' })).json.models).toHaveLength(2)
  expect(await google.models.get({ model: 'a/b:8b' })).toMatchObject({ inputTokenLimit: 8192 })
  await expect(google.models.get({ model: 'hidden' })).rejects.toMatchObject({ status: 404 })
  const { totalTokens } = await google.models.countTokens({ model: 'a/b:8b', contents })
  const whole = await send('/v1/models/m:countTokens', { generateContentRequest: { contents, ...SEARCH } })
  expect([totalTokens > 3, whole.json.totalTokens > totalTokens]).toEqual([true, true])
  expect((await google.models.generateContent({ model: 'm:online', contents })).text).toContain(`(${TIDES[0].url})`)
  expect(engine.queries).toEqual(['tide times'])
  expect((await send(GENERATE, { contents }, { 'x-doornote-model': 'hidden' })).status).toBe(403)
})

test('without alt=sse a stream is one JSON array, which ends in the error if it breaks off', async () => {
  const breaks = () => ({ raw: (response) => sendChunks(response, [chunkOf({ content: 'High tide' })], '') })
  const { send, google } = await startGateway({ model: inOrder(answers(['High ', 'tide.']), breaks) })
  const { json } = await send(STREAM, { contents })
  expect(json.map(({ candidates }) => candidates[0].content.parts[0].text).join('')).toBe('High tide.')
  expect(json.at(-1).candidates[0].finishReason).toBe('STOP')
  expect((await send(STREAM, { contents })).json.at(-1).error).toMatchObject({ code: 502, status: 'UNAVAILABLE' })
  await expect(generate(google, {}, true)).rejects.toThrow('ended before the answer was finished')
})

test('keep-alives are white space, before the first chunk too', () => {
  function written(framing) {
    let text = ''
    const stream = framing({ write: (frames) => (text += frames) })
    stream.keepAlive()
    stream.send('{}')
    stream.keepAlive()
    stream.fail(new DoornoteError('timeout', 'Late.'))
    return text
  }
  expect(JSON.parse(written(arrayStream))).toMatchObject([{}, { error: { status: 'DEADLINE_EXCEEDED' } }])
  expect(written(eventStream)).toMatch(/^\n\ndata: \{\}\n\n\n\ndata: \{"error"/)
})

test("Gemini CLI's search runs even if the model will not call it", async () => {
  const { send, engine } = await startGateway({ model: answers('I cannot browse.') })
  const request = { contents: [{ parts: [{ text: 'tide times' }] }], ...SEARCH }
  const { json } = await send(GENERATE, request, { 'user-agent': 'GeminiCLI/0.72.0/m (linux; x64)' })
  expect([engine.queries, json.candidates[0].content.parts[0].text]).toEqual([
    ['tide times'],
    expect.stringContaining('06:42'),
  ])
})
