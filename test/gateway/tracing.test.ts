import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openTracing } from '../../src/runtime/tracing/open-tracing.ts'
import { chatModel } from '../kit/chat-model.ts'
import { serveCli } from '../kit/cli.ts'
import { clientsOf } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'
import { researches } from '../kit/scripts.ts'
import { serve } from '../kit/serve.ts'
import { searchEngine } from '../kit/web.ts'

const [TRACE, PARENT] = ['0af7651916cd43dd8448eb211c80319c', 'b7ad6b7169203331']

/** What a collector gets for one searched request, from a gateway that is stopped before its first batch is due. */
async function collect(variables) {
  const collector = await serve((_, response) => response.end())
  const [model, engine] = await Promise.all([chatModel(researches()), searchEngine()])
  const file = join(scratch(), 'doornote.json')
  const engines = [{ type: 'searxng', base_url: engine.url }]
  writeFileSync(file, JSON.stringify({ models: { m: model.settings }, engines, search: { read_pages: 0 } }))
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_BSP_SCHEDULE_DELAY: '600000', ...variables }
  const { url, child, ended } = await serveCli(['--config', file], { env })
  const body = { model: 'm:online', user: 'who-asks', messages: [{ role: 'user', content: 'zebra crossings' }] }
  await clientsOf(url).send('/v1/chat/completions', body, { traceparent: `00-${TRACE}-${PARENT}-01` })
  child.kill('SIGTERM')
  expect(await ended).toMatchObject({ code: 0, stderr: '' })
  const sent = Buffer.concat(collector.requests.map(({ bytes }) => bytes))
  for (const text of ['zebra', 'who-asks', engine.queries[0].q ?? engine.queries[0]])
    expect(sent.includes(text)).toBe(false)
  return sent
}

test("a request, its rounds and its tool call join the caller's trace", async () => {
  const sent = await collect({ OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json', OTEL_SERVICE_NAME: 'search' })
  const [{ resource, scopeSpans }] = JSON.parse(sent).resourceSpans
  const valuesOf = ({ attributes }) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]))
  const { spans } = scopeSpans[0]
  const root = spans.at(-1)
  expect(valuesOf(resource)['service.name']).toBe('search')
  expect(spans.map(({ name, traceId, parentSpanId }) => [name, traceId, parentSpanId])).toEqual([
    ['chat m', TRACE, root.spanId],
    ['execute_tool web_search', TRACE, root.spanId],
    ['chat m', TRACE, root.spanId],
    ['POST /v1/chat/completions', TRACE, PARENT],
  ])
  expect(spans.map(valuesOf)).toMatchObject([
    { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'm', 'gen_ai.usage.input_tokens': expect.any(Number) },
    { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'web_search' },
    { 'gen_ai.provider.name': expect.any(String) },
    { 'http.response.status_code': 200 },
  ])
})

test('the default protocol is protobuf', async () => {
  const sent = await collect({})
  expect([sent.includes(Buffer.from(TRACE, 'hex')), sent.includes('execute_tool web_search')]).toEqual([true, true])
})

test.each([
  [{ OTEL_SERVICE_NAME: 'search' }, 0],
  [{ OTEL_TRACES_EXPORTER: 'otlp', OTEL_SDK_DISABLED: 'TRUE' }, 0],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1', OTEL_TRACES_EXPORTER: 'none' }, 0],
  [{ OTEL_TRACES_EXPORTER: 'otlp', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 1],
])('with %j there are no traces, and %d notices', async (env, count) => {
  const notices = []
  expect(await openTracing(env, (notice) => notices.push(notice))).toBeUndefined()
  expect(notices).toHaveLength(count)
})
