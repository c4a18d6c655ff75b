import type { FastifyInstance } from 'fastify'
import { asDoornoteError } from '../conversation/error.ts'
import type { ServedFormat } from '../formats/served-format.ts'
import { answerRequest } from '../gateway/answer-request.ts'
import { HttpChannel } from './reply-channel.ts'
import type { Serving } from './visit.ts'

/** LiteLLM serves its routes with and without the version. */
export const withAndWithoutV1 = (path: string) => [`/v1${path}`, path]

export function routeFormat(
  app: FastifyInstance,
  { core, keeperOf }: Serving,
  path: string,
  format: ServedFormat,
): void {
  for (const url of withAndWithoutV1(path)) {
    app.post(url, { config: { errorBody: format.errorBody } }, async ({ visit, body, headers, id }, reply) => {
      const { caller, text, signal } = visit
      const channel = new HttpChannel(reply.raw)
      const keeper = (store: boolean) => keeperOf(caller, store)
      const onToolRun = () => {
        visit.hasSearched = true
      }
      try {
        visit.usage = await answerRequest(core, format, {
          body,
          text,
          headers,
          requestId: id,
          caller,
          channel,
          signal,
          keeper,
          onToolRun,
        })
      } catch (error) {
        if (!channel.begun) throw error
        visit.error = asDoornoteError(error)
      }
      reply.hijack()
      channel.end()
    })
  }
}
