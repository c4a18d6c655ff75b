import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { chatModel } from '../../../test/kit/chat-model.ts'
import { startNode } from '../../../test/kit/cli.ts'
import { configFile, standIns, startLibrary } from '../../../test/kit/library.ts'
import { messagesModel } from '../../../test/kit/messages-model.ts'
import { responsesModel } from '../../../test/kit/responses-model.ts'
import { researches } from '../../../test/kit/scripts.ts'
import { TIDES } from '../../../test/kit/web.ts'
import { aiSdkTools } from './ai-sdk.ts'
import { messagesTools } from './anthropic.ts'
import { chatTools, responsesTools } from './openai.ts'

const EXAMPLES = readdirSync('examples').filter((name) => name.endsWith('.mjs'))

test.each(EXAMPLES)('examples/%s is short, searches and answers', async (name) => {
  const upstream = name.startsWith('anthropic')
    ? messagesModel
    : name.includes('responses')
      ? responsesModel
      : chatModel
  const [model, { config, engine }] = await Promise.all([upstream(researches()), standIns()])
  const env = {
    DOORNOTE_CONFIG: configFile({ ...config, models: { m: model.settings } }),
    OPENAI_BASE_URL: `${model.url}/v1`,
    OPENAI_API_KEY: 'upstream-key',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'upstream-key',
  }
  const ran = await startNode([`examples/${name}`], { env }).ended
  expect(ran).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('High tide is at 06:42') })
  expect(engine.queries).toEqual(['tide times'])
  expect(model.seen[1].results).toEqual([expect.stringContaining(TIDES[0].url)])
  expect(readFileSync(`examples/${name}`, 'utf8').trimEnd().split('\n').length).toBeLessThan(15)
})

test("OpenAI's definitions are strict, and null stands for an argument left out", async () => {
  const { doornote } = await startLibrary()
  const web = chatTools(doornote)
  for (const { strict, parameters } of [
    ...web.definitions.map((tool) => tool.function),
    ...responsesTools(doornote).definitions,
    ...Object.values(aiSdkTools(doornote).definitions).map((tool) => ({
      ...tool,
      parameters: tool.inputSchema.jsonSchema,
    })),
  ]) {
    expect([strict, parameters.additionalProperties, parameters.required]).toEqual([
      true,
      false,
      Object.keys(parameters.properties),
    ])
  }
  const call = (id, name, input) => ({ id, type: 'function', function: { name, arguments: input } })
  const tool_calls = [
    call('a', 'web_search', '{"query":"tides","top_n":null}'),
    call('b', 'my_own_tool', '{}'),
    call('c', 'web_search', '{"query":'),
  ]
  expect(await web.run({ tool_calls })).toEqual([
    { role: 'tool', tool_call_id: 'a', content: expect.stringContaining(TIDES[1].content) },
    { role: 'tool', tool_call_id: 'c', content: expect.stringMatching(/^The call failed.*"query"/) },
  ])
})

test('a failure reaches the model as an error, and an abort reaches the caller', async () => {
  const { doornote } = await startLibrary()
  const web = messagesTools(doornote)
  const content = [{ type: 'tool_use', id: 'a', name: 'fetch_url', input: { url: 'ftp://a.test/' } }]
  expect(await web.run({ content })).toMatchObject([{ role: 'user', content: [{ tool_use_id: 'a', is_error: true }] }])
  await expect(web.runnable[0].run({})).rejects.toThrow('The call failed')
  await expect(aiSdkTools(doornote).runnable.web_search.execute({}, {})).rejects.toThrow('The call failed')
  const toolCalls = [
    { toolCallId: 'a', toolName: 'fetch_url', input: content[0].input },
    { toolCallId: 'b', toolName: 'my_own_tool', input: {} },
    { toolCallId: 'c', toolName: 'web_search', input: '{"query":', invalid: true },
  ]
  expect(await aiSdkTools(doornote).run({ toolCalls })).toMatchObject([
    { role: 'tool', content: [{ toolCallId: 'a', output: { type: 'error-text' } }] },
  ])
  await expect(web.runnable[0].run({ query: 'x' }, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  })
})
