import type { FastifyInstance } from 'fastify'
import { asDoornoteError } from '../../core/error.ts'
import { answerRequest } from '../../gateway/answer-request.ts'
import type { ServedFormat } from '../../models/formats/served-format.ts'
import { HttpChannel } from './reply-channel.ts'
import type { RouteDependencies } from './request-context.ts'

/** LiteLLM serves its routes with and without the version. */
export const withAndWithoutV1 = (path: string) => [`/v1${path}`, path]

export function routeFormat(
  app: FastifyInstance,
  { core, sessionStoreOf }: RouteDependencies,
  path: string,
  format: ServedFormat,
): void {
  for (const url of withAndWithoutV1(path)) {
    app.post(url, { config: { errorBody: format.errorBody } }, async ({ context, body, headers, id }, reply) => {
      const { caller, text, signal } = context
      const channel = new HttpChannel(reply.raw)
      const sessionStore = (store: boolean) => sessionStoreOf(caller, store)
      const onToolRun = () => {
        context.hasSearched = true
      }
      try {
        context.usage = await answerRequest(core, format, {
          body,
          text,
          headers,
          requestId: id,
          caller,
          channel,
          signal,
          sessionStore,
          onToolRun,
        })
      } catch (error) {
        if (!channel.begun) throw error
        context.error = asDoornoteError(error)
      }
      reply.hijack()
      channel.end()
    })
  }
}
