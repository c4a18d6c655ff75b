import type { FastifyInstance } from 'fastify'
import { objectIn, stringIn } from '../../core/json.ts'
import { once } from '../../core/once.ts'
import { COMPAT_APIS } from '../compat/apis.ts'
import { checkFetchSite } from './guard.ts'
import type { RouteDependencies } from './request-context.ts'

export function routeCompat(app: FastifyInstance, { core: { services, access } }: RouteDependencies): void {
  const loadTools = once(() => import('../compat/tools.ts'))
  for (const { routes, ...config } of COMPAT_APIS) {
    for (const [url, loadHandler] of Object.entries(routes)) {
      app.route({
        method: config.takesForm ? ['GET', 'POST'] : 'POST',
        url,
        config,
        // A HEAD would run a search and show nothing of it.
        exposeHeadRoute: false,
        async handler({ headers, query, body, context }) {
          checkFetchSite(headers)
          if (config.keyField && !context.identified) {
            context.identified = access.identify(stringIn(objectIn(body)[config.keyField]))
            await context.identified.admit()
          }
          const [handle, { bindTools }] = await Promise.all([loadHandler(), loadTools()])
          const tools = bindTools({ services, caller: context.caller }, context.signal)
          context.usage = tools.usage
          return handle(config.takesForm ? { ...objectIn(query), ...objectIn(body) } : body, tools)
        },
      })
    }
  }
}
