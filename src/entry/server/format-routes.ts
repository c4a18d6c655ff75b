import type { FastifyInstance, FastifyRequest } from 'fastify'
import { asDoornoteError } from '../../core/error.ts'
import type { Format } from '../../core/message.ts'
import { once } from '../../core/once.ts'
import { answerRequest, countTokens, type InboundRequest } from '../../gateway/answer-request.ts'
import { findModel, listModels } from '../../gateway/list-models.ts'
import type { RouteRequest, ServeSide } from '../../models/formats/routes.ts'
import { HttpChannel } from './reply-channel.ts'
import type { RouteDependencies } from './request-context.ts'

type UrlParts = { Params: RouteRequest['params']; Querystring: RouteRequest['query'] }

export function routeFormat(app: FastifyInstance, dependencies: RouteDependencies, format: Format, serve: ServeSide) {
  const load = once(serve.load)
  // Loaded early so that the first request need not wait. If loading fails, that request reports it.
  app.addHook('onReady', async () => void load().catch(() => {}))
  for (const { method, paths, open, handle } of serve.routes) {
    for (const url of paths) {
      app.route<UrlParts>({
        method,
        url,
        config: { errorBody: serve.errorBody, keyParameter: serve.keyParameter, open },
        async handler(request, reply) {
          if (serve.requestIdHeader) reply.raw.setHeader(serve.requestIdHeader, request.id)
          const channel = new HttpChannel(reply.raw)
          try {
            const body = await handle(routeRequest(dependencies, format, request, channel), await load())
            if (!channel.begun) return reply.send(body)
          } catch (error) {
            if (!channel.begun) throw error
            request.context.error = asDoornoteError(error)
          }
          reply.hijack()
          channel.end()
        },
      })
    }
  }
}

function routeRequest(
  { core, sessionStoreOf }: RouteDependencies,
  format: Format,
  { context, body, headers, params, query, id }: FastifyRequest<UrlParts>,
  channel: HttpChannel,
): RouteRequest {
  // Stored history takes memory as a body does, and may hold two-byte characters.
  const onRead = (length: number) => context.reservation.take(2 * length)
  const sessionStore = (store: boolean) => sessionStoreOf(context.caller, store, onRead)
  const http = { requestId: id, headers, params, query, sessionStore }
  const inbound = (): InboundRequest => {
    const { caller, bytes, signal } = context
    const onToolRun = () => {
      context.hasSearched = true
    }
    return { http, format, body, bytes, caller, channel, signal, onToolRun }
  }
  return {
    countTokens: (open) => countTokens(core, open, inbound()),
    listModels: () => listModels(core, context.caller),
    findModel: (name) => findModel(core, context.caller, name),
    async answer(open) {
      const opening: typeof open = (...given) => {
        const served = open(...given)
        context.model = served.model
        return served
      }
      context.usage = await answerRequest(core, opening, inbound())
    },
    ...http,
  }
}
