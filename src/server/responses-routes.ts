import type { FastifyInstance, FastifyRequest } from 'fastify'
import { DoornoteError } from '../conversation/error.ts'
import { serveResponses } from '../formats/responses/serve/serve-responses.ts'
import { deleteResponse, getResponse, listInputItems } from '../formats/responses/serve/stored-responses.ts'
import { createCodexSearch } from '../gateway/codex-search/codex-search.ts'
import { routeCount } from './count-route.ts'
import { routeFormat, withAndWithoutV1 } from './format-route.ts'
import type { Serving } from './visit.ts'

type ById = { Params: { id: string }; Querystring: { stream?: string; 'include[]'?: string | string[] } }

export function routeResponses(app: FastifyInstance, serving: Serving): void {
  const keeperOf = ({ visit }: FastifyRequest) => serving.keeperOf(visit.caller, true)
  routeFormat(app, serving, '/responses', serveResponses)
  routeCount(app, serving, '/responses/input_tokens', serveResponses, { object: 'response.input_tokens' })

  for (const url of withAndWithoutV1('/responses')) {
    // Codex tries a WebSocket first, and falls back to POST on this status only.
    app.get(url, () => {
      throw new DoornoteError('invalid_request', 'WebSockets are not served. Use POST /v1/responses.', { status: 426 })
    })
    app.get<ById>(`${url}/:id`, async (request) => {
      const { stream, 'include[]': include = [] } = request.query
      if (stream !== 'true') return getResponse(keeperOf(request), request.params.id, [include].flat())
      throw new DoornoteError('invalid_request', 'A stored response cannot be streamed.', { param: 'stream' })
    })
    app.delete<ById>(`${url}/:id`, (request) => deleteResponse(keeperOf(request), request.params.id))
    app.get<ById>(`${url}/:id/input_items`, (request) =>
      listInputItems(keeperOf(request), request.params.id, request.query),
    )
  }

  const codexSearch = createCodexSearch(serving.core)
  for (const url of withAndWithoutV1('/alpha/search')) {
    app.post(url, async (request) => {
      const { body, visit } = request
      const { caller, signal } = visit
      const { output, usage } = await codexSearch({ body, caller, keeper: keeperOf(request), signal })
      visit.usage = usage
      return { output }
    })
  }
}
