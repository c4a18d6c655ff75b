import type { FastifyInstance } from 'fastify'
import { JSON_TYPE } from './reply-channel.ts'

export function routeOpenApi(app: FastifyInstance): void {
  let text: Promise<string> | undefined
  app.get('/openapi.json', { config: { open: true } }, (_, reply) => {
    text ??= import('./openapi/document.ts').then(({ openApiDocument }) => JSON.stringify(openApiDocument()))
    reply.type(JSON_TYPE)
    return text
  })
}
