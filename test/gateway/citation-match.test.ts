import { describe, expect, test } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { answers, inOrder, inPieces, searches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { TIDES } from '../kit/web.ts'

const [{ url, content: QUOTE }] = TIDES
const ANSWER = 'High tide is at 06:42 [1]. High tide at the harbour is at 09:15 today [1]. Whales sing at night [1].'
const MATCHES = ['found', 'conflict', 'none']
const messages = [{ role: 'user', content: 'When is high tide?' }]
const tools = [{ type: 'web_search_20250305', name: 'web_search' }]
const answering = (text, options) =>
  startGateway({ model: inOrder(searches('tide'), answers(inPieces(text))), ...options })
const lastAnswerIn = ({ model }) => model.seen.at(-1).body.messages.findLast(({ role }) => role === 'assistant').content

test.each([
  ['09:15 today. Whales sing at night [1].', 'conflict'],
  ['09:15 today. Whales sing at night. [1]', 'conflict'],
  ['09:15 today.\nWhales sing at night [1].', 'none'],
  ['09:15 today. No, high tide at the harbour is at 06:42 [1].', 'found'],
  ['06:42 today. Whales sing at night [1].', 'none'],
])('a marker answers for a wrong number earlier on its line: %j', async (rest, match) => {
  const { completions } = (await answering(`High tide at the harbour is at ${rest}`)).openai.chat
  const { choices } = await completions.create({ model: 'm:online', messages })
  const content = match === 'none' ? '' : QUOTE
  expect(choices[0].message.annotations.at(-1).url_citation).toMatchObject({ match, content })
})

describe.each([false, true])('with stream %s', (stream) => {
  test('Chat Completions says how each citation matches, and gives no quote where none does', async () => {
    const { completions } = (await answering(ANSWER)).openai.chat
    const request = { model: 'm:online', messages }
    const { choices } = await (stream ? completions.stream(request).finalChatCompletion() : completions.create(request))
    expect(choices[0].message.annotations.map(({ url_citation }) => url_citation)).toMatchObject([
      { match: 'found', content: QUOTE },
      { match: 'conflict', content: QUOTE },
      { match: 'none', content: '' },
    ])
  })

  test('Responses says so too, also when the response is read again', async () => {
    const { responses } = (await answering(ANSWER)).openai
    const request = { model: 'm', input: 'When?', tools: [{ type: 'web_search' }] }
    const reply = await (stream ? responses.stream(request).finalResponse() : responses.create(request))
    for (const { output } of [reply, await responses.retrieve(reply.id)])
      expect(output.at(-1).content[0].annotations.map(({ match }) => match)).toEqual(MATCHES)
  })

  test('Messages quotes a conflict, links a source with no match, and rebuilds what the model wrote', async () => {
    const gateway = await answering(ANSWER)
    const api = gateway.anthropic.messages
    const request = { model: 'm', max_tokens: 999, messages, tools }
    const { content } = await (stream ? api.stream(request).finalMessage() : api.create(request))
    const texts = content.filter(({ type }) => type === 'text')
    expect(texts.flatMap(({ citations }) => citations ?? []).map(({ cited_text }) => cited_text)).toEqual([
      QUOTE,
      QUOTE,
    ])
    expect(texts.map(({ text }) => text).join('')).toContain(`today. Whales sing at night ([tides.test](${url})).`)
    await api.create({ ...request, messages: [...messages, { role: 'assistant', content }, ...messages] })
    expect(lastAnswerIn(gateway)).toBe(ANSWER)
  })

  test.each(Object.entries(SDK_CLIENTS))(
    'in %s, JSON stays valid and its sources are annotations',
    async (_, client) => {
      const written = `{"answer":"High tide is at 06:42 [1].","aside":"Whales sing at night [2].","berths":[1]}`
      const remark = (seen) => ({ ...searches('tide')(seen), text: 'Let me "search".' })
      const gateway = await startGateway({ model: inOrder(remark, answers(inPieces(written))) })
      const { say } = client(gateway, stream)
      const { text, cited } = await say('When?', { search: true, schema: { type: 'object' } })
      expect(JSON.parse(text)).toEqual({
        answer: 'High tide is at 06:42.',
        aside: 'Whales sing at night.',
        berths: [1],
      })
      expect(cited).toEqual(TIDES.map(({ url }) => url))
      await say('And then?', { search: true })
      expect(lastAnswerIn(gateway)).toBe(written)
    },
  )
})

test.each(['gateway', 'always'])('on Messages with web_search: %s, JSON is one block', async (web_search) => {
  const { anthropic } = await answering('{"a":"High tide is at 06:42 [1].","b":"It is mild."}', {
    settings: { web_search },
  })
  const output_config = { format: { type: 'json_schema', schema: { type: 'object' } } }
  const request = { model: 'm', max_tokens: 999, messages, output_config, ...(web_search === 'gateway' && { tools }) }
  const { content } = await anthropic.messages.create(request)
  expect(content.filter(({ type }) => type === 'text')).toMatchObject([
    { text: '{"a":"High tide is at 06:42.","b":"It is mild."}', citations: [{ url, cited_text: QUOTE }] },
  ])
})

test('in JSON mode, an annotation spans its claim', async () => {
  const { openai } = await answering('{"a":"🌊","b":"High tide is at 06:42 [1]."}')
  const request = { model: 'm:online', messages, response_format: { type: 'json_object' } }
  const { content, annotations } = (await openai.chat.completions.create(request)).choices[0].message
  const [{ start_index, end_index, match }] = annotations.map(({ url_citation }) => url_citation)
  expect([[...content].slice(start_index, end_index).join(''), match]).toEqual(['High tide is at 06:42', 'found'])
})

test('on Messages, the quote of a conflict is not cut before what differs', async () => {
  const content = `After long talks between the harbour authority, the ferry operators, the fishing cooperative and the regional council, the mooring fee at the northern harbour was set at 45 dollars.`
  const { anthropic } = await answering(content.replace('45 dollars', '70 dollars [1]'), {
    results: [{ ...TIDES[0], content }],
  })
  const reply = await anthropic.messages.create({ model: 'm', max_tokens: 999, messages, tools })
  expect(reply.content.flatMap(({ citations }) => citations ?? [])).toMatchObject([{ cited_text: content }])
})

test('/v1/tools/cite says how each citation matches', async () => {
  const { send } = await startGateway()
  const calls = [{ id: 'call_1', function: { name: 'web_search', arguments: '{"query":"tide"}' } }]
  const { state } = (await send('/v1/tools/run', { calls })).json
  const { annotations } = (await send('/v1/tools/cite', { text: ANSWER, state })).json
  expect(annotations.map(({ url_citation }) => url_citation.match)).toEqual(MATCHES)
})

test("a provider's citation claims no match, has no title for a quote, and adds no link to JSON", async () => {
  const url_citation = { url, title: 'Tides', content: 'Tides', match: 'found', start_index: 0, end_index: 0 }
  const delta = { content: '{"a":"06:42"}', annotations: [{ type: 'url_citation', url_citation }] }
  const chunk = JSON.stringify({ choices: [{ index: 0, delta, finish_reason: 'stop' }] })
  const raw = (response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${chunk}\n\ndata: [DONE]\n\n`)
  const { openai } = await startGateway({
    model: () => ({ raw }),
    settings: { model: 'litellm/m', web_search: 'provider' },
  })
  const request = { model: 'm:online', messages, response_format: { type: 'json_object' } }
  const { message } = (await openai.chat.completions.stream(request).finalChatCompletion()).choices[0]
  expect(message.content).toBe(delta.content)
  expect(message.annotations[0].url_citation).toEqual({
    url,
    title: 'Tides',
    content: '',
    start_index: 0,
    end_index: 13,
  })
})

test('a snippet that only repeats the title is no quote', async () => {
  const title = 'Harbour tide tables for Busan'
  const { openai } = await answering('There are harbour tide tables for Busan [1].', {
    results: [{ url, title, content: title }],
  })
  const { choices } = await openai.chat.completions.create({ model: 'm:online', messages })
  expect(choices[0].message.annotations).toMatchObject([{ url_citation: { match: 'none', content: '' } }])
})
