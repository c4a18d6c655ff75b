import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { asking, CLOCK, citationsIn, FETCH, messageOf, question, SEARCH, textIn } from '../kit/messages-client.ts'
import { messagesModel, streamsEvents } from '../kit/messages-model.ts'
import { answers, calls, inOrder, refuses, researches } from '../kit/scripts.ts'
import { readShared, sharedPath, sharedTest } from '../kit/shared.ts'
import { article, site } from '../kit/web.ts'

const FOLDER = 'recordings/anthropic'
const linesOf = (text) => text.split('\n').filter((line) => line.includes('{'))
const eventsOf = (text) => linesOf(text).map((line) => JSON.parse(line.replace(/^data: /, '')))
const recorded = (name) => readShared(`${FOLDER}/anthropic-${name}`)

/** Every path to a value. Blocks, events and citations are told apart by their type, and inputs are left whole. */
function pathsIn(value, at = '') {
  if (Array.isArray(value)) return [at, ...value.flatMap((item) => pathsIn(item, at))]
  if (!value || typeof value !== 'object' || /\.(input|caller)$/.test(at)) return [at]
  return Object.entries(value).flatMap(([key, inner]) => pathsIn(inner, `${at}<${value.type ?? ''}>.${key}`))
}

/** Why Anthropic stopped a run, and what the docs say that we leave out. */
const NOT_OURS = /abort_reason|context_management|^<ping>|<content_block_start>\.content_block<text>\.citations/

/** The kinds of event in order, with each run of the same kind as one. */
const orderOf = (events) =>
  events
    .filter(({ type, delta }) => type !== 'ping' && delta?.type !== 'citations_delta')
    .map(({ type, delta, content_block }) => delta?.type ?? content_block?.type ?? type)
    .filter((kind, index, all) => kind !== all[index - 1])
    .join(' ')
    .replace(/(text text_delta content_block_stop )+/g, 'TEXT ')

const fetches = (url) => calls('fetch_url', { url }, { text: 'I will read it.' })
const SCENES = {
  text: () => [answers('Hello.'), { tools: [] }],
  'clear-thinking.1': () => [answers('185', { reasoning: 'Divide.' }), { tools: [], thinking: { type: 'adaptive' } }],
  'json-tool.1': () => [calls('clock', { zone: 'UTC' }), { tools: [CLOCK] }],
  'web-search-tool.1': () => [researches(), {}],
  'web-fetch-tool.1': (url) => [inOrder(fetches(url), answers('Read.')), { tools: [FETCH] }],
}

async function play(scene, stream) {
  const web = await site({ '/t': article('Tides', 'High tide is at 06:42 today.') })
  const [model, options] = scene(`${web.url}/t`)
  const { send } = await startGateway({ model, site: web, config: { search: { read_pages: 0 } } })
  const { text, json } = await send('/v1/messages', asking(`See ${web.url}/t`, { ...options, stream }))
  return json ?? eventsOf(text)
}

function expectFieldsOf(theirs, ours) {
  const paths = new Set(pathsIn(ours))
  expect([...new Set(pathsIn(theirs))].filter((path) => !paths.has(path) && !NOT_OURS.test(path))).toEqual([])
}

for (const [name, scene] of Object.entries(SCENES)) {
  sharedTest(`our reply has every field and event of ${name}`, async () => {
    expectFieldsOf(JSON.parse(recorded(`${name}.json`)), await play(scene, false))
    const [theirs, ours] = [eventsOf(recorded(`${name}.chunks.txt`)), await play(scene, true)]
    expectFieldsOf(theirs, ours)
    expect(orderOf(ours)).toBe(orderOf(theirs))
  })
}

sharedTest('a failed fetch and a run of code have the recorded fields', async () => {
  const failing = (url) => [inOrder(fetches(`${url}/unseen`), answers('Sorry.')), { tools: [FETCH] }]
  expectFieldsOf(JSON.parse(recorded('web-fetch-tool.error.json')), await play(failing, false))
  const filtering = (url) => [
    inOrder(fetches(url), calls('filter_sources', { code: 'console.log(1)' }), answers('One.')),
    { tools: [{ ...FETCH, type: 'web_fetch_20260209' }] },
  ]
  expectFieldsOf(JSON.parse(recorded('web-fetch-tool-20260209.1.json')), await play(filtering, false))
  expectFieldsOf(eventsOf(recorded('web-fetch-tool-20260209.1.chunks.txt')), await play(filtering, true))
})

sharedTest('every recording replays as an upstream: passed through, rewritten, and in another format', async () => {
  let step
  const keys = { tests: { key: KEY }, ruled: { key: 'key-with-a-rule', blocked_domains: ['bad.test'] } }
  const settings = { web_search: 'provider' }
  const gateway = await startGateway({ upstream: messagesModel, model: () => step(), settings, config: { keys } })
  const { anthropic, openai, model } = gateway
  const request = { ...question, tools: [SEARCH, FETCH, CLOCK], thinking: { type: 'adaptive' } }
  const direct = clientsOf(model.url, 'upstream-key').anthropic
  const essence = ({ content, stop_reason, stop_details, usage }) => ({
    content: content.map(({ signature, id, caller, ...block }) => block),
    stop_reason,
    stop_details: stop_details ?? null,
    counts: [usage.input_tokens, usage.output_tokens, usage.server_tool_use?.web_search_requests ?? 0],
  })

  const names = readdirSync(sharedPath(FOLDER))
  expect(names.length).toBeGreaterThan(10)
  for (const name of names) {
    const text = readShared(`${FOLDER}/${name}`)
    const stream = name.endsWith('.txt')
    step = stream ? streamsEvents(eventsOf(text)) : refuses(200, JSON.parse(text))
    const original = await messageOf(direct, request, stream)
    expect(await messageOf(anthropic, request, stream), name).toEqual({ ...original, model: 'm' })
    const rewritten = await messageOf(clientsOf(gateway.url, keys.ruled.key).anthropic, request, stream)
    expect(essence(rewritten), name).toEqual(essence(original))

    const tools = [{ type: 'function', function: { name: 'clock' } }]
    const asked = { model: 'm', messages: question.messages, tools, web_search_options: {} }
    const [{ message }] = (await openai.chat.completions.create(asked)).choices
    const words = (answer) => answer.replace(/ ?\(\[[^\]]*\]\([^)]*\)\)|\s/g, '')
    expect(words(message.content ?? ''), name).toBe(words(textIn(original)))
    expect(message.annotations.map(({ url_citation }) => url_citation.url)).toEqual(
      citationsIn(original).map(({ url }) => url),
    )
  }
})
