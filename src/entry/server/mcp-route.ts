import type { FastifyInstance } from 'fastify'
import { readOwnOptions } from '../../gateway/own-options.ts'
import type { RouteDependencies } from './request-context.ts'

export function routeMcp(app: FastifyInstance, { core }: RouteDependencies): void {
  const load = async () => (await import('../mcp/http.ts')).createMcpEndpoint(core)
  let endpoint: ReturnType<typeof load> | undefined
  app.route({
    method: ['POST', 'GET', 'DELETE'],
    url: '/mcp',
    async handler({ raw: request, body, headers, context: { caller } }, reply) {
      const { collections } = readOwnOptions(undefined, headers)
      endpoint ??= load()
      // A refusal is thrown before anything is written, so it still gets the gateway's own error reply.
      const replying = (await endpoint)({ request, response: reply.raw, body, caller, collections })
      reply.hijack()
      await replying
    },
  })
}
