import type { FastifyInstance } from 'fastify'
import { DoornoteError } from '../../core/error.ts'
import { isObject } from '../../core/json.ts'
import { planTurn } from '../../gateway/plan-turn.ts'
import type { ServedFormat } from '../../models/formats/served-format.ts'
import { estimatePrompt } from '../../turn/context-budget.ts'
import { withAndWithoutV1 } from './format-route.ts'
import type { RouteDependencies } from './request-context.ts'

/** About what the definition of one of our tools takes. */
const SERVER_TOOL_TOKENS = 200

/** Estimates a prompt's tokens, and runs nothing. `fields` go in the reply beside the count. */
export function routeCount(
  app: FastifyInstance,
  { core, sessionStoreOf }: RouteDependencies,
  path: string,
  format: ServedFormat,
  fields = {},
): void {
  for (const url of withAndWithoutV1(path)) {
    app.post(url, { config: { errorBody: format.errorBody } }, async ({ context: { caller }, body, headers, id }) => {
      if (!isObject(body)) throw new DoornoteError('invalid_request', 'The body must be a JSON object.')
      const sessionStore = (store: boolean) => sessionStoreOf(caller, store)
      const served = format.open(body, { requestId: id, headers, sessionStore, trace: false })
      const asked = { model: served.model, serverTools: served.serverTools, inboundFormat: format.name, options: {} }
      const plan = planTurn(asked, caller, await core.models(), core.offersFilter)
      const { search, fetch, filter } = plan.hosted ?? plan.serverTools
      const { messages, tools } = await served.read()
      const forOurs = SERVER_TOOL_TOKENS * [search, fetch, filter].filter(Boolean).length
      return { ...fields, input_tokens: Math.ceil(estimatePrompt(messages, tools)) + forOurs }
    })
  }
}
