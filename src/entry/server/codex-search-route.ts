import type { FastifyInstance } from 'fastify'
import { createCodexSearch } from '../../gateway/codex-search/codex-search.ts'
import { withAndWithoutV1 } from '../../models/formats/routes.ts'
import type { RouteDependencies } from './request-context.ts'

export function routeCodexSearch(app: FastifyInstance, { core, sessionStoreOf }: RouteDependencies): void {
  const codexSearch = createCodexSearch(core)
  for (const url of withAndWithoutV1('/alpha/search')) {
    app.post(url, async ({ body, context }) => {
      const { caller, signal } = context
      const { output, usage } = await codexSearch({ body, caller, sessionStore: sessionStoreOf(caller, true), signal })
      context.usage = usage
      return { output }
    })
  }
}
