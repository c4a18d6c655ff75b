import type { FastifyInstance } from 'fastify'
import { once } from '../../core/once.ts'
import { withAndWithoutV1 } from '../../models/formats/routes.ts'
import type { RouteDependencies } from './request-context.ts'

export function routeEmbeddings(app: FastifyInstance, { core }: RouteDependencies): void {
  const load = once(() => import('../../gateway/embed.ts'))
  for (const url of withAndWithoutV1('/embeddings')) {
    app.post(url, async ({ body, context }) => {
      const { reply, usage } = await (await load()).embed(core, {
        body,
        caller: context.caller,
        signal: context.signal,
      })
      context.usage = usage
      return reply
    })
  }
}
