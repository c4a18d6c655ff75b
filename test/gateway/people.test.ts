import { expect, test } from 'vitest'
import { KEY, startGateway } from '../kit/gateway.ts'

const messages = [{ role: 'user', content: 'What is new?' }]
const withCaps = (caps, more) =>
  startGateway({ config: { keys: { tests: { key: KEY, admin: true, ...caps } }, ...more } })
const byPerson = async (send, query = '') => (await send(`/v1/usage?by=person${query}`)).json.data
const as = (person) => ({ 'x-openwebui-user-email': person })

test('every format and route names its person, and neither the log nor the metrics do', async () => {
  const { openai, anthropic, send, logs } = await startGateway()
  const model = 'm:online'
  await openai.chat.completions.create({ model, messages, user: 'who-chat' })
  await openai.responses.create({ model, input: 'What is new?', user: 'unused', safety_identifier: 'who-responses' })
  for (const session_id of ['one', 'two']) {
    const user_id = JSON.stringify({ device_id: 'who-messages', account_uuid: '', session_id })
    await anthropic.messages.create({ model, messages, max_tokens: 500, metadata: { user_id } })
  }
  const contents = [{ role: 'user', parts: [{ text: 'What is new?' }] }]
  await send('/v1beta/models/m:generateContent', { contents, tools: [{ googleSearch: {} }] }, as('who-gemini'))
  await send('/v1/search', { query: 'news', user: 'unused' }, as('Who-Header@Example.com'))
  await send('/v1/search', { query: 'news' }, as(Buffer.from('who-김'.normalize('NFD')).toString('latin1')))
  const call = { name: 'web_search', arguments: '{"query":"news"}' }
  await send('/v1/tools/run', { calls: [{ id: '1', function: call }], user: 'who-tools' })
  await send('/compat/tavily/search', { query: 'news', api_key: KEY, user: 'who-compat' }, { authorization: '' })
  const mcp = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { ...call, arguments: { query: 'news' } } }
  await send('/mcp', mcp, { accept: 'application/json, text/event-stream', ...as('who-mcp') })

  const rows = await byPerson(send)
  expect(Object.fromEntries(rows.map(({ person, searches }) => [person, searches]))).toEqual({
    'who-chat': 1,
    'who-responses': 1,
    'who-messages': 2,
    'who-gemini': 1,
    'who-header@example.com': 1,
    'who-김': 1,
    'who-tools': 1,
    'who-compat': 1,
    'who-mcp': 1,
  })
  expect(rows[0]).toMatchObject({ key: 'tests', requests: 1, engines: { searxng: { searches: 1 } } })
  expect(rows[0].input_tokens).toBeGreaterThan(0)
  expect(await byPerson(send, '&person=Who-Header@example.com')).toHaveLength(1)
  expect((await send('/v1/usage')).json.data).toMatchObject([{ searches: 10 }])
  expect(JSON.stringify(logs) + (await send('/metrics')).text).not.toMatch(/who-/i)
})

test("a person's cap and the key's are charged together or not at all", async () => {
  const server = { user_header: 'X-Person' }
  const { send, engine } = await withCaps({ searches_per_day: 5, searches_per_person_per_day: 2 }, { server })
  const burst = (person) =>
    Promise.all(Array.from({ length: 6 }, () => send('/v1/search', { query: 'news' }, { 'x-person': person })))
  expect((await burst('a')).find(({ status }) => status !== 200).text).toContain('searches_per_person_per_day: 2')
  await burst('b')
  expect((await burst('c')).find(({ status }) => status !== 200).text).toContain('searches_per_day: 5')
  expect((await byPerson(send)).map(({ searches }) => searches)).toEqual([2, 2, 1])
  expect((await send('/v1/usage?person=a')).json.caps).toMatchObject([{ cap: 5, left: 0 }])
  expect(engine.queries).toHaveLength(5)
})

test('any name is taken, and long ones are shortened and kept apart', async () => {
  const { send } = await withCaps({ searches_per_person_per_day: 1 })
  for (const user of [`${'x'.repeat(9000)}1`, `${'x'.repeat(9000)}2`, 'a:b%\n\ud83d', '__proto__'])
    expect((await send('/v1/search', { query: 'news', user })).status).toBe(200)
  expect((await byPerson(send)).map(({ person }) => person.length)).toEqual([9, 6, 256, 256])
})

test('a percent-encoded name in the header is the same person as the plain one', async () => {
  const { send } = await startGateway()
  await send('/v1/search', { query: 'news', user: '김철수' })
  for (const name of [encodeURIComponent('김철수'), 'a%bc@example.com'])
    await send('/v1/search', { query: 'news' }, as(name))
  expect((await byPerson(send)).map(({ person, requests }) => [person, requests])).toEqual([
    ['a%bc@example.com', 1],
    ['김철수', 2],
  ])
})

test("a caller's x-request-id is logged as text", async () => {
  const { send, logs } = await startGateway()
  const id = `a","key":"other ${'x'.repeat(500)}`
  await send('/v1/models', undefined, { 'x-request-id': id })
  await expect.poll(() => logs).toMatchObject([{ caller_id: id.slice(0, 200), key: 'tests' }])
})
