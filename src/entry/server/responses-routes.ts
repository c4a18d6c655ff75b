import type { FastifyInstance, FastifyRequest } from 'fastify'
import { DoornoteError } from '../../core/error.ts'
import { createCodexSearch } from '../../gateway/codex-search/codex-search.ts'
import { serveResponses } from '../../models/formats/responses/serve/serve-responses.ts'
import { deleteResponse, getResponse, listInputItems } from '../../models/formats/responses/serve/stored-responses.ts'
import { routeCount } from './count-route.ts'
import { routeFormat, withAndWithoutV1 } from './format-route.ts'
import type { RouteDependencies } from './request-context.ts'

type ById = { Params: { id: string }; Querystring: { stream?: string; 'include[]'?: string | string[] } }

export function routeResponses(app: FastifyInstance, dependencies: RouteDependencies): void {
  const sessionStoreOf = ({ context }: FastifyRequest) => dependencies.sessionStoreOf(context.caller, true)
  routeFormat(app, dependencies, '/responses', serveResponses)
  routeCount(app, dependencies, '/responses/input_tokens', serveResponses, { object: 'response.input_tokens' })

  for (const url of withAndWithoutV1('/responses')) {
    // Codex tries a WebSocket first, and falls back to POST on this status only.
    app.get(url, () => {
      throw new DoornoteError('invalid_request', 'WebSockets are not served. Use POST /v1/responses.', { status: 426 })
    })
    app.get<ById>(`${url}/:id`, async (request) => {
      const { stream, 'include[]': include = [] } = request.query
      if (stream !== 'true') return getResponse(sessionStoreOf(request), request.params.id, [include].flat())
      throw new DoornoteError('invalid_request', 'A stored response cannot be streamed.', { param: 'stream' })
    })
    app.delete<ById>(`${url}/:id`, (request) => deleteResponse(sessionStoreOf(request), request.params.id))
    app.get<ById>(`${url}/:id/input_items`, (request) =>
      listInputItems(sessionStoreOf(request), request.params.id, request.query),
    )
  }

  const codexSearch = createCodexSearch(dependencies.core)
  for (const url of withAndWithoutV1('/alpha/search')) {
    app.post(url, async (request) => {
      const { body, context } = request
      const { caller, signal } = context
      const { output, usage } = await codexSearch({ body, caller, sessionStore: sessionStoreOf(request), signal })
      context.usage = usage
      return { output }
    })
  }
}
