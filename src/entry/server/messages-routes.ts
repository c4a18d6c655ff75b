import type { FastifyInstance } from 'fastify'
import { countMessages, serveMessages } from '../../models/formats/messages/serve/serve-messages.ts'
import { routeCount } from './count-route.ts'
import { routeFormat } from './format-route.ts'
import type { RouteDependencies } from './request-context.ts'

export function routeMessages(app: FastifyInstance, dependencies: RouteDependencies): void {
  app.register(async (scope) => {
    scope.addHook('onRequest', ({ id }, reply, done) => {
      reply.raw.setHeader('request-id', id)
      done()
    })
    routeFormat(scope, dependencies, '/messages', serveMessages)
    routeCount(scope, dependencies, '/messages/count_tokens', countMessages)
  })
  // Claude Code asks this, with no key, to see whether it is online.
  app.head('/api/hello', { config: { open: true } }, (_, reply) => reply.send())
}
