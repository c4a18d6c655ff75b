import { describe, expect, test } from 'vitest'
import { startDocuments } from '../kit/documents.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { answers, calls, inOrder, searches } from '../kit/scripts.ts'

const FACT = 'The company boat BLUEFIN-7731 may leave only at high tide.'
const FILE = { file_id: 'doc://hr/docs/boats.md', filename: 'docs/boats.md' }
const LINKED = 'The boat may leave only at high tide ([docs/boats.md \\> Boats](doc://hr/docs/boats.md#boats)).'
const QUESTION = 'When may our boat leave?'
const messages = [{ role: 'user', content: QUESTION }]
const reads = calls('search_documents', { query: 'boat' })
const cites = answers('The boat may leave only at high tide [1].')
const keys = { tests: { key: KEY, collections: ['hr'] }, other: { key: 'other' } }

async function start(model = inOrder(reads, cites), settings = {}) {
  const { dataDir, index } = startDocuments({
    'docs/boats.md': `# Boats\n\n${FACT}`,
    'docs/fuel.md': 'Any boat takes diesel.',
  })
  await index('docs')
  const gateway = await startGateway({ dataDir, model, settings, config: { keys } })
  return { ...gateway, other: clientsOf(gateway.url, 'other'), sent: () => gateway.model.requests.at(-1).json }
}

describe("a model's own collections", () => {
  const own = { collections: ['hr'] }
  const ASK = {
    async chat({ openai }) {
      const { message } = (await openai.chat.completions.stream({ model: 'm', messages }).finalChatCompletion())
        .choices[0]
      return [...(message.tool_calls ?? []), message.content]
    },
    async responses({ openai }) {
      const { output } = await openai.responses.stream({ model: 'm', input: QUESTION }).finalResponse()
      return output.map((item) => item.content?.[0].text ?? item)
    },
    async gemini({ google }) {
      const { candidates } = await google.models.generateContent({ model: 'm', contents: QUESTION })
      return candidates[0].content.parts.map((part) => part.text ?? part)
    },
    async messages({ anthropic }) {
      const { content } = await anthropic.messages.stream({ model: 'm', max_tokens: 500, messages }).finalMessage()
      return content.map((block) => (block.citations?.length ? block : (block.text ?? block)))
    },
  }

  test.each(Object.keys(ASK))('on %s, a client that declared no tool sees only text and links', async (format) => {
    const gateway = await start(undefined, own)
    expect(await ASK[format](gateway)).toEqual([LINKED])
    expect(gateway.sent().tools.map((tool) => tool.function.name)).toEqual(['search_documents'])
  })

  test('a key that may not read them has the model without them', async () => {
    const { other, sent } = await start(answers('Hello.'), own)
    expect(await ASK.chat(other)).toEqual(['Hello.'])
    expect(sent().tools).toBeUndefined()
  })

  test('a follow-up has the sources of the earlier answer', async () => {
    const { anthropic, sent } = await start(undefined, own)
    const history = [...messages, { role: 'assistant', content: (await ASK.messages({ anthropic }))[0] }]
    await anthropic.messages.create({
      model: 'm',
      max_tokens: 500,
      messages: [...history, { role: 'user', content: 'Name?' }],
    })
    expect(JSON.stringify(sent())).toContain(FACT)
  })
})

describe('file_search', () => {
  const tool = { type: 'file_search', vector_store_ids: ['hr'] }
  const request = { model: 'm', input: QUESTION, tools: [tool] }

  test('streams a file_search_call and a file_citation', async () => {
    const { openai } = await start()
    const stream = openai.responses.stream({ ...request, include: ['file_search_call.results'] })
    const types = []
    for await (const { type } of stream) if (type.includes('search')) types.push(type)
    expect(types).toEqual(['in_progress', 'searching', 'completed'].map((step) => `response.file_search_call.${step}`))
    const [call, message] = (await stream.finalResponse()).output
    expect(call).toMatchObject({ type: 'file_search_call', status: 'completed', queries: ['boat'] })
    expect(call.results).toContainEqual(expect.objectContaining({ ...FILE, text: FACT }))
    expect(message.content[0].annotations).toMatchObject([
      { type: 'file_citation', ...FILE, index: LINKED.indexOf('(') },
    ])
  })

  test('can be forced, and keeps max_num_results', async () => {
    const { openai } = await start(answers('boat'))
    const forced = { tools: [{ ...tool, max_num_results: 1 }], tool_choice: { type: 'file_search' } }
    const { output } = await openai.responses.create({ ...request, ...forced, include: ['file_search_call.results'] })
    expect(output.find(({ type }) => type === 'file_search_call').results).toHaveLength(1)
  })

  const next = { role: 'user', content: 'Say it again.' }
  const replayed = ({ output }) => ({ input: [...messages, ...output, next] })
  test.each([
    ['by id', {}, ({ id }) => ({ previous_response_id: id, input: [next] })],
    ['as items', {}, replayed],
    ['sealed', { store: false, include: ['reasoning.encrypted_content'] }, replayed],
    [
      'without ids',
      { include: ['file_search_call.results'] },
      ({ output }) => replayed({ output: output.map(({ id, ...item }) => item) }),
    ],
  ])('a turn that is replayed %s is still read, and still private', async (_, first, again) => {
    const { openai, sent, engine } = await start(inOrder(reads, cites, searches('BLUEFIN-7731'), cites))
    const earlier = await openai.responses.create({ ...request, ...first })
    const tools = [tool, { type: 'web_search' }]
    const { output } = await openai.responses.create({ ...request, ...first, ...again(earlier), tools })
    expect(JSON.stringify(sent())).toContain(FACT)
    expect(engine.queries).toEqual([])
    expect(output.find(({ type }) => type === 'message').content[0].annotations).toMatchObject([
      { type: 'file_citation', ...FILE },
    ])
  })

  test("refuses what it cannot do, and leaves OpenAI's own stores alone", async () => {
    const { send, other } = await start(answers('Hello.'))
    const withTool = (more) => send('/v1/responses', { ...request, tools: [{ ...tool, ...more }] })
    expect((await other.send('/v1/responses', request)).status).toBe(403)
    expect((await withTool({ filters: { type: 'eq', key: 'a', value: 1 } })).json.error.message).toContain('filters')
    expect((await withTool({ vector_store_ids: ['vs_1'] })).json.doornote.dropped_tools).toEqual(['file_search'])
  })
})
