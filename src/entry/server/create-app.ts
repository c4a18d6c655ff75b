import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify'
import type { Logger } from 'pino'
import { asDoornoteError, DoornoteError } from '../../core/error.ts'
import { isObject } from '../../core/json.ts'
import { openAiErrorBody } from '../../models/formats/openai-error.ts'
import { FORMATS } from '../../models/formats/registry.ts'
import type { Access } from '../../runtime/access/access.ts'
import { randomId } from '../../runtime/ids.ts'
import { routeClientLoop } from './client-loop-routes.ts'
import { routeCodexSearch } from './codex-search-route.ts'
import { routeFormat } from './format-routes.ts'
import { checkHostAndOrigin, type GuardSettings, keysIn } from './guard.ts'
import { routeMcp } from './mcp-route.ts'
import type { Metrics } from './metrics.ts'
import { routePanel } from './panel-route.ts'
import { bodyText, MAX_BODY_BYTES, parseBody } from './read-body.ts'
import { STALLED_CLIENT_MS } from './reply-channel.ts'
import { RequestContext, type RouteDependencies } from './request-context.ts'
import { routeStatus } from './status-routes.ts'
import { routeTools } from './tool-routes.ts'

/** For a client to send its whole request. */
export const REQUEST_TIMEOUT_MS = 120_000
/** nginx's status for a client that left. */
const CLIENT_LEFT = 499
const HIGH_LOAD_REQUESTS = 256

export interface AppSettings extends GuardSettings {
  maxConcurrentRequests: number
  log: Logger
  metrics: Metrics
  /** Called once, when hundreds of requests are first open together. */
  onCrowded?: (() => void) | undefined
}

/** In place of Fastify's own compilers, which are slow to load. */
function noSchemas(): never {
  throw new Error('Routes are checked with zod, and take no schema.')
}

export function createApp(dependencies: RouteDependencies, settings: AppSettings): FastifyInstance {
  const { core } = dependencies
  const { log, metrics } = settings
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    genReqId: () => `req_${randomId()}`,
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: 512 },
    frameworkErrors: sendError,
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
  })
  let { onCrowded } = settings
  let openRequests = 0

  function onClose(request: FastifyRequest, { raw }: FastifyReply) {
    const { context, method, id, body } = request
    openRequests--
    if (!raw.writableFinished) context.leave()
    const status = raw.writableFinished ? raw.statusCode : CLIENT_LEFT
    const route = request.routeOptions.url ?? 'unknown'
    const milliseconds = performance.now() - context.startedAt
    const { usage, error } = context
    metrics.onRequestEnd(route, status, milliseconds, context)
    // An error's message may quote the prompt, so only its code is logged.
    const line = {
      id,
      method,
      route,
      status,
      ms: Math.round(milliseconds),
      key: context.identified?.name,
      model: isObject(body) && typeof body.model === 'string' ? body.model.slice(0, 100) : undefined,
      input_tokens: usage?.inputTokens,
      output_tokens: usage?.outputTokens,
      searches: usage?.searches,
      fetches: usage?.fetches,
      error: error?.code,
    }
    if (error?.code === 'internal' && status !== CLIENT_LEFT) log.error({ ...line, stack: framesOf(error.cause) })
    else log[error && status >= 500 ? 'warn' : 'info'](line)
  }

  app.decorate('isIdle', () => openRequests === 0)
  app.decorateRequest('context')
  app.addHook('onRequest', (request, reply, done) => {
    const { headers, id } = request
    request.context = new RequestContext(reply.raw)
    if (++openRequests === HIGH_LOAD_REQUESTS) {
      onCrowded?.()
      onCrowded = undefined
    }
    reply.raw.on('close', () => onClose(request, reply))
    reply.raw.setHeader('x-request-id', id)
    checkHostAndOrigin(headers, settings)
    if (headers.origin) reply.raw.setHeader('access-control-allow-origin', headers.origin).setHeader('vary', 'origin')
    if (request.routeOptions.config.open) return done()
    if (openRequests > settings.maxConcurrentRequests) {
      const message = `The gateway is serving ${settings.maxConcurrentRequests} requests, which is its limit. Try again shortly.`
      throw new DoornoteError('overloaded', message, { retryAfterSeconds: 1 })
    }
    request.context.identified = identify(core.access, keysIn(headers))
    const admitting = request.context.identified.admit()
    if (admitting) admitting.then(() => done(), done)
    else done()
  })

  app.addHook('onSend', (_, { raw }, __, done) => {
    raw.setTimeout(STALLED_CLIENT_MS)
    done()
  })

  // Any content type is parsed as JSON: curl labels it as a form, and the Origin check stops cross-site forms.
  app.removeAllContentTypeParsers()
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async ({ context }: FastifyRequest, bytes: Buffer) => {
    context.text = bodyText(bytes)
    return parseBody(context.text)
  })
  app.setErrorHandler(sendError)
  app.setNotFoundHandler(({ method, url }) => {
    throw new DoornoteError(
      'not_found',
      `There is no ${method} ${url.split('?', 1)[0]?.slice(0, 200)}. /openapi.json lists the routes.`,
    )
  })

  app.options('*', { config: { open: true } }, ({ headers }, reply) =>
    reply
      .header('access-control-allow-methods', 'GET, POST, DELETE')
      .header('access-control-allow-headers', headers['access-control-request-headers'] ?? '')
      .code(204)
      .send(),
  )
  app.get('/metrics', async ({ context }, reply) => {
    if (!context.caller.admin) throw new DoornoteError('forbidden', "Metrics cover every key, so they need an admin's.")
    return reply.type(metrics.contentType).send(await metrics.render(core, openRequests))
  })
  for (const { name, serve } of FORMATS) if (serve) routeFormat(app, dependencies, name, serve)
  routeCodexSearch(app, dependencies)
  routeTools(app, dependencies)
  routeMcp(app, dependencies)
  routeClientLoop(app, dependencies)
  routeStatus(app, dependencies)
  routePanel(app)
  return app
}

function identify(access: Access, [key, ...others]: string[]): ReturnType<Access['identify']> {
  try {
    return access.identify(key)
  } catch (error) {
    if (others.length === 0) throw error
    return identify(access, others)
  }
}

function sendError(failure: unknown, request: FastifyRequest, reply: FastifyReply) {
  const error = fromFastify(failure) ?? asDoornoteError(failure)
  if (request.context) request.context.error = error
  if (error.retryAfterSeconds !== undefined) reply.header('retry-after', Math.ceil(error.retryAfterSeconds))
  // The SDKs would send the whole request again, and with it any search that was paid for.
  if (error.code === 'budget_exceeded' || error.code === 'invalid_config' || request.context?.hasSearched)
    reply.header('x-should-retry', 'false')
  const errorBody = request.routeOptions.config?.errorBody ?? openAiErrorBody
  reply.header('request-id', request.id).code(error.status).send(errorBody(error, request.id))
}

function fromFastify(failure: unknown): DoornoteError | undefined {
  if (!isObject(failure) || typeof failure.statusCode !== 'number' || failure.statusCode >= 500) return undefined
  if (failure.statusCode === 413)
    return new DoornoteError('request_too_large', `The body is larger than ${MAX_BODY_BYTES / 2 ** 20} MB.`)
  return new DoornoteError('invalid_request', String(failure.message), { status: failure.statusCode })
}

function framesOf(cause: unknown): string[] {
  if (!(cause instanceof Error)) return []
  return [cause.name, ...(cause.stack?.match(/(?<=^|\n) {4}at [^\n]*/g) ?? []).map((line) => line.trim())]
}
