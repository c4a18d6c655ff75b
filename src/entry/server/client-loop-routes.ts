import type { FastifyInstance } from 'fastify'
import * as z from 'zod'
import { usageOf } from '../../core/event.ts'
import { isObject } from '../../core/json.ts'
import type { ServerResultPart } from '../../core/message.ts'
import { citeAnswer, openToolbox, runRound } from '../../gateway/client-loop.ts'
import { OwnOptions } from '../../gateway/own-options.ts'
import { writeAnnotation } from '../../models/formats/chat-completions/serve/write-reply.ts'
import { invalidField, parseRequest } from '../../models/formats/parse-request.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import { PersonField } from './person-field.ts'
import type { RouteDependencies } from './request-context.ts'

export const MAX_CALLS = 128
export const MAX_ANSWER_LENGTH = 500_000

const State = z.string().describe('From the last /v1/tools/run of this conversation')

export const ListToolsBody = OwnOptions.pick({ tools: true, collections: true, fresh: true }).extend({
  ...PersonField,
  model: z
    .string()
    .optional()
    .describe('The configured model that gets the tools. With web_search: off, it is refused the web'),
})

export const RunToolsBody = ListToolsBody.extend({
  calls: z
    .array(z.object({ id: z.string(), function: z.object({ name: z.string().max(200), arguments: z.string() }) }))
    .min(1)
    .max(MAX_CALLS)
    .describe("The tool_calls of the model's message"),
  questions: z
    .array(z.string())
    .default([])
    .describe('What the user has written, oldest first. It picks the passages, and its URLs may be fetched'),
  max_tokens: z.int().min(400).optional().describe('For all the results together: 1,500 by default'),
  state: State.optional(),
})

export const CiteBody = z.strictObject({ text: z.string().max(MAX_ANSWER_LENGTH), state: State, ...PersonField })

function resultsIn(state: string, sessionStore: SessionStore): ServerResultPart[] {
  const opened = sessionStore.open(state)
  if (isObject(opened) && Array.isArray(opened.clientResults)) return opened.clientResults
  throw invalidField('state', 'did not come from /v1/tools/run')
}

/** For a client that runs the loop itself and cannot use the library, as a browser does. */
export function routeClientLoop(app: FastifyInstance, { core, sessionStoreOf }: RouteDependencies): void {
  app.post('/v1/tools/list', async ({ body, context }) => {
    const { definitions } = await openToolbox(core, context.caller, {
      options: parseRequest(ListToolsBody, body ?? {}),
    })
    return { tools: definitions.map(({ type, ...definition }) => ({ type, function: definition })) }
  })

  app.post('/v1/tools/run', async ({ body, context }) => {
    const { calls, questions, state, max_tokens: maxTokens, ...options } = parseRequest(RunToolsBody, body)
    const sessionStore = sessionStoreOf(context.caller, true)
    const earlier = state === undefined ? [] : resultsIn(state, sessionStore)
    const { steps, results } = await runRound(
      core,
      context.caller,
      { options, questions, results: earlier },
      { calls: calls.map((call) => ({ id: call.id, ...call.function })), maxTokens, signal: context.signal },
    )
    const done = (tool: string) => results.filter((result) => result.tool === tool && !result.error).length
    context.usage = usageOf({ searches: done('web_search'), fetches: done('fetch_url') })
    return { steps, state: sessionStore.seal({ clientResults: [...earlier, ...results] }) }
  })

  app.post('/v1/tools/cite', ({ body, context }) => {
    const { text, state } = parseRequest(CiteBody, body)
    const answer = citeAnswer(text, resultsIn(state, sessionStoreOf(context.caller, true)))
    return { content: answer.text, annotations: answer.annotations.map(writeAnnotation) }
  })
}
