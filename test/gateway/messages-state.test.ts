import { describe, expect, test } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import {
  asking,
  CLOCK,
  citationsIn,
  FETCH,
  messageOf,
  question,
  resultsFor,
  SEARCH,
  textIn,
  typesOf,
  withReply,
} from '../kit/messages-client.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { answers, calls, inOrder, researches, searches } from '../kit/scripts.ts'
import { article, site, TIDES } from '../kit/web.ts'

const ANSWER = 'High tide is at 06:42 [1]. Seoul is clear. [2][1]\n\nThat is all.'
const thinking =
  (script, more = {}) =>
  (seen) => ({ ...script(seen), reasoning: `Step ${seen.results.length}.`, ...more })
const beside = () => ({ calls: [...searches('tides')({ tools: [] }).calls, { name: 'clock', arguments: {} }] })

/** Each request that the model got begins with the one before it. */
function expectAppendOnly({ seen }) {
  for (const [index, { body }] of seen.slice(1).entries()) {
    const before = seen[index].body.messages
    expect(JSON.stringify(body.messages.slice(0, before.length))).toBe(JSON.stringify(before))
  }
}

describe.each([
  ['Chat Completions', chatModel, false],
  ['Chat Completions', chatModel, true],
  ['Messages', messagesModel, false],
  ['Messages', messagesModel, true],
])('on %s (%#)', (_, upstream, stream) => {
  test.each([
    ['results', TIDES],
    ['no results', []],
    ['a failure', (_, response) => void response.writeHead(500).end()],
  ])('after a restart, the next turn sees searches with %s as they were (B5)', async (_, results) => {
    const script = inOrder(searches('tides', 'seoul'), searches('more'), answers(ANSWER))
    const gateway = await startGateway({ upstream, model: script, results })
    const reply = await messageOf(gateway.anthropic, question, stream)
    const searched = gateway.engine.queries.length
    const { anthropic } = await gateway.restart()
    await messageOf(anthropic, withReply(question, reply, 'Sure?'), stream)
    expectAppendOnly(gateway.model)
    expect(gateway.model.seen[3].text).toContain(ANSWER)
    expect(gateway.engine.queries).toHaveLength(searched)
  })

  test('a turn pauses after ten rounds, and goes on after a restart with no search repeated', async () => {
    const gateway = await startGateway({ upstream, model: researches(11) })
    const paused = await messageOf(gateway.anthropic, question, stream)
    expect(paused.stop_reason).toBe('pause_turn')
    const resumed = await messageOf((await gateway.restart()).anthropic, withReply(question, paused), stream)
    expect(resumed).toMatchObject({ stop_reason: 'end_turn', usage: { server_tool_use: { web_search_requests: 1 } } })
    expect(new Set(gateway.engine.queries).size).toBe(11)
    expect(gateway.engine.queries).toHaveLength(11)
    expectAppendOnly(gateway.model)
  })

  test('a search beside a client’s call waits for that call’s result', async () => {
    const { anthropic, engine, model } = await startGateway({
      upstream,
      model: inOrder(thinking(beside), answers(ANSWER)),
    })
    const request = { ...question, tools: [SEARCH, CLOCK] }
    const first = await messageOf(anthropic, request, stream)
    expect([first.stop_reason, typesOf(first), engine.queries]).toEqual([
      'tool_use',
      ['server_tool_use', 'tool_use'],
      [],
    ])

    const next = withReply(request, first, resultsFor(first))
    await expect(anthropic.messages.create({ ...next, tools: [CLOCK] })).rejects.toThrow(/but no `web_search` tool/)
    const second = await messageOf(anthropic, next, stream)
    expect(second.content[0]).toMatchObject({ type: 'web_search_tool_result', tool_use_id: first.content[0].id })
    await messageOf(anthropic, withReply(next, second, 'Sure?'), stream)
    expect(engine.queries).toEqual(['tides'])
    expect(JSON.stringify(model.seen[1].body).match(/Step 0/g)).toHaveLength(1)
    expectAppendOnly(model)
  })

  test.each([true, false])('a fetch with citations %s comes back with the markers as written', async (enabled) => {
    const web = await site({ '/t': article('Tides', 'High tide is at 06:42 today.') })
    const script = inOrder(calls('fetch_url', { url: `${web.url}/t` }), answers('High tide is at 06:42 [1].'))
    const { anthropic, model } = await startGateway({ upstream, model: script, site: web })
    const request = asking(`Read ${web.url}/t`, { tools: [{ ...FETCH, citations: { enabled } }] })
    const reply = await messageOf(anthropic, request, stream)
    expect([textIn(reply), citationsIn(reply).length]).toEqual(['High tide is at 06:42.', Number(enabled)])
    const next = withReply(request, reply, 'Sure?')
    await messageOf(anthropic, withReply(next, await messageOf(anthropic, next, stream), 'Really?'), stream)
    expect(model.seen[3].text.match(/06:42 \[1\]\./g)).toHaveLength(2)
    expectAppendOnly(model)
  })
})

test.each([
  [{ type: 'enabled', budget_tokens: 2000 }, 'Step 0.'],
  [{ type: 'adaptive', display: 'omitted' }, ''],
])('thinking %j survives the loop and the next turn (B6)', async (setting, shown) => {
  const script = thinking(researches(), { redacted: true })
  const { anthropic, model } = await startGateway({ upstream: messagesModel, model: script })
  const request = { ...question, thinking: setting }
  const reply = await messageOf(anthropic, request, true)
  expect(reply.content.slice(0, 2)).toMatchObject([
    { type: 'thinking', thinking: shown },
    { type: 'redacted_thinking' },
  ])
  await anthropic.messages.create(withReply(request, reply, 'Sure?'))
  expect(model.refused).toEqual([])
  expect(typesOf(model.seen[1].body.messages[1])).toEqual(['thinking', 'redacted_thinking', 'tool_use'])
  expect(typesOf(model.seen[2].body.messages[3])).toEqual(['thinking', 'redacted_thinking', 'text'])
  expect(model.seen[2].body.thinking).toEqual(setting)
})

test('a seal that was altered, or made for another key, is a 400', async () => {
  const keys = { tests: { key: KEY }, other: { key: 'key-of-another-team' } }
  const { anthropic, url } = await startGateway({ config: { keys } })
  const reply = await anthropic.messages.create(question)
  const send = (client, content) => client.messages.create(withReply(question, { content }, 'Sure?'))
  const refusal = { status: 400, message: expect.stringContaining('does not open') }
  await expect(send(clientsOf(url, keys.other.key).anthropic, reply.content)).rejects.toMatchObject(refusal)
  const [first, second] = reply.content[1].content.map(({ encrypted_content }) => encrypted_content)
  const index = citationsIn(reply)[0].encrypted_index
  for (const [seal, altered] of [
    [first, first.slice(0, -4)],
    [first, `x${first}`],
    [second, `${second}AAAA`],
    [index, `${index}AAAA`],
    [index, `x${index.slice(1)}`],
  ]) {
    const content = JSON.parse(JSON.stringify(reply.content).replace(seal, altered))
    await expect(send(anthropic, content)).rejects.toMatchObject(refusal)
  }
})

test("one search's seal under another's call is a 400", async () => {
  const { anthropic } = await startGateway({ model: researches(2) })
  const { content } = await anthropic.messages.create(question)
  content[3].content = content[1].content
  await expect(anthropic.messages.create(withReply(question, { content }, 'Sure?'))).rejects.toThrow(
    /400.*another search/,
  )
})

test('a search needs no store, and a fetch that the store has lost is read from its block', async () => {
  const web = await site({ '/t': article('Tides', 'Low tide is at 12:55 today.') })
  const config = { secrets: ['a secret that both gateways share'], search: { read_pages: 0 } }
  const script = inOrder(searches('tides'), calls('fetch_url', { url: `${web.url}/t` }), answers(ANSWER))
  const [one, other] = await Promise.all([startGateway({ model: script, site: web, config }), startGateway({ config })])
  const request = asking(`Read ${web.url}/t`, { tools: [SEARCH, FETCH] })
  await other.anthropic.messages.create(withReply(request, await one.anthropic.messages.create(request), 'Sure?'))
  expect(other.model.seen[0].results).toEqual([one.model.seen[1].results[0], expect.stringContaining('12:55')])
})

test('results that Anthropic sealed become title and URL', async () => {
  const { anthropic, model } = await startGateway()
  const hit = { type: 'web_search_result', url: 'https://old.test/', title: 'Old tides', encrypted_content: 'EqgfCioI' }
  const content = [
    { type: 'thinking', thinking: 'Hm.', signature: 'EvQBCkYI' },
    { type: 'server_tool_use', id: 'srvtoolu_01A', name: 'web_search', input: { query: 'tides' } },
    { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_01A', content: [hit] },
    {
      type: 'text',
      text: 'At six.',
      citations: [{ ...hit, type: 'web_search_result_location', encrypted_index: 'Eo8' }],
    },
  ]
  await anthropic.messages.create(withReply(question, { content }, 'Sure?'))
  expect(model.seen[0].results).toEqual([expect.stringMatching(/^\[1\] Old tides\nhttps:\/\/old.test\//)])
  expect(JSON.stringify(model.seen[0].body)).not.toMatch(/EqgfCioI|EvQBCkYI|Eo8/)
})

test('a private page stays private when the store has lost it', async () => {
  const web = await site({ '/t': article('Plans', 'The merger with Orca closes under code ZX-99812.') })
  const reads = inOrder(calls('fetch_url', { url: `${web.url}/t` }), answers('Read.'))
  const leaks = inOrder(searches('ZX-99812'), answers('No.'))
  const [one, other] = await Promise.all([startGateway({ model: reads, site: web }), startGateway({ model: leaks })])
  const request = asking(`Read ${web.url}/t`, { tools: [SEARCH, FETCH] })
  const next = withReply(request, await one.anthropic.messages.create(request), 'Any news?')
  const reply = await other.anthropic.messages.create(next)
  expect([reply.content[1].content.error_code, other.engine.queries]).toEqual(['invalid_tool_input', []])
})
