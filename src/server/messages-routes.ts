import type { FastifyInstance } from 'fastify'
import { openPrompt, serveMessages } from '../formats/messages/serve/serve-messages.ts'
import { planTurn } from '../gateway/plan-turn.ts'
import { estimatePrompt } from '../turn/context-budget.ts'
import { routeFormat, withAndWithoutV1 } from './format-route.ts'
import type { Serving } from './visit.ts'

/** About what the definition of one of our tools takes. */
const SERVER_TOOL_TOKENS = 200

export function routeMessages(app: FastifyInstance, serving: Serving): void {
  const { core, keeperOf } = serving
  const config = { errorBody: serveMessages.errorBody }

  app.register(async (scope) => {
    scope.addHook('onRequest', ({ id }, reply, done) => {
      reply.raw.setHeader('request-id', id)
      done()
    })
    routeFormat(scope, serving, '/messages', serveMessages)
    for (const url of withAndWithoutV1('/messages/count_tokens')) {
      scope.post(url, { config }, async ({ visit: { caller }, body, headers, id }) => {
        const keeper = (store: boolean) => keeperOf(caller, store)
        const served = openPrompt(body, { requestId: id, headers, keeper, trace: false })
        const asked = { model: served.model, serverTools: served.serverTools, front: serveMessages.name, options: {} }
        const plan = planTurn(asked, caller, await core.models(), core.offersFilter)
        const { search, fetch, filter } = plan.hosted ?? plan.serverTools
        const { messages, tools } = await served.read()
        const forOurs = SERVER_TOOL_TOKENS * [search, fetch, filter].filter(Boolean).length
        return { input_tokens: Math.ceil(estimatePrompt(messages, tools)) + forOurs }
      })
    }
  })
  // Claude Code asks this, with no key, to see whether it is online.
  app.head('/api/hello', { config: { open: true } }, (_, reply) => reply.send())
}
