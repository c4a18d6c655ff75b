import { describe, expect, test } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { CLAUDE, converseModel, NOVA, novaCitation, novaSearch, sendEvents } from '../kit/converse-model.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { answers, deferred, inOrder, refuses } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'

const [A, B] = ['https://a.test/tides', 'https://b.test/조수']
const search = { search: true }
const grounded = (blocks, more) => () => ({ blocks, ...more })
const ANSWER = [
  ...novaSearch('tide times'),
  { text: '<thinking>Two pages agree.</thinking>High tide is at 06:42' },
  novaCitation(A),
  novaCitation(B),
  novaCitation(A),
  { text: '. Low tide is at noon' },
  novaCitation(B),
  { text: '.' },
]

const onNova = (model, { id = NOVA, settings, config } = {}) =>
  startGateway({
    upstream: (script) => converseModel(script, id),
    model,
    config,
    settings: { web_search: 'provider', ...settings },
  })

describe.each([false, true])('with stream %s', (stream) => {
  test.each(Object.keys(SDK_CLIENTS))('%s gets each claim with its citations, once each', async (inbound) => {
    const gateway = await onNova(grounded(ANSWER))
    const reply = await SDK_CLIENTS[inbound](gateway, stream).say('When is high tide?', search)
    expect(reply.text.replace(/ \(\[.*?\)\)/g, '')).toBe('High tide is at 06:42. Low tide is at noon.')
    expect(reply).toMatchObject({ cited: [A, B, B], calls: [], stop: 'stop' })
    if (inbound !== 'chat') expect(reply).toMatchObject({ queries: ['tide times'], results: [A, B] })
  })

  test.each(Object.keys(SDK_CLIENTS))(
    '%s goes on after a search beside a call of its own, and with no search',
    async (inbound) => {
      const first = grounded(ANSWER, { calls: [{ name: 'clock', arguments: {} }] })
      const gateway = await onNova(inOrder(first, answers('Soon.')))
      const talk = SDK_CLIENTS[inbound](gateway, stream)
      const options = { ...search, tools: ['clock'] }
      const { calls } = await talk.say('How long until high tide?', options)
      expect(calls).toMatchObject([{ name: 'clock' }])
      expect((await talk.answer(calls[0], '06:00', options)).text).toBe('Soon.')
      expect(gateway.model.seen[1]).toMatchObject({ results: ['06:00'], text: expect.stringContaining('06:42') })
      expect((await talk.say('Thanks.')).text).toBe('Soon.')
      expect(gateway.model.requests).toHaveLength(3)
    },
  )

  test('a failed search is an error block, and is not counted', async () => {
    const gateway = await onNova(grounded(novaSearch('tides', 'tooluse_1', 'error'), { text: 'I could not look.' }))
    expect((await SDK_CLIENTS.messages(gateway, stream).say('Tides?', search)).results).toEqual(['unavailable'])
  })

  test('JSON gets no links', async () => {
    const gateway = await onNova(grounded([...novaSearch('tides'), { text: '{"time":"06:42"}' }, novaCitation(A)]))
    const reply = await SDK_CLIENTS.chat(gateway, stream).say('Tides?', { ...search, schema: { type: 'object' } })
    expect(reply.text).toBe('{"time":"06:42"}')
  })
})

test('where no results are listed, the answer streams as it comes', async () => {
  const { open, opened } = deferred()
  const { openai } = await onNova(grounded(ANSWER, { pause: (index) => index === 8 && opened }))
  const request = { model: 'm', messages: [{ role: 'user', content: 'Tides?' }], web_search_options: {} }
  const stream = openai.chat.completions.stream(request).on('content', open)
  expect((await stream.finalMessage()).provider_specific_fields.citationsContent).toHaveLength(3)
})

test('a reply that breaks off after its search is not asked for again', async () => {
  const [{ toolUse }, { toolResult }] = novaSearch('tides')
  const events = [{ toolUse }, { toolResult }].map((start) => ({ contentBlockStart: { start } }))
  const gateway = await onNova(() => ({ raw: (response) => sendEvents(response, events) }), {
    settings: { retries: 1 },
  })
  await expect(SDK_CLIENTS.messages(gateway, true).say('Tides?', search)).rejects.toThrow('ended before')
  expect(gateway.model.requests).toHaveLength(1)
})

describe('where it cannot work, the error names the cause and the way out', () => {
  const denied = refuses(403, { message: 'User: someone is not authorized to perform this operation' })
  const ruled = (rule) => ({ config: { keys: { tests: { key: KEY, ...rule } } } })

  test.each([
    ['Nova 1', { id: 'us.amazon.nova-micro-v1:0' }, {}, /Nova 2.*model version is us.amazon.nova-micro/],
    ['Claude', { id: CLAUDE }, {}, /only Nova 2/],
    ['another region', { settings: { aws: { region: 'ap-northeast-2' } } }, {}, /US regions.*ap-northeast-2/],
    ['another profile', { id: 'global.amazon.nova-2-lite-v1:0' }, {}, /US regions.*bedrock\/us.amazon.nova-2-lite/],
    ["the request's domains", {}, { domains: ['a.test'] }, /domain rule.*allowed_domains/],
    ["the key's domains", ruled({ blocked_domains: ['b.test'] }), {}, /domain rule.*blocked_domains/],
  ])('%s', async (_, setting, options, cause) => {
    const gateway = await onNova(answers('Never.'), setting)
    const error = await SDK_CLIENTS.messages(gateway, false)
      .say('Tides?', { ...search, ...options })
      .catch((error) => error)
    expect(error).toMatchObject({ status: 400, message: expect.stringMatching(cause) })
    expect(error.message).toContain('web_search: gateway')
    expect(gateway.model.requests).toEqual([])
  })

  test('rules that allow no domain in common', async () => {
    const gateway = await onNova(answers('Never.'), ruled({ allowed_domains: ['b.test'] }))
    const asking = SDK_CLIENTS.responses(gateway, false).say('Tides?', { ...search, domains: ['a.test'] })
    await expect(asking).rejects.toThrow(/400 No domain is left.*key "tests"/)
  })

  test('a missing permission', async () => {
    const asking = SDK_CLIENTS.chat(await onNova(denied), true).say('Tides?', search)
    await expect(asking).rejects.toThrow(/403 .*bedrock:InvokeTool.*web_search: gateway.*someone is not authorized/)
  })
})

test("a fallback that searches at the gateway is not given the provider's search", async () => {
  const spare = await chatModel(answers('Spare.'))
  const config = { models: { spare: spare.settings } }
  const gateway = await onNova(refuses(503, { message: 'Busy' }), { config, settings: { fallbacks: ['spare'] } })
  await expect(SDK_CLIENTS.chat(gateway, false).say('Tides?', search)).rejects.toThrow('503 Busy')
  expect(spare.requests).toEqual([])
})
