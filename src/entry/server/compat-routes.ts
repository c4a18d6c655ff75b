import { isUtf8 } from 'node:buffer'
import type { FastifyInstance } from 'fastify'
import { DoornoteError } from '../../core/error.ts'
import { objectIn, stringIn } from '../../core/json.ts'
import { once } from '../../core/once.ts'
import { COMPAT_APIS, type CompatApi } from '../compat/apis.ts'
import { checkFetchSite } from './guard.ts'
import type { RouteDependencies } from './request-context.ts'

export function routeCompat(app: FastifyInstance, { core: { services, access } }: RouteDependencies): void {
  const loadTools = once(() => import('../compat/tools.ts'))
  for (const { routes, prefix, ...config } of COMPAT_APIS) {
    if (prefix) app.register(async (scope) => refuseOthers(scope, Object.keys(routes), config), { prefix })
    for (const [url, loadHandler] of Object.entries(routes)) {
      app.route({
        method: config.takesForm ? ['GET', 'POST'] : 'POST',
        url,
        config,
        // A HEAD would run a search and show nothing of it.
        exposeHeadRoute: false,
        async handler({ headers, query, body, context, raw }) {
          checkFetchSite(headers)
          if (config.keyField && !context.identified) {
            context.identified = access.identify(stringIn(objectIn(body)[config.keyField]))
            await context.identified.admit()
          }
          if (config.takesForm) checkEscapes(raw.url, context.bytes?.toString())
          const [handle, { bindTools }] = await Promise.all([loadHandler(), loadTools()])
          const tools = bindTools({ services, caller: context.caller }, context.signal)
          context.usage = tools.usage
          return handle(config.takesForm ? { ...objectIn(query), ...objectIn(body) } : body, tools)
        },
      })
    }
  }
}

function refuseOthers(scope: FastifyInstance, served: string[], { errorBody }: Pick<CompatApi, 'errorBody'>): void {
  const error = new DoornoteError('not_found', `Of this API, Doornote serves only ${served.join(', ')}.`)
  scope.setNotFoundHandler((_, reply) => reply.code(error.status).send(errorBody(error)))
}

/** A query in CP949 would otherwise be searched for garbled. */
function checkEscapes(url = '', body = ''): void {
  const form = body.trimStart().startsWith('{') ? '' : body
  for (const [escapes] of `${url}&${form}`.matchAll(/(?:%[\da-f]{2}){1,10000}/gi)) {
    if (!isUtf8(Buffer.from(escapes.replaceAll('%', ''), 'hex')))
      throw new DoornoteError('invalid_request', 'The parameters are not UTF-8. Send them as UTF-8.')
  }
}
