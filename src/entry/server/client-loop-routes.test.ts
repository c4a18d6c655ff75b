import { expect, test } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'
import { KEY, startGateway } from '../../../test/kit/gateway.ts'
import { article, site, TIDES } from '../../../test/kit/web.ts'
import { MAX_ANSWER_LENGTH, MAX_CALLS } from './client-loop-routes.ts'

const call = (name, input, id = 'call_1') => ({ id, function: { name, arguments: JSON.stringify(input) } })
const search = (query) => call('web_search', { query })
const resultOf = ({ json }) => json.steps.find(({ type }) => type === 'result')
const namesOf = ({ json }) => json.tools.map((tool) => tool.function.name)
const keys = { tests: { key: KEY, admin: true }, reader: { key: 'key-of-a-reader', tools: ['fetch_url'] } }
const asReader = { authorization: 'Bearer key-of-a-reader' }

test("a client gets the very tools and results that the gateway's own loop gives a model", async () => {
  const { send, model } = await startGateway({ now: () => new Date('2027-03-04T12:00:00Z') })
  const questions = ['When is high tide?']
  const messages = [{ role: 'user', content: questions[0] }]
  const chat = await send('/v1/chat/completions', { model: 'm', messages, web_search_options: {} })

  expect((await send('/v1/tools/list', {})).json.tools).toEqual(model.seen[0].body.tools)
  const ran = await send('/v1/tools/run', { calls: [search('tide times')], questions })
  expect(ran.json.steps[0]).toMatchObject({ id: 'call_1', tool: 'web_search', ran_by: 'client' })
  expect(resultOf(ran).text).toBe(model.seen[1].results[0])

  const cited = await send('/v1/tools/cite', { text: 'High tide is at 06:42 [1].', state: ran.json.state })
  expect(chat.json.choices[0].message).toMatchObject(cited.json)
  expect(cited.json.annotations[0].url_citation.content).toBe(TIDES[0].content)
})

test('the state keeps source numbers, and only what was shown can be fetched', async () => {
  const web = await site({ '/a': article('Tide table', 'Low tide at the harbour is at 12:55 today.') })
  const results = (query) => (query === 'first' ? TIDES : [{ url: `${web.url}/a`, title: 'Table', content: 'Low' }])
  const { send } = await startGateway({ results, config: { fetch: { allow_hosts: [web.host] } } })
  const run = (made, last) => send('/v1/tools/run', { calls: [made], state: last?.json.state })

  const second = await run(search('second'), await run(search('first')))
  expect(resultOf(second).sources.map(({ number }) => number)).toEqual([3])
  expect(resultOf(await run(call('fetch_url', { url: '3' }), second)).text).toContain('12:55')
  const unseen = await run(call('fetch_url', { url: `${web.url}/a?secret` }), second)
  expect(resultOf(unseen).error.code).toBe('url_not_in_context')
})

test('private text from an earlier round does not reach an engine', async () => {
  const documents = startDocuments({ 'plan.md': '# Plan\n\nThe launch code name is BLUEFIN-7741.' })
  await documents.index('plan.md')
  const { send, engine } = await startGateway({ dataDir: documents.dataDir })
  const collections = ['hr']
  const read = await send('/v1/tools/run', { collections, calls: [call('search_documents', { query: 'launch' })] })
  expect(resultOf(read).text).toContain('BLUEFIN-7741')
  const leak = await send('/v1/tools/run', { collections, calls: [search('BLUEFIN-7741')], state: read.json.state })
  expect(resultOf(leak).error.code).toBe('query_refused')
  expect(engine.queries).toEqual([])
})

test("a key gets only its own tools, and cannot use another key's state", async () => {
  const { send, engine } = await startGateway({ config: { keys } })
  expect(namesOf(await send('/v1/tools/list', { tools: ['web_search'] }))).toEqual(['web_search'])
  expect(namesOf(await send('/v1/tools/list', {}, asReader))).toEqual(['fetch_url'])
  expect((await send('/v1/tools/list', { tools: ['web_search'] }, asReader)).status).toBe(403)
  expect((await send('/v1/tools/list', { collections: ['hr'] }, asReader)).status).toBe(403)
  expect(resultOf(await send('/v1/tools/run', { calls: [search('tides')] }, asReader)).text).toContain('no tool')
  expect(engine.queries).toEqual([])

  const { state } = (await send('/v1/tools/run', { calls: [search('tides')] })).json
  expect((await send('/v1/tools/cite', { text: 'x', state }, asReader)).status).toBe(400)
})

test('too many calls, too long an answer and a seal of another kind are refused by name', async () => {
  const { send, server } = await startGateway()
  const paramOf = async (path, body) => (await send(path, body)).json.error.param
  const state = server.sessionStoreOf({ name: 'tests' }, true).seal([])
  expect(await paramOf('/v1/tools/run', { calls: Array(MAX_CALLS + 1).fill(search('a')) })).toBe('calls')
  expect(await paramOf('/v1/tools/cite', { text: 'a'.repeat(MAX_ANSWER_LENGTH + 1), state })).toBe('text')
  expect(await paramOf('/v1/tools/cite', { text: 'a', state })).toBe('state')
})
