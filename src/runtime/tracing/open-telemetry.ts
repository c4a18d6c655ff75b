import {
  type Attributes,
  defaultTextMapGetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api'
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core'
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources'
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { packageVersion } from '../package-files.ts'
import type { Trace, TracedRequest, Tracing } from './trace.ts'

const NOTICE_EVERY_MS = 60_000
/** Where the GenAI conventions have another name for a provider than ours. */
const PROVIDER_NAMES = new Map([
  ['azure', 'azure.ai.openai'],
  ['bedrock', 'aws.bedrock'],
  ['gemini', 'gcp.gemini'],
  ['mistral', 'mistral_ai'],
  ['xai', 'x_ai'],
])

/** The SDK reads the rest of its variables itself: endpoint, headers, sampler, resource and batching. */
export async function startOpenTelemetry(
  protocol: 'http/protobuf' | 'http/json',
  onNotice: ((notice: string) => void) | undefined,
): Promise<Tracing> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'))
  let noticedAt = 0
  function onError(error: unknown): void {
    if (Date.now() - noticedAt < NOTICE_EVERY_MS) return
    noticedAt = Date.now()
    onNotice?.(`Traces are being dropped: ${messageOf(error)}.`)
  }
  setGlobalErrorHandler(onError)
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'doornote', 'service.version': packageVersion() }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  })
  const tracer = provider.getTracer('doornote', packageVersion())
  return { start: (request) => startTrace(tracer, request), close: () => provider.shutdown().catch(onError) }
}

function startTrace(tracer: Tracer, { id, method, route, headers }: TracedRequest): Trace {
  const callers = new W3CTraceContextPropagator().extract(ROOT_CONTEXT, headers, defaultTextMapGetter)
  const attributes = { 'http.request.method': method, 'http.route': route, 'doornote.request_id': id }
  const root = tracer.startSpan(`${method} ${route}`, { kind: SpanKind.SERVER, attributes }, callers)
  const parent = trace.setSpan(callers, root)
  let model = { name: '', provider: undefined as string | undefined }

  async function inSpan<T>(name: string, kind: SpanKind, attributes: Attributes, work: (span: Span) => Promise<T>) {
    const span = tracer.startSpan(name, { kind, attributes }, parent)
    try {
      return await work(span)
    } catch (error) {
      // An error's message may quote the prompt.
      fail(span, error instanceof DoornoteError ? error.code : error instanceof Error ? error.name : '_OTHER')
      throw error
    } finally {
      span.end()
    }
  }

  return {
    useModel(name, provider) {
      model = { name, provider: PROVIDER_NAMES.get(provider ?? '') ?? provider }
    },
    round(work, usageOf) {
      const { name, provider } = model
      const round = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': name, 'gen_ai.provider.name': provider }
      return inSpan(`chat ${name}`, SpanKind.CLIENT, round, async (span) => {
        const result = await work()
        const usage = usageOf(result)
        span.setAttributes({
          'gen_ai.usage.input_tokens': usage?.inputTokens,
          'gen_ai.usage.output_tokens': usage?.outputTokens,
        })
        return result
      })
    },
    toolCall(tool, work) {
      const call = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': tool }
      return inSpan(`execute_tool ${tool}`, SpanKind.INTERNAL, call, work)
    },
    end({ status, key, error }) {
      root.setAttributes({ 'http.response.status_code': status, 'doornote.key': key })
      // By the HTTP conventions, a 4xx is not the server's error. A stream that broke is.
      if (status >= 500 || (error && status < 400)) fail(root, error ?? String(status))
      root.end()
    },
  }
}

function fail(span: Span, type: string): void {
  span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR })
}
