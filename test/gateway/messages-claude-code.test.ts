import { describe, expect, test } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { asking, CLOCK, messageOf, SEARCH, textIn } from '../kit/messages-client.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { answers, calls, searches } from '../kit/scripts.ts'

const cached = { cache_control: { type: 'ephemeral' } }
const deferred = (name) => ({ ...CLOCK, name, defer_loading: true })
const main = {
  model: 'm',
  max_tokens: 128_000,
  system: [
    { type: 'text', text: 'x-anthropic-billing-header: cc_version=2; cch=1a2b' },
    { type: 'text', text: 'You write code.', ...cached },
  ],
  messages: [
    { role: 'user', content: 'When is high tide?' },
    { role: 'system', content: 'Be brief.', output_config: { effort: 'high' } },
    { role: 'assistant', content: [{ type: 'tool_use', id: 'toolu_01', name: 'ToolSearch', input: { query: 'web' } }] },
    {
      role: 'user',
      content: [
        { type: 'tool_result', tool_use_id: 'toolu_01', content: [{ type: 'tool_reference', tool_name: 'WebSearch' }] },
        { type: 'text', text: 'Tool loaded.', ...cached },
      ],
    },
  ],
  tools: [{ ...CLOCK, name: 'ToolSearch' }, deferred('WebSearch'), deferred('DeferredToolPlaceholder')],
  thinking: { type: 'adaptive', display: 'updates' },
  output_config: { effort: 'high' },
  context_management: { edits: [] },
  metadata: { user_id: '{}' },
}

test('the main request reaches another vendor’s model in a form that it takes', async () => {
  const { anthropic, model } = await startGateway({
    model: calls('WebSearch', { query: '만조' }, { reasoning: 'Hm.' }),
  })
  const reply = await messageOf(anthropic, main, true)
  expect(reply.stop_reason).toBe('tool_use')
  expect(reply.content).toMatchObject([
    { type: 'thinking', thinking: 'Hm.' },
    { type: 'tool_use', id: expect.stringMatching(/^toolu_/), name: 'WebSearch', input: { query: '만조' } },
  ])
  const [{ tools, results, body }] = model.seen
  expect(tools).toEqual(['ToolSearch', 'WebSearch'])
  expect(results).toEqual([expect.stringContaining('WebSearch')])
  expect(body.messages[0]).toEqual({ role: 'system', content: 'You write code.\n\nBe brief.' })
  expect(JSON.stringify(body)).not.toMatch(/billing|cache_control|defer_loading|context_management/)
})

test('on Anthropic it passes through with its betas, and with the limit of the model behind the name', async () => {
  const { send, model } = await startGateway({ upstream: messagesModel, model: answers('Six.') })
  const headers = { 'anthropic-version': '2023-06-01', 'anthropic-beta': 'claude-code-20250219,effort-2025-11-24' }
  const { text } = await send('/v1/messages?beta=true', { ...main, stream: true }, headers)
  expect(text).toMatch(/^event: message_start\n.*"model":"m"[\s\S]*"Six\."[\s\S]*message_stop"\}\n\n$/)
  expect(model.seen[0].body).toEqual({ ...main, stream: true, model: 'upstream-model', max_tokens: 64_000 })
  expect(model.seen[0].headers).toMatchObject(headers)
  expect((await send('/v1/usage')).json.data).toMatchObject([{ input_tokens: 100, output_tokens: 20 }])
})

test('an empty list of tools is dropped, and the probe needs no key', async () => {
  const { anthropic, url } = await startGateway({ model: answers('A summary.') })
  const request = asking('Summarise.', { tools: [], tool_choice: { type: 'auto' } })
  expect(textIn(await anthropic.messages.create(request))).toBe('A summary.')
  expect((await fetch(`${url}/api/hello`, { method: 'HEAD' })).status).toBe(200)
})

describe.each([false, true])('the search sub-request, with stream %s', (stream) => {
  const request = asking([{ type: 'text', text: 'Perform a web search for the query: harbour high tide' }], {
    tools: [{ ...SEARCH, max_uses: 20 }],
    tool_choice: { type: 'auto' },
  })

  test.each([
    ['will not search', (seen) => ({ text: seen.results.length > 0 ? 'It is at 06:42.' : 'No idea.' })],
    ['will not stop', searches('harbour high tide')],
    ['says nothing', answers('')],
    ['ignores what was found', answers('I cannot browse the web.')],
  ])('gets links and text from a model that %s', async (_, model) => {
    const { anthropic, engine } = await startGateway({ model })
    const reply = await messageOf(anthropic, request, stream)
    expect(reply.stop_reason).toBe('end_turn')
    expect(reply.content[1].content[0].url).toBe('https://tides.test/harbour')
    expect(textIn(reply)).toContain('06:42')
    expect(engine.queries[0]).toBe('harbour high tide')
  })

  test('an answer that cites a source stands alone', async () => {
    const { anthropic } = await startGateway()
    expect(textIn(await messageOf(anthropic, request, stream))).toBe('High tide is at 06:42.')
  })
})
