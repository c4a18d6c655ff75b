import { expect } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { asking, eventsIn, fn, question, refusalOf, SEALED, user } from '../kit/responses.ts'
import { responsesModel, sendEvents } from '../kit/responses-model.ts'
import { answers, calls, inOrder, refuses, searches } from '../kit/scripts.ts'
import { readShared, sharedTest } from '../kit/shared.ts'
import { article, site, TIDES } from '../kit/web.ts'

const read = (name) => readShared(`recordings/openai-responses/openai-${name}`)
const wholeOf = (name) => JSON.parse(read(`${name}.1.json`))
const SEARCH = 'web-search-tool'
const REASONING = 'reasoning-encrypted-content'

/** One recording may hold several responses. */
function streamsOf(name) {
  const streams = []
  for (const event of read(`${name}.1.chunks.txt`).trim().split('\n').map(JSON.parse)) {
    if (event.type === 'response.created') streams.push([])
    streams.at(-1).push(event)
  }
  return streams
}

/** Padding, billing, and an early copy of the encrypted content. */
const NOT_OURS = /obfuscation|billing|^added.*encrypted_content/
/** In the SDK's types or the facts, but newer than the recordings; or our own `match` and `content`. */
const NEWER = /cache_write_tokens|action\.queries|arguments\.done\.name|annotation.*\.(?:match|content)$/

/** Each field's path, with list entries told apart by their type, and the kind of value that it has. */
function fieldsOf(value, path, fields = new Map()) {
  if (value !== null) fields.set(path, Array.isArray(value) ? 'array' : typeof value)
  else if (!fields.has(path)) fields.set(path, undefined)
  if (/\.(parameters|user_location|filters|metadata)$/.test(path) || typeof value !== 'object' || !value) return fields
  for (const [key, inner] of Object.entries(value)) {
    fieldsOf(inner, Array.isArray(value) ? `${path}[${inner.type ?? ''}]` : `${path}.${key}`, fields)
  }
  return fields
}

const nameOf = ({ type, item }) => (item ? `${type.split('.').at(-1)}:${item.type}` : type)

function expectSameFields(ours, recorded, rootOf) {
  const [got, wanted] = [ours, recorded].map((values) =>
    values.reduce((fields, value) => fieldsOf(value, rootOf(value), fields), new Map()),
  )
  const differs = ([path, kind]) => !got.has(path) || (kind && got.get(path) && kind !== got.get(path))
  expect([...wanted].filter(differs).filter(([path]) => !NOT_OURS.test(path))).toEqual([])
  expect([...got.keys()].filter((path) => !wanted.has(path) && !NEWER.test(path))).toEqual([])
}

/** The order of events, with each run of deltas and annotations as one. */
/** A later `response.in_progress` is a keep-alive, which only a slow machine sees. */
const orderOf = (events) =>
  events
    .filter(({ type }, index) => type !== 'response.in_progress' || index === 1)
    .map((event) => (event.annotation ? 'response.output_text.delta' : nameOf(event)))
    .filter((name, index, all) => name !== all[index - 1])

const withoutReasoning = (events) => events.filter(({ item, type }) => !/reasoning/.test(item?.type ?? type))

sharedTest("our search has the fields and the events of OpenAI's", async () => {
  const web = await site({ '/t': article('Tides', 'High tide at the harbour is at 06:42 today. '.repeat(9)) })
  const [recorded] = streamsOf(SEARCH)
  const actions = recorded.flatMap(({ item }) => item?.action ?? [])
  const model = (seen) => {
    const action = actions[seen.results.length]
    if (!action) return { text: 'High tide is at 06:42 [1].', reasoning: 'Enough.' }
    return action.type === 'search'
      ? searches('tides')(seen)
      : calls('fetch_url', { url: '1', query: action.pattern })()
  }
  const { send } = await startGateway({ model, site: web, results: [{ ...TIDES[0], url: `${web.url}/t` }] })
  const request = { ...question, include: ['web_search_call.action.sources'] }
  const events = eventsIn((await send('/v1/responses', { ...request, stream: true })).text)
  expect(orderOf(withoutReasoning(events))).toEqual(orderOf(withoutReasoning(recorded)))

  // These recordings' reasoning has no summary.
  const bare = (items) => JSON.parse(JSON.stringify(items, (key, value) => (key === 'summary' && value ? [] : value)))
  expectSameFields(bare(events.filter(({ type }) => !type.includes('summary'))), recorded, nameOf)
  expectSameFields(bare([(await send('/v1/responses', request)).json]), [wholeOf(SEARCH)], () => '')
})

sharedTest("our reasoning, calls and answers have the fields and the events of OpenAI's", async () => {
  const recorded = streamsOf(REASONING)
  const call = calls('calculator', { a: 12 })
  const model = inOrder(calls('calculator', { a: 12 }, { reasoning: 'Add.' }), call, call, answers('570.'))
  const { send } = await startGateway({ model, upstream: responsesModel })
  const request = { model: 'm', input: 'Add', tools: [fn('calculator')], ...SEALED, stream: true }
  const ours = []
  for (const stream of recorded) {
    ours.push(eventsIn((await send('/v1/responses', { ...request, doornote: { trace: true } })).text))
    expect(orderOf(ours.at(-1))).toEqual(orderOf(stream))
  }
  expectSameFields(ours.flat(), recorded.flat(), nameOf)
})

const replays = (events) => () => ({ raw: (response) => sendEvents(response, events) })
const shownOf = ({ output }) =>
  output.flatMap(({ type, action, content, summary, name, arguments: input }) => {
    if (type === 'reasoning') return summary.map(({ text }) => text)
    return { type, action: action && { ...action, queries: undefined }, content, name, input }
  })

for (const name of [SEARCH, REASONING]) {
  sharedTest(`${name} replays as an upstream, translated and passed through`, async () => {
    let script
    const model = () => script()
    const { openai } = await startGateway({ model, upstream: responsesModel, settings: { web_search: 'provider' } })
    const request = { input: 'News?', tools: [fn('calculator')], include: ['web_search_call.action.sources'] }
    const whole = wholeOf(name)
    const cases = [
      [refuses(200, whole), whole, false],
      ...streamsOf(name).map((events) => [replays(events), events.at(-1).response, true]),
    ]
    for (const [playing, recorded, stream] of cases) {
      script = playing
      const translated = await asking(stream)(openai, { ...request, model: 'm:online' })
      expect(translated.id).not.toBe(recorded.id)
      expect(shownOf(translated)).toEqual(shownOf(recorded))
      expect(translated.usage).toMatchObject(recorded.usage)
      expect(await asking(stream)(openai, { ...request, model: 'm' })).toMatchObject({ ...recorded, model: 'm' })
    }
  })
}

sharedTest('the recorded errors keep their code, and get their status where no event has gone out', async () => {
  const [events] = streamsOf('error')
  const model = (seen) => (seen.body.stream ? replays(events)() : refuses(429, wholeOf('error'))())
  const { openai, send } = await startGateway({ model, upstream: responsesModel })
  for (const stream of [false, true]) {
    const asked = openai.chat.completions.create({ model: 'm', messages: [user('Hi')], stream })
    expect(await refusalOf(asked)).toMatchObject({ status: 429, code: 'insufficient_quota' })
  }
  const passed = eventsIn((await send('/v1/responses', { model: 'm', input: 'Hi', stream: true })).text)
  expect(passed).toEqual(
    events.map((event) => (event.response ? { ...event, response: { ...event.response, model: 'm' } } : event)),
  )
})
