import type { IncomingMessage } from 'node:http'
import { parse as parseForm } from 'node:querystring'
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify'
import type { Logger } from 'pino'
import { asDoornoteError, DoornoteError } from '../../core/error.ts'
import { isObject, objectIn, stringIn } from '../../core/json.ts'
import { openAiErrorBody } from '../../models/formats/openai-error.ts'
import { FORMATS } from '../../models/formats/registry.ts'
import type { Access } from '../../runtime/access/access.ts'
import { personIn } from '../../runtime/access/person-name.ts'
import { randomId } from '../../runtime/ids.ts'
import type { Tracing } from '../../runtime/tracing/trace.ts'
import type { Reservation } from './byte-budget.ts'
import { routeClientLoop } from './client-loop-routes.ts'
import { routeCodexSearch } from './codex-search-route.ts'
import { routeCollections } from './collection-routes.ts'
import { routeCompat } from './compat-routes.ts'
import { routeEmbeddings } from './embeddings-route.ts'
import { routeFormat } from './format-routes.ts'
import { basicKeysIn, checkHostAndOrigin, type GuardSettings, keysIn } from './guard.ts'
import { routeMcp } from './mcp-route.ts'
import type { Metrics } from './metrics.ts'
import { routePanel } from './panel-route.ts'
import { bodyText, parseBody, readBytes } from './read-body.ts'
import { RequestContext, type RouteDependencies } from './request-context.ts'
import { cutOffWhenStalled } from './stalled-client.ts'
import { routeStatus } from './status-routes.ts'
import { routeTools } from './tool-routes.ts'

/** nginx's status for a client that left. */
const CLIENT_LEFT = 499
/** A body that holds the key is read before its caller is known, so it may be only as large as the headers. */
const MAX_KEYED_BODY_BYTES = 16 * 1024
const MAX_CALLER_ID_LENGTH = 200
const HIGH_LOAD_REQUESTS = 256

export interface AppSettings extends GuardSettings {
  maxConcurrentRequests: number
  /** In lower case. */
  userHeader: string
  log: Logger
  metrics: Metrics
  tracing: Tracing | undefined
  /** Over all generations of the config. */
  load: { openRequests: number; reserve(): Reservation; onHighLoad(): void }
}

/** In place of Fastify's own compilers, which are slow to load. */
function noSchemas(): never {
  throw new Error('Routes are checked with zod, and take no schema.')
}

function rewriteUrl(request: IncomingMessage): string {
  for (const { serve } of FORMATS) {
    const url = serve?.rewriteUrl?.(request)
    if (url) return url
  }
  return request.url ?? '/'
}

export const WITHOUT_SCHEMAS = {
  schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
}

export function createApp(dependencies: RouteDependencies, settings: AppSettings): FastifyInstance {
  const { core } = dependencies
  const { log, metrics, load, tracing } = settings
  const app = Fastify({
    ...WITHOUT_SCHEMAS,
    genReqId: () => `req_${randomId()}`,
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: 512 },
    rewriteUrl,
    frameworkErrors: sendError,
  })

  function onClose(request: FastifyRequest, { raw }: FastifyReply) {
    const { context, method, id, body } = request
    load.openRequests--
    context.end()
    const status = raw.writableFinished && !context.wasCutOff ? raw.statusCode : CLIENT_LEFT
    const route = routeOf(request)
    const milliseconds = performance.now() - context.startedAt
    const { usage, error } = context
    metrics.onRequestEnd(route, status, milliseconds, context)
    context.trace?.end({ status, key: context.identified?.name, error: error?.code })
    // An error's message may quote the prompt, so only its code is logged.
    const line = {
      id,
      caller_id: stringIn(request.headers['x-request-id'])?.slice(0, MAX_CALLER_ID_LENGTH),
      method,
      route,
      status,
      ms: Math.round(milliseconds),
      key: context.identified?.name,
      model: (context.model ?? stringIn(objectIn(body).model))?.slice(0, 100),
      input_tokens: usage?.inputTokens,
      output_tokens: usage?.outputTokens,
      searches: usage?.searches,
      fetches: usage?.fetches,
      error: error?.code,
    }
    if (error?.code === 'internal' && status !== CLIENT_LEFT) log.error({ ...line, stack: framesOf(error.cause) })
    else log[error && status >= 500 ? 'warn' : 'info'](line)
  }

  app.decorateRequest('context')
  app.addHook('onRequest', (request, reply, done) => {
    const { headers, id } = request
    request.context = new RequestContext(id, reply.raw, load.reserve())
    cutOffWhenStalled(reply.raw, request.context)
    if (++load.openRequests === HIGH_LOAD_REQUESTS) load.onHighLoad()
    reply.raw.on('close', () => onClose(request, reply))
    reply.raw.setHeader('x-request-id', id)
    checkHostAndOrigin(headers, settings)
    if (headers.origin) reply.raw.setHeader('access-control-allow-origin', headers.origin).setHeader('vary', 'origin')
    const { open, basicAuth, keyParameter, keyField } = request.routeOptions.config
    if (open) return done()
    request.context.trace = tracing?.start({ id, method: request.method, route: routeOf(request), headers })
    if (load.openRequests > settings.maxConcurrentRequests) {
      const message = `The gateway is serving ${settings.maxConcurrentRequests} requests, which is its limit. Try again shortly.`
      throw new DoornoteError('overloaded', message, { retryAfterSeconds: 1 })
    }
    const inQuery = keyParameter && objectIn(request.query)[keyParameter]
    const keys = [...keysIn(headers, inQuery), ...(basicAuth ? basicKeysIn(headers) : [])]
    if (keyField && keys.length === 0 && Number(headers['content-length']) <= MAX_KEYED_BODY_BYTES) return done()
    request.context.identified = identify(core.access, keys)
    const admitting = request.context.identified.admit()
    if (admitting) admitting.then(() => done(), done)
    else done()
  })

  app.addHook('preHandler', ({ context, headers, body }, _, done) => {
    context.person = personIn(headers[settings.userHeader], body)
    done()
  })

  // Any content type is parsed as JSON: curl labels it as a form, and the Origin check stops cross-site forms.
  app.removeAllContentTypeParsers()
  app.addContentTypeParser('*', async ({ context, raw, routeOptions: { config } }: FastifyRequest) => {
    // No route that is open takes a body, and a caller with no key must not use up the budget.
    if (!context.identified && !config.keyField) return undefined
    const take = context.identified ? context.reservation.take : () => {}
    context.bytes = await readBytes(raw, take)
    const text = bodyText(context.bytes, take)
    const isForm = config.takesForm && !text.trimStart().startsWith('{')
    return isForm ? parseForm(text) : parseBody(text, take)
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
    return reply.type(metrics.contentType).send(await metrics.render(dependencies, load.openRequests))
  })
  for (const { name, serve } of FORMATS) if (serve) routeFormat(app, dependencies, name, serve)
  routeEmbeddings(app, dependencies)
  routeCodexSearch(app, dependencies)
  routeTools(app, dependencies)
  routeCompat(app, dependencies)
  routeCollections(app, dependencies)
  routeMcp(app, dependencies)
  routeClientLoop(app, dependencies)
  routeStatus(app, dependencies)
  routePanel(app)
  return app
}

const routeOf = (request: FastifyRequest) => request.routeOptions.url ?? 'unknown'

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
  // Closing on a client that is still sending would give it a reset in place of this reply.
  if (error.code === 'overloaded') reply.removeHeader('connection')
  // The SDKs would send the whole request again, and with it any search that was paid for.
  if (error.code === 'budget_exceeded' || error.code === 'invalid_config' || request.context?.hasSearched)
    reply.header('x-should-retry', 'false')
  const errorBody = request.routeOptions.config?.errorBody ?? openAiErrorBody
  reply.header('request-id', request.id).code(error.status).send(errorBody(error, request.id))
}

function fromFastify(failure: unknown): DoornoteError | undefined {
  if (!isObject(failure) || typeof failure.statusCode !== 'number' || failure.statusCode >= 500) return undefined
  return new DoornoteError('invalid_request', String(failure.message), { status: failure.statusCode })
}

function framesOf(cause: unknown): string[] {
  if (!(cause instanceof Error)) return []
  return [cause.name, ...(cause.stack?.match(/(?<=^|\n) {4}at [^\n]*/g) ?? []).map((line) => line.trim())]
}
