import type { FastifyInstance } from 'fastify'
import * as z from 'zod'
import { usageOf } from '../conversation/event.ts'
import { isObject } from '../conversation/json.ts'
import type { ServerResultPart } from '../conversation/message.ts'
import { writeAnnotation } from '../formats/chat-completions/serve/write-reply.ts'
import { invalidField, parseRequest } from '../formats/parse-request.ts'
import { citeAnswer, listTools, runRound } from '../gateway/client-loop.ts'
import { OwnOptions } from '../gateway/own-options.ts'
import type { Keeper } from '../store/keeper.ts'
import type { Serving } from './visit.ts'

export const MAX_CALLS = 128
export const MAX_ANSWER_LENGTH = 500_000

const State = z.string().describe('From the last /v1/tools/run of this turn')

export const ListToolsBody = OwnOptions.pick({ tools: true, collections: true, fresh: true })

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

export const CiteBody = z.strictObject({ text: z.string().max(MAX_ANSWER_LENGTH), state: State })

function resultsIn(state: string, keeper: Keeper): ServerResultPart[] {
  const opened = keeper.open(state)
  if (isObject(opened) && Array.isArray(opened.clientResults)) return opened.clientResults
  throw invalidField('state', 'did not come from /v1/tools/run')
}

/** For a client that runs the loop itself and cannot use the library, as a browser does. */
export function routeClientLoop(app: FastifyInstance, { core, keeperOf }: Serving): void {
  app.post('/v1/tools/list', async ({ body, visit }) => {
    const tools = await listTools(core, visit.caller, parseRequest(ListToolsBody, body ?? {}))
    return { tools: tools.map(({ type, ...definition }) => ({ type, function: definition })) }
  })

  app.post('/v1/tools/run', async ({ body, visit }) => {
    const { calls, questions, state, max_tokens: maxTokens, ...options } = parseRequest(RunToolsBody, body)
    const keeper = keeperOf(visit.caller, true)
    const earlier = state === undefined ? [] : resultsIn(state, keeper)
    const { steps, results } = await runRound(
      core,
      visit.caller,
      { options, questions, results: earlier },
      { calls: calls.map((call) => ({ id: call.id, ...call.function })), maxTokens, signal: visit.signal },
    )
    const done = (tool: string) => results.filter((result) => result.tool === tool && !result.error).length
    visit.usage = usageOf({ searches: done('web_search'), fetches: done('fetch_url') })
    return { steps, state: keeper.seal({ clientResults: [...earlier, ...results] }) }
  })

  app.post('/v1/tools/cite', ({ body, visit }) => {
    const { text, state } = parseRequest(CiteBody, body)
    const answer = citeAnswer(text, resultsIn(state, keeperOf(visit.caller, true)))
    return { content: answer.text, annotations: answer.annotations.map(writeAnnotation) }
  })
}
