import { createParser } from 'eventsource-parser'
import { expect, onTestFinished, test, vi } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { converseModel, NOVA } from '../kit/converse-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { geminiModel } from '../kit/gemini-model.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { answers, calls, inOrder, searches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { typeErrors } from '../kit/sdk-types.ts'
import { TIDES } from '../kit/web.ts'

const UPSTREAMS = {
  chat: chatModel,
  responses: responsesModel,
  messages: messagesModel,
  converse: converseModel,
  gemini: geminiModel,
}

/** The fields that the manual says we add, by the sample's type and the field's path. */
const EXTRA_FIELDS = [
  /^(chat|responses|gemini) (reply|event): (response\.)?doornote$/,
  /^chat \w+: (choices\.message|choices\.delta|messages)\.reasoning_content$/,
  /^chat reply: choices\.message\.provider_specific_fields$/,
  /^chat (reply|event): .*\.url_citation\.(content|match|snippet)$/,
  /^responses (reply|event): (.*\.)?annotations?\.(content|match|snippet)$/,
  /^responses (reply|event): (item|(response\.)?output)\.error$/,
  /^gemini (reply|event): .*\.groundingSupports\.doornote$/,
]

/** Where the vendor's own replies differ from its SDK's types, ours follow the replies. This undoes each difference. */
function asTyped(type, object) {
  // The AI SDK refuses the `citations: null` that the type asks for.
  if (/^messages (reply|event)/.test(type) && object.type === 'text') return { citations: null, ...object }
  if (object.type === 'web_search_call' && object.status === 'in_progress')
    return { action: { type: 'search' }, ...object }
  if (object.object !== 'response') return object
  const { usage, user, max_tool_calls, store, ...typed } = object
  return { ...typed, usage: usage ?? undefined, user: user ?? undefined }
}

function typedPart(type, value, path = []) {
  if (Array.isArray(value)) return value.map((item) => typedPart(type, item, path))
  if (!value || typeof value !== 'object') return value
  const isExtra = (key) => EXTRA_FIELDS.some((field) => field.test(`${type}: ${[...path, key].join('.')}`))
  const kept = Object.entries(asTyped(type, value)).filter(([key]) => !isExtra(key))
  return Object.fromEntries(kept.map(([key, inner]) => [key, typedPart(type, inner, [...path, key])]))
}

const withoutExtras = (sample) => ({ ...sample, value: typedPart(sample.type, sample.value) })

function eventsIn(text) {
  const events = []
  createParser({ onEvent: ({ data }) => data === '[DONE]' || events.push(JSON.parse(data)) }).feed(text)
  return events
}

/** The bodies that the SDKs get, before they add to them or drop from them. */
function recordReplies() {
  const bodies = []
  const send = globalThis.fetch
  const spy = vi.spyOn(globalThis, 'fetch').mockImplementation(async (...args) => {
    const reply = await send(...args)
    bodies.push(await reply.clone().text())
    return reply
  })
  onTestFinished(() => spy.mockRestore())
  return bodies
}

const thinks = (script) => (seen) => ({ ...script(seen), reasoning: 'Let me see.' })
const conversationScript = () =>
  inOrder(
    thinks(searches('tides guest@example.com', 'broken')),
    thinks(calls('clock', { zone: '서울' })),
    answers('High tide is at 06:42 [1].'),
    calls('clock'),
    answers('{"time":', { stop: 'length' }),
  )

/** An image, thinking, a search that works and one that fails, a client's tool, a citation, and JSON that is cut. */
async function talk({ say, answer }) {
  const tools = ['clock']
  const options = { search: true, tools, think: true }
  const first = await say('When is high tide?', { ...options, image: btoa('a picture') })
  expect((await answer(first.calls[0], '06:00', options)).cited).toEqual([TIDES[0].url])
  const forced = await say('And now?', { tools, force: 'clock' })
  expect((await answer(forced.calls[0], '06:01', { tools, schema: { type: 'object' } })).stop).toBe('length')
}

/** Every reply, event and upstream request of that conversation, for each pair of formats, streamed and not. */
async function collectSamples() {
  const samples = []
  const bodies = recordReplies()
  const results = (query, reply) => (query === 'broken' ? reply.writeHead(400).end() : TIDES)
  for (const [upstream, start] of Object.entries(UPSTREAMS)) {
    let script
    const gateway = await startGateway({ upstream: start, model: (seen) => script(seen), results })
    for (const [inbound, client] of Object.entries(SDK_CLIENTS)) {
      for (const stream of [false, true]) {
        script = conversationScript()
        await talk(client(gateway, stream))
        const from = `${inbound} in front of ${upstream}, with stream ${stream}`
        for (const value of bodies.splice(0).flatMap((body) => (stream ? eventsIn(body) : JSON.parse(body))))
          samples.push({ type: `${inbound} ${stream ? 'event' : 'reply'}`, value, from })
        for (const { json } of gateway.model.requests.splice(0))
          samples.push({ type: `${upstream} request`, value: json, from })
      }
    }
  }
  return samples
}

/** The requests that declare a provider's own search. */
async function collectHostedRequests() {
  const starts = { ...UPSTREAMS, converse: (script) => converseModel(script, NOVA) }
  const samples = []
  for (const [upstream, start] of Object.entries(starts)) {
    const settings = { web_search: 'provider', ...(upstream === 'chat' && { model: 'openai/gpt-5-search-api' }) }
    const gateway = await startGateway({ upstream: start, model: answers('At six.'), settings })
    for (const [inbound, client] of Object.entries(SDK_CLIENTS)) {
      await client(gateway, false).say('When is high tide?', { search: true })
      const from = `${inbound} in front of the search of ${upstream}`
      samples.push({ type: `${upstream} request`, value: gateway.model.requests.at(-1).json, from })
    }
  }
  return samples
}

/** Each is `[type, text, replacement]`, for the JSON of the first sample of that type which has the text. */
const PLANTED_FAULTS = [
  ['chat request', '"tool_call_id":', '"call_id":'],
  ['chat reply', '"finish_reason":"stop"', '"finish_reason":"end_turn"'],
  ['chat event', '"start_index":', '"start":'],
  ['responses request', '"function_call_output"', '"function_result"'],
  ['responses reply', '"status":"completed"', '"status":"done"'],
  ['responses event', '"sequence_number":0,', ''],
  ['messages request', '"input_schema":', '"parameters":'],
  ['messages reply', '"stop_sequence":null,', ''],
  ['messages event', '"index":0', '"index":"0"'],
  ['converse request', '"toolUseId":', '"id":'],
  ['gemini request', '"mode":"ANY"', '"mode":"REQUIRED"'],
  ['gemini reply', '"webSearchQueries":', '"queries":'],
  ['gemini event', '"finishReason":"MAX_TOKENS"', '"finishReason":"LENGTH"'],
]

function plant(samples, [type, text, replacement]) {
  const { value } = samples.find((sample) => sample.type === type && JSON.stringify(sample.value).includes(text))
  return { type, value: JSON.parse(JSON.stringify(value).replace(text, replacement)), from: 'a planted fault' }
}

test("our replies, events and upstream requests have the official SDKs' types, and planted faults do not", async () => {
  const samples = [...(await collectSamples()), ...(await collectHostedRequests())].map(withoutExtras)
  const planted = PLANTED_FAULTS.map((fault) => plant(samples, fault))
  const errors = await typeErrors([...samples, ...planted])
  const isPlanted = ({ from }) => from === 'a planted fault'
  const faults = errors.filter((each) => !isPlanted(each))
  expect(faults.map(({ type, from, error }) => `A ${type} of ${from}: ${error}`)).toEqual([])
  expect(new Set(errors.filter(isPlanted).map(({ type }) => type))).toEqual(new Set(samples.map(({ type }) => type)))
}, 120_000)
