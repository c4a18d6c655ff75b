import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime'
import { NodeHttpHandler } from '@smithy/node-http-handler'
import { describe, expect, test } from 'vitest'
import { AWS_ENV, CLAUDE, converseModel, frameOf, NOVA, sendEvents } from '../kit/converse-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { answers, calls, deferred, inOrder, inPieces, refuses } from '../kit/scripts.ts'
import { sendJson } from '../kit/serve.ts'
import { readShared, sharedTest } from '../kit/shared.ts'

const MICRO = 'amazon.nova-micro-v1:0'
const LLAMA = 'us.meta.llama3-3-70b-instruct-v1:0'
const MISTRAL = 'mistral.mistral-large-2407-v1:0'
const user = (content) => ({ role: 'user', content })
const fn = (name, more) => ({
  type: 'function',
  function: { name, parameters: { type: 'object', properties: {} }, ...more },
})
const named = (name) => ({ type: 'function', function: { name } })
const called = (id, name = 'clock') => ({
  role: 'assistant',
  tool_calls: [{ id, type: 'function', function: { name, arguments: '{}' } }],
})
const result = (id, content) => ({ role: 'tool', tool_call_id: id, content })
const schema = {
  type: 'object',
  properties: { time: { type: 'string' } },
  required: ['time'],
  additionalProperties: false,
}

async function onBedrock(id, script = answers('Done.'), settings = {}) {
  const gateway = await startGateway({ upstream: (script) => converseModel(script, id), model: script, settings })
  async function ask(request = {}) {
    const body = { model: 'm', messages: [user('Hi')], ...request }
    const { completions } = gateway.openai.chat
    const reply = body.stream
      ? await completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion()
      : await completions.create(body)
    return { ...reply.choices[0], usage: reply.usage }
  }
  return { ...gateway, ask, sent: () => gateway.model.seen.at(-1).body }
}

test.each([
  [CLAUDE, false],
  [MICRO, true],
  ['arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-haiku-4-5-v1:0', false],
])("a request to %s has the path and body of AWS's SDK (stream %s)", async (modelId, stream) => {
  const { ask, model } = await onBedrock(modelId)
  const bytes = Buffer.from('picture')
  await ask({
    stream,
    messages: [
      { role: 'system', content: 'Be brief.' },
      user([
        { type: 'text', text: '몇 시예요?' },
        { type: 'image_url', image_url: { url: `data:image/png;base64,${bytes.toString('base64')}` } },
      ]),
      called('call_1'),
      result('call_1', '06:42'),
    ],
    tools: [fn('clock', { description: 'Tells the time' })],
    tool_choice: named('clock'),
    max_tokens: 50,
    temperature: 0,
    stop: 'END',
    user: 'someone',
  })
  const client = new BedrockRuntimeClient({
    region: 'us-east-1',
    endpoint: model.url,
    credentials: { accessKeyId: AWS_ENV.AWS_ACCESS_KEY_ID, secretAccessKey: AWS_ENV.AWS_SECRET_ACCESS_KEY },
    requestHandler: new NodeHttpHandler(),
  })
  const command = new (stream ? ConverseStreamCommand : ConverseCommand)({
    modelId,
    system: [{ text: 'Be brief.' }],
    messages: [
      user([{ text: '몇 시예요?' }, { image: { format: 'png', source: { bytes } } }]),
      { role: 'assistant', content: [{ toolUse: { toolUseId: 'call_1', name: 'clock', input: {} } }] },
      user([{ toolResult: { toolUseId: 'call_1', content: [{ text: '06:42' }] } }]),
    ],
    inferenceConfig: { maxTokens: 50, temperature: 0, stopSequences: ['END'] },
    toolConfig: {
      tools: [
        {
          toolSpec: {
            name: 'clock',
            description: 'Tells the time',
            inputSchema: { json: { type: 'object', properties: {} } },
          },
        },
      ],
      toolChoice: { tool: { name: 'clock' } },
    },
  })
  const reply = await client.send(command)
  let text = reply.output?.message.content[0].text ?? ''
  for await (const event of reply.stream ?? []) text += event.contentBlockDelta?.delta.text ?? ''
  client.destroy()
  expect(text).toBe('Done.')
  const [ours, theirs] = model.requests.map(({ url, json }) => ({ url, json }))
  expect(ours).toEqual(theirs)
})

describe("Converse's rules", () => {
  test('roles alternate from the user, nothing is blank, and late system text stays in place', async () => {
    const { ask, sent } = await onBedrock(CLAUDE)
    const assistant = (content) => ({ role: 'assistant', content })
    const system = (content) => ({ role: 'system', content })
    await ask({
      messages: [
        system(''),
        assistant('Hello.'),
        user('a'),
        assistant(' '),
        user('b'),
        assistant('c'),
        system('d'),
        assistant('e'),
        user(''),
        assistant('So: '),
      ],
      temperature: 1.6,
    })
    expect(sent().messages.map(({ content }) => content.map(({ text }) => text).join('+'))).toEqual([
      '(no text)',
      'Hello.',
      'a+b',
      'c',
      'd',
      'e',
      '(no text)',
      'So:',
    ])
    expect(sent().inferenceConfig).toEqual({ temperature: 1 })
  })

  test("another server's ids, an empty result and a long name all fit, and the name comes back whole", async () => {
    const name = `mcp__files.${'read_'.repeat(15)}`
    const { ask } = await onBedrock(CLAUDE, ({ tools }) => ({ calls: [{ name: tools[0], arguments: {} }] }))
    const rounds = ['call:0|x', 'call:0|x'].flatMap((id) => [called(id, name), result(id, '')])
    const reply = await ask({
      messages: [user('Hi'), ...rounds],
      tools: [fn(name, { description: '' })],
      tool_choice: named(name),
    })
    expect(reply.message.tool_calls[0].function.name).toBe(name)
  })

  test.each([
    ['declares no tools', {}],
    ['forbids its tools', { tools: [fn('clock')], tool_choice: 'none' }],
  ])('a turn that %s reads earlier calls as text', async (_, request) => {
    const { ask, sent } = await onBedrock(MICRO)
    await ask({ messages: [user('Time?'), called('a'), result('a', '06:42')], ...request })
    expect(sent()).toEqual({
      messages: [user([{ text: 'Time?' }, { text: 'Result of clock {}:' }, { text: '06:42' }])],
    })
  })

  test('documents get names that it takes, and words beside them', async () => {
    const { ask, sent } = await onBedrock(CLAUDE)
    const file = (filename) => ({ type: 'file', file: { filename, file_data: 'data:application/pdf;base64,JVBERg==' } })
    await ask({ messages: [user([file('보고서.pdf'), file('계획.pdf'), file('plan_v1.2  (final).pdf')])] })
    expect(sent().messages[0].content.map(({ document }) => document?.name)).toEqual([
      undefined,
      'document',
      'document-2',
      'plan v1 2 (final)',
    ])
  })

  test.each([
    [{ type: 'image_url', image_url: { url: 'https://pictures.test/a.png' } }, 'An image given by URL'],
    [{ type: 'image_url', image_url: { url: 'data:image/tiff;base64,AA==' } }, 'An image of type image/tiff'],
    [{ type: 'input_audio', input_audio: {} }, 'input_audio'],
  ])('what it cannot express is refused by name: %j', async (part, name) => {
    const { ask, model } = await onBedrock(CLAUDE)
    await expect(ask({ messages: [user([part])] })).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining(name),
    })
    expect(model.requests).toEqual([])
  })

  test.each([
    [CLAUDE, [0, 1, 1, 1, 1], { type: 'default', ttl: '1h' }],
    [NOVA, [0, 1, 1, 1, 1], { type: 'default' }],
    [LLAMA, [0, 0, 0, 0, 0], undefined],
  ])('%s gets the last four cache points, if it takes any', async (id, counts, point) => {
    const { ask, sent } = await onBedrock(id)
    const cache_control = { type: 'ephemeral', ttl: '1h' }
    const messages = ['system', 'user', 'assistant', 'user', 'assistant'].map((role) => ({
      role,
      content: [{ type: 'text', text: role, cache_control }],
    }))
    await ask({ messages, tools: [{ ...fn('clock'), cache_control }] })
    const lists = [sent().system, ...sent().messages.map(({ content }) => content)]
    expect(lists.map((blocks) => blocks.length - 1)).toEqual(counts)
    expect(lists[1][1]?.cachePoint).toEqual(point)
  })
})

describe('each model gets what it takes', () => {
  test.each([
    [MICRO, 'clock', 2],
    [MISTRAL, 'required', 1],
    [LLAMA, 'auto', 1],
    ['qwen.qwen3-32b-v1:0', 'required', 1],
    ['us.anthropic.claude-opus-5-5', 'auto', 2],
  ])('%s is forced by %s', async (id, choice, count) => {
    const { ask, model } = await onBedrock(id, calls('clock'))
    await ask({ tools: [fn('other'), fn('clock', { strict: true, parameters: schema })], tool_choice: named('clock') })
    expect([model.seen[0].choice, model.seen[0].tools.length]).toEqual([choice, count])
  })

  test('a model that streams no tools, and takes no text beside a result, still answers a stream', async () => {
    const { ask, model } = await onBedrock(LLAMA)
    const messages = [user('Time?'), called('a'), result('a', '06:42'), user('Be brief.')]
    expect((await ask({ messages, tools: [fn('clock')], stream: true })).message.content).toBe('Done.')
    expect(model.seen[0].results).toEqual(['06:42\nBe brief.'])
  })

  test('a limit above its own, and two ways of sampling, are mended', async () => {
    const nova = await onBedrock(MICRO)
    await nova.ask({ max_tokens: 32_000 })
    expect(nova.sent().inferenceConfig).toEqual({ maxTokens: 10_000 })
    const claude = await onBedrock(CLAUDE)
    await claude.ask({ temperature: 0.5, top_p: 0.9 })
    expect(claude.sent().inferenceConfig).toEqual({ temperature: 0.5 })
  })

  test('a refusal that no change mends is passed on, after few tries', async () => {
    const message = 'toolChoice, temperature, top_p, strict, thinking and outputConfig are all wrong'
    const { ask, model } = await onBedrock(CLAUDE, refuses(400, { message }))
    await expect(ask({ tools: [fn('clock')], tool_choice: named('clock'), temperature: 0 })).rejects.toThrow(message)
    expect(model.seen.map(({ choice }) => choice)).toEqual(['clock', 'auto', 'auto'])
  })

  test.each([
    [CLAUDE, { reasoning_effort: 'low', max_tokens: 9000, temperature: 0 }, { thinking: { type: 'enabled' } }],
    [CLAUDE, { reasoning_effort: 'high', max_tokens: 2000 }, { thinking: { type: 'enabled' } }],
    [CLAUDE, { reasoning_effort: 'high' }, { thinking: { type: 'enabled' } }],
    [
      CLAUDE,
      { reasoning_effort: 'high', tools: [fn('clock')], tool_choice: 'required' },
      { thinking: { type: 'disabled' } },
    ],
    [CLAUDE, { reasoning_effort: 'high', max_tokens: 500 }, { thinking: { type: 'disabled' } }],
    [
      CLAUDE,
      { reasoning_effort: 'low', tools: [fn('clock')], messages: [user('Hi'), called('a'), result('a', '1')] },
      { thinking: { type: 'disabled' } },
    ],
    [
      CLAUDE,
      { reasoning_effort: 'low', web_search_options: {}, tool_choice: named('web_search') },
      { thinking: { type: 'enabled' } },
    ],
    [NOVA, { reasoning_effort: 'low' }, { reasoningConfig: { type: 'enabled', maxReasoningEffort: 'low' } }],
    ['openai.gpt-oss-120b-1:0', { reasoning_effort: 'high' }, { reasoning_effort: 'high' }],
  ])('thinking on %s stays valid with %j', async (id, request, fields) => {
    const { ask, model } = await onBedrock(id)
    await ask(request)
    expect(model.seen[0].body.additionalModelRequestFields).toMatchObject(fields)
    expect(model.requests).toHaveLength(model.seen.length)
  })

  test("the config's thinking gives way to a small limit, and drop_params reaches inferenceConfig", async () => {
    const extra_body = { additionalModelRequestFields: { thinking: { type: 'enabled', budget_tokens: 2000 } } }
    const { ask, sent } = await onBedrock(CLAUDE, undefined, { extra_body, drop_params: ['temperature'] })
    await ask({ max_tokens: 8000 })
    expect(sent().additionalModelRequestFields).toEqual(extra_body.additionalModelRequestFields)
    await ask({ max_tokens: 100, temperature: 0.2 })
    expect(sent().additionalModelRequestFields).toEqual({ thinking: { type: 'disabled' } })
    expect(sent().inferenceConfig).toEqual({ maxTokens: 100 })
  })
})

describe.each([false, true])('with stream %s', (stream) => {
  test('a model that takes no schema answers through a tool that the client never sees', async () => {
    const { ask, sent } = await onBedrock(MICRO, ({ choice }) => ({
      calls: [{ name: choice, arguments: { time: '06:42' } }],
    }))
    const reply = await ask({ stream, response_format: { type: 'json_schema', json_schema: { name: 'tide', schema } } })
    expect(reply).toMatchObject({ finish_reason: 'stop', message: { content: '{"time":"06:42"}' } })
    expect(reply.message.tool_calls).toBeUndefined()
    expect(sent().toolConfig.tools[0].toolSpec.inputSchema.json.required).toEqual(['time'])
  })

  test('JSON mode is asked for in words, and comes without its code fence', async () => {
    const { ask, model } = await onBedrock(MICRO, answers(inPieces('\n```json\n{"a": "`"}\n```')))
    expect((await ask({ stream, response_format: { type: 'json_object' } })).message.content).toBe('{"a": "`"}')
    expect(model.seen[0].text).toContain('one JSON object')
  })

  test("Nova's thinking is taken out of its text", async () => {
    const { ask } = await onBedrock(MICRO, answers(inPieces('<thinking>Look it up.</thinking>\nAt six.')))
    expect((await ask({ stream })).message.content).toBe('At six.')
  })

  test('parallel_tool_calls false gives one call', async () => {
    const { ask } = await onBedrock(CLAUDE, () => ({
      calls: ['a', 'b'].map((zone) => ({ name: 'clock', arguments: { zone } })),
    }))
    const { message } = await ask({ stream, tools: [fn('clock')], parallel_tool_calls: false })
    expect(message.tool_calls.map((call) => call.function.arguments)).toEqual(['{"zone":"a"}'])
  })

  test('a malformed call is asked for again', async () => {
    const { ask } = await onBedrock(MICRO, inOrder(answers('', { stop: 'malformed_tool_use' }), answers('Done.')), {
      retries: 1,
    })
    expect((await ask({ stream })).message.content).toBe('Done.')
  })

  for (const name of ['text', 'reasoning', 'tool-call.1']) {
    sharedTest(`the recording ${name} replays`, async () => {
      const recorded = readShared(`recordings/bedrock/amazon-bedrock-${name}.${stream ? 'chunks.txt' : 'json'}`)
      const events = stream
        ? recorded
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line))
        : []
      const whole = stream ? undefined : JSON.parse(recorded)
      const blocks =
        whole?.output.message.content ??
        events.map((event) => event.contentBlockDelta?.delta ?? event.contentBlockStart?.start ?? {})
      const joined = (pick) => blocks.map((block) => pick(block) ?? '').join('')
      const { usage } = whole ?? events.find((event) => event.metadata).metadata
      const tool = joined((block) => block.toolUse?.name)
      const raw = (response) => (stream ? sendEvents(response, events) : sendJson(response, whole))
      const { ask, model } = await onBedrock(CLAUDE, () => ({ raw }))

      const reply = await ask({ stream, tools: [fn(tool || 'clock')] })
      expect(reply.message.content ?? '').toBe(joined((block) => block.text))
      expect(reply.finish_reason).toBe(tool ? 'tool_calls' : 'stop')
      expect(reply.usage).toMatchObject({ prompt_tokens: usage.inputTokens, total_tokens: usage.totalTokens })
      if (tool) {
        const input = joined(({ toolUse }) => (stream ? toolUse?.input : JSON.stringify(toolUse.input)))
        expect(reply.message.tool_calls).toMatchObject([{ function: { name: tool, arguments: input } }])
      }
      if (name !== 'reasoning') return
      await ask({ stream, tools: [fn('clock')], messages: [user('Hi'), reply.message, user('Sure?')] })
      const thought = (field) => joined(({ reasoningContent: given }) => (given?.reasoningText ?? given)?.[field])
      // The stand-in cannot check a real signature, so its refusal also shows that the turn goes on without one.
      expect(model.requests[1].json.messages[1].content[0].reasoningContent.reasoningText).toEqual({
        text: thought('text'),
        signature: thought('signature'),
      })
    })
  }
})

describe('a Messages client', () => {
  const question = { model: 'm', max_tokens: 32_000, messages: [user('Hi')] }

  test.each([
    [CLAUDE, [{ redactedContent: 'AAAA' }, { reasoningText: { text: 'Hm.', signature: 'Bare' } }]],
    [NOVA, []],
  ])("brings Anthropic's own signatures, and %s gets them only if it is Claude", async (id, thoughts) => {
    const { anthropic, model } = await onBedrock(id)
    const content = [
      { type: 'redacted_thinking', data: 'AAAA' },
      { type: 'thinking', thinking: 'Hm.', signature: 'Bare' },
      { type: 'text', text: 'Hello.' },
    ]
    const messages = [user('Hi'), { role: 'assistant', content }, user('Sure?')]
    expect(await anthropic.messages.stream({ ...question, messages }).finalText()).toBe('Done.')
    expect(model.requests[0].json.messages[1].content.flatMap((block) => block.reasoningContent ?? [])).toEqual(
      thoughts,
    )
  })

  test('has its thinking, effort and cache marks carried over, and hears of the cache', async () => {
    const { anthropic, sent } = await onBedrock(CLAUDE, answers('Done.', { usage: [100, 20, 60, 30] }))
    const system = [{ type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } }]
    const settings = {
      system,
      thinking: { type: 'adaptive', display: 'summarized' },
      output_config: { effort: 'high' },
    }
    const { usage } = await anthropic.messages
      .stream({ ...question, ...settings, metadata: { user_id: 'a' } })
      .finalMessage()
    expect(usage).toMatchObject({ input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 30 })
    expect(sent()).toMatchObject({
      system: [{ text: 'Be brief.' }, { cachePoint: { type: 'default' } }],
      additionalModelRequestFields: { thinking: settings.thinking },
      outputConfig: { effort: 'high' },
    })
  })

  test.each([
    ['stop_sequence', { stop_reason: 'stop_sequence', stop_sequence: 'END' }],
    ['guardrail_intervened', { stop_reason: 'refusal' }],
    ['model_context_window_exceeded', { stop_reason: 'model_context_window_exceeded' }],
  ])('hears of the stop reason %s', async (stop, expected) => {
    const { anthropic } = await onBedrock(CLAUDE, answers('Done.', { stop }))
    expect(await anthropic.messages.stream({ ...question, stop_sequences: ['END'] }).finalMessage()).toMatchObject(
      expected,
    )
  })
})

describe('a stream', () => {
  const say = (text) => ({ contentBlockDelta: { contentBlockIndex: 0, delta: { text } } })
  const sends =
    (...events) =>
    () => ({ raw: (response) => sendEvents(response, events) })

  test('reaches the client as it comes', async () => {
    const { open, opened } = deferred()
    const { openai } = await onBedrock(MICRO, answers(['First', ' last'], { pause: (index) => index === 1 && opened }))
    let text = ''
    for await (const chunk of await openai.chat.completions.create({
      model: 'm',
      messages: [user('Hi')],
      stream: true,
    })) {
      text += chunk.choices[0].delta.content ?? ''
      if (text === 'First') open()
    }
    expect(text).toBe('First last')
  })

  test('that is throttled before its first word is tried again, and keeps its status', async () => {
    const throttled = sends(
      { messageStart: { role: 'assistant' } },
      { throttlingException: { message: 'Too many tokens' } },
    )
    const { ask, model } = await onBedrock(CLAUDE, throttled, { retries: 1 })
    await expect(ask({ stream: true })).rejects.toMatchObject({ status: 429, message: '429 Too many tokens' })
    expect(model.seen).toHaveLength(2)
  })

  test.each([
    ['ends early', [], 'ended before the answer was finished'],
    ['ends inside a frame', [frameOf(say('more')).subarray(0, 30)], 'ended inside a frame'],
    ['reports an error', [{ modelStreamErrorException: { message: 'The model broke.' } }], 'The model broke.'],
  ])('that %s fails, and is not tried again', async (_, rest, words) => {
    const { ask, model } = await onBedrock(CLAUDE, sends(say('Half'), ...rest), { retries: 1 })
    await expect(ask({ stream: true })).rejects.toThrow(words)
    expect(model.seen).toHaveLength(1)
  })
})
