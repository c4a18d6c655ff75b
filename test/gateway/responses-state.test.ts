import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { asking, fn, LINK, question, refusalOf, SEALED, typesOf, user } from '../kit/responses.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, calls, inOrder, researches, searches } from '../kit/scripts.ts'

const twoKeys = { keys: { tests: { key: KEY }, other: { key: 'key-of-another-team' } } }
const otherOf = ({ url }) => clientsOf(url, 'key-of-another-team').openai
const opening = user(question.input)
const withoutId = ({ id, ...item }) => item
const DAY = 24 * 3600 * 1000

/** Each way in which a client sends a turn back: the first request's options, and the next request's fields. */
const WAYS = {
  previous_response_id: [{}, (reply, next) => ({ previous_response_id: reply.id, input: next })],
  item_reference: [
    {},
    ({ output }, next) => ({ input: [opening, ...output.map(({ id }) => ({ type: 'item_reference', id })), ...next] }),
  ],
  'stored items': [{}, ({ output }, next) => ({ input: [opening, ...output, ...next] })],
  'sealed items': [SEALED, ({ output }, next) => ({ input: [opening, ...output, ...next] })],
  'sealed items without ids': [SEALED, ({ output }, next) => ({ input: [opening, ...output.map(withoutId), ...next] })],
}

describe.each([
  ['Chat', chatModel, (body) => body.messages],
  ['Responses', responsesModel, (body) => body.input],
])('with a %s upstream', (_, upstream, promptOf) => {
  test.each(Object.keys(WAYS))('by %s, the model sees just what it saw, also after a restart', async (way) => {
    const [options, following] = WAYS[way]
    const model = inOrder(
      (seen) => ({ reasoning: 'Two searches.', text: 'Let me look.', ...searches('a', 'b')(seen) }),
      (seen) => ({ reasoning: 'And the time.', calls: [...calls('clock')().calls, ...searches('c')(seen).calls] }),
      answers('High tide is at 06:42 [1].'),
    )
    const gateway = await startGateway({ model, upstream })
    const request = { ...question, ...options, tools: [...question.tools, fn('clock')] }
    const first = await asking(true)(gateway.openai, request)
    const { call_id } = first.output.find(({ type }) => type === 'function_call')

    const { openai } = await gateway.restart()
    const result = { type: 'function_call_output', call_id, output: 'noon' }
    const next = { ...request, ...following(first, [result]) }
    const second = await openai.responses.create(next)
    expect(second.output_text).toBe(`High tide is at 06:42 ${LINK}.`)
    const { input } = following(second, [user('Sure?')])
    const last = next.previous_response_id
      ? { previous_response_id: second.id, input }
      : { input: [...next.input, ...input.slice(1)] }
    await openai.responses.create({ ...request, ...last })

    const prompts = gateway.model.seen.map(({ body }) => promptOf(body))
    for (const index of [1, 2, 3])
      expect(prompts[index].slice(0, prompts[index - 1].length)).toEqual(prompts[index - 1])
    expect(JSON.stringify(prompts[2])).toContain('And the time.')
    expect(gateway.model.seen[2].results[2]).toBe('noon')
    expect(prompts[3].at(-2).content).toBe('High tide is at 06:42 [1].')
    expect(gateway.engine.queries.toSorted()).toEqual(['a', 'b', 'c'])
  })

  test("another key's response, item and seal open nothing", async () => {
    const gateway = await startGateway({ upstream, config: twoKeys })
    const other = otherOf(gateway)
    for (const request of [question, { model: 'm', input: 'Hello' }]) {
      const { id, output } = await gateway.openai.responses.create(request)
      expect(await refusalOf(other.responses.create({ ...request, previous_response_id: id }))).toMatchObject({
        status: 400,
        code: 'previous_response_not_found',
      })
      for (const asked of [
        () => other.responses.retrieve(id),
        () => other.responses.delete(id),
        () => other.responses.inputItems.list(id),
        () => other.responses.create({ ...request, input: [{ type: 'item_reference', id: output[0].id }] }),
        () => other.responses.create({ ...request, input: [{ id: output[0].id }] }),
      ]) {
        expect((await refusalOf(asked())).status).toBe(404)
      }
      expect((await gateway.openai.responses.retrieve(id)).output).toEqual(output)
    }

    const { output } = await gateway.openai.responses.create({ ...question, ...SEALED })
    const replay = { ...question, ...SEALED, input: [opening, ...output, user('Sure?')] }
    expect((await refusalOf(other.responses.create(replay))).status).toBe(400)
    const seal = output.at(-1).encrypted_content
    for (const altered of [`${seal}A`, `x${seal.slice(1)}`]) {
      output.at(-1).encrypted_content = altered
      expect((await refusalOf(gateway.openai.responses.create(replay))).status).toBe(400)
    }
  })

  test('a chain outlives the deletion of its earlier responses, and its instructions are not inherited', async () => {
    const { openai, model } = await startGateway({ upstream, model: answers('Noted.') })
    const first = await openai.responses.create({ model: 'm', input: 'one', instructions: 'Be brief.' })
    const second = await openai.responses.create({ model: 'm', input: 'two', previous_response_id: first.id })
    await openai.responses.delete(first.id)
    expect((await refusalOf(openai.responses.retrieve(first.id))).status).toBe(404)
    const again = openai.responses.create({ model: 'm', input: 'two', previous_response_id: first.id })
    expect((await refusalOf(again)).status).toBe(400)

    const third = await openai.responses.create({ model: 'm', input: 'three', previous_response_id: second.id })
    expect(model.seen.at(-1).text).toBe('one\nNoted.\ntwo\nNoted.\nthree')
    expect(third.previous_response_id).toBe(second.id)
    const texts = []
    for await (const item of openai.responses.inputItems.list(third.id, { limit: 2 })) texts.push(item.content[0].text)
    expect(texts).toEqual(['three', 'Noted.', 'two', 'Noted.', 'one'])
  })
})

test('each response of a chain holds only its own turn, and is removed with the last that needs it', async () => {
  const { openai, server } = await startGateway({ model: answers('Noted.') })
  const sessionStore = server.sessionStoreOf({ name: 'tests' }, true)
  const ids = []
  for (const turn of Array(10).keys()) {
    ids.push(
      (await openai.responses.create({ model: 'm', input: `turn ${turn}`, previous_response_id: ids.at(-1) })).id,
    )
  }
  const kept = async () => (await sessionStore.getMany(ids.map((id) => `response:${id}`))).filter(Boolean)
  const sizes = (await kept()).map((record) => JSON.stringify(record).length)
  expect(sizes[8]).toBe(sizes[1])
  for (const id of ids.slice(0, 9)) await openai.responses.delete(id)
  expect(await kept()).toHaveLength(10)
  await openai.responses.delete(ids[9])
  expect(await kept()).toEqual([])
})

test('a chain in use outlives the expiry of its start, and one left alone expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => vi.useRealTimers())
  const { openai, model } = await startGateway({ model: answers('Noted.') })
  let id
  for (const input of ['one', 'two', 'three', 'four']) {
    id = (await openai.responses.create({ model: 'm', input, previous_response_id: id })).id
    vi.setSystemTime(Date.now() + 29 * DAY)
  }
  expect(model.seen.at(-1).text).toMatch(/^one/)
  vi.setSystemTime(Date.now() + 9 * DAY)
  expect((await refusalOf(openai.responses.retrieve(id))).status).toBe(404)
})

test('with store false nothing reaches the disk: memory serves, and after a restart the items do', async () => {
  const dataDir = scratch()
  const gateway = await startGateway({ dataDir, config: { cache: {} } })
  const request = { ...question, store: false }
  const { id, output } = await gateway.openai.responses.create(request)
  await gateway.openai.responses.create({ ...question, ...SEALED })
  expect(typesOf(output)).toEqual(['web_search_call', 'message'])
  expect((await refusalOf(gateway.openai.responses.retrieve(id))).status).toBe(404)
  const replay = { ...request, input: [opening, ...output, user('Sure?')] }
  await gateway.openai.responses.create(replay)
  expect(gateway.model.seen.at(-1).results).toEqual(gateway.model.seen[1].results)

  await (await gateway.restart()).openai.responses.create(replay)
  expect(gateway.model.seen.at(-1).results).toEqual([expect.stringContaining('[1] Harbour tides\nhttps://tides.test/')])
  const files = readdirSync(dataDir, { withFileTypes: true }).filter((entry) => entry.isFile())
  expect(files.map(({ name }) => name)).toContain('doornote.db')
  for (const { name } of files) expect(readFileSync(join(dataDir, name), 'latin1')).not.toMatch(/tide/i)
})

test('a message that the client edits or drops stays edited or dropped', async () => {
  const { openai, model } = await startGateway({ model: researches() })
  const [search, message] = (await openai.responses.create(question)).output
  const edited = { ...message, content: [{ type: 'output_text', text: 'At dawn.', annotations: [] }] }
  await openai.responses.create({ ...question, input: [opening, search, edited, user('Sure?')] })
  expect(model.seen.at(-1).body.messages.at(-2)).toEqual({ role: 'assistant', content: 'At dawn.' })
  await openai.responses.create({ ...question, input: [opening, search, user('Sure?')] })
  expect(model.seen.at(-1).text).not.toContain('06:42 [1]')
  expect(model.seen.at(-1).results).toHaveLength(1)
})

test('calls sent back by call id alone, each with its output, bring their round back', async () => {
  const both = () => ({ reasoning: 'Both.', calls: [...calls('a')().calls, ...calls('b')().calls] })
  const model = inOrder(searches('tides'), both, answers('Done.'))
  const { openai, model: upstream } = await startGateway({ model, upstream: responsesModel })
  const request = { ...question, tools: [...question.tools, fn('a'), fn('b')] }
  const pairs = (await openai.responses.create(request)).output
    .filter(({ type }) => type === 'function_call')
    .flatMap((call) => [withoutId(call), { type: 'function_call_output', call_id: call.call_id, output: call.name }])
  const { id } = await openai.responses.create({ ...request, input: [opening, ...pairs] })
  await openai.responses.create({ ...request, previous_response_id: id, input: 'Sure?' })
  for (const { body } of upstream.seen.slice(2)) {
    expect(typesOf(body.input).slice(1, 8).join().replaceAll('function_', '')).toBe(
      'call,call_output,reasoning,call,call,call_output,call_output',
    )
  }
})

test('a stored response shows the sources that a later reader asks for', async () => {
  const { openai } = await startGateway()
  const { id } = await openai.responses.create({ ...question, include: ['web_search_call.results'] })
  const [search] = (await openai.responses.retrieve(id, { include: ['web_search_call.action.sources'] })).output
  expect(search.action.sources.map(({ url }) => url)).toEqual(search.results.map(({ url }) => url))
  expect(search.results).toHaveLength(2)
})
