import type { FastifyInstance } from 'fastify'
import { once } from '../../core/once.ts'
import { readOwnOptions } from '../../gateway/own-options.ts'
import type { RouteDependencies } from './request-context.ts'

export function routeMcp(app: FastifyInstance, { core, mcpHistories }: RouteDependencies): void {
  const endpoint = once(async () => (await import('../mcp/http.ts')).createMcpEndpoint(core, mcpHistories))
  app.route({
    method: ['POST', 'GET', 'DELETE'],
    url: '/mcp',
    async handler({ raw: request, body, headers, context: { caller } }, reply) {
      const { collections } = readOwnOptions(undefined, headers)
      // A refusal is thrown before anything is written, so it still gets the gateway's own error reply.
      const replying = (await endpoint())({ request, response: reply.raw, body, caller, collections })
      reply.hijack()
      await replying
    },
  })
}
