import type { RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import Fastify, { type FastifyReply, type FastifyRequest } from 'fastify'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { isObject } from '../../core/json.ts'
import { WITHOUT_SCHEMAS } from './create-app.ts'

/** For a client to send its whole request. */
export const REQUEST_TIMEOUT_MS = 120_000
const BACKLOG = 4096

/** Owns the port and the connections, which outlast a reload, and hands each request to `serve`. */
export async function listen(host: string, port: number, serve: RequestListener) {
  const handOver = (request: FastifyRequest, reply: FastifyReply) => serve(request.raw, reply.hijack().raw)
  const app = Fastify({
    ...WITHOUT_SCHEMAS,
    requestTimeout: REQUEST_TIMEOUT_MS,
    // By default Node looks for late requests only every 30 seconds.
    http: { connectionsCheckingInterval: 1000 },
    frameworkErrors: (_, request, reply) => handOver(request, reply),
  })
  app.addHook('onRequest', handOver)
  try {
    await app.listen({ host, port, backlog: BACKLOG })
  } catch (error) {
    const cause =
      isObject(error) && error.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port' : messageOf(error)
    throw new DoornoteError('invalid_config', `Cannot listen on port ${port} of ${host}: ${cause}.`)
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`,
    async close(graceMs: number, isIdle: () => boolean): Promise<void> {
      // Closing waits for every connection, even one that was busy when it began, or has never sent a request.
      const sweep = setInterval(() => isIdle() && app.server.closeAllConnections(), 50)
      const cutOff = setTimeout(() => app.server.closeAllConnections(), graceMs)
      await app.close()
      clearInterval(sweep)
      clearTimeout(cutOff)
    },
  }
}
