import type { JsonObject } from '../core/json.ts'
import type { Message, ServerCallPart, ServerResultPart } from '../core/message.ts'
import type { ServerTools } from '../core/tool.ts'
import { createCiter } from '../evidence/citer.ts'
import { traceStep } from '../models/formats/chat-completions/serve/trace.ts'
import { LinkedText } from '../models/formats/linked-text.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { checkModel } from '../runtime/access/permissions.ts'
import { SourceRegistry } from '../tools/source-registry.ts'
import { type Batch, Toolbox } from '../tools/toolbox.ts'
import { UNKNOWN_WINDOW_TOKENS } from '../turn/context-budget.ts'
import { restoreResults } from '../turn/history.ts'
import type { Core } from './core.ts'
import type { OwnOptions } from './own-options.ts'
import { checkSearchIsOn, permitted } from './plan-turn.ts'
import { checkExist } from './take-turn.ts'

/** A turn whose loop the client runs. It has the tools, rules and citations of one that the gateway runs. */
export interface ClientTurn {
  options: Pick<OwnOptions, 'tools' | 'collections' | 'fresh'> & { model?: string | undefined }
  /** What the user has written, oldest first. */
  questions?: readonly string[]
  /** The conversation, where the client sends more of it than the questions. */
  messages?: readonly Message[]
  results?: readonly ServerResultPart[]
}

export interface ClientRound extends Pick<Batch, 'signal'>, Partial<Pick<Batch, 'maxTokens'>> {
  calls: readonly { id: string; name: string; arguments: string }[]
}

const asMessage = (results: readonly ServerResultPart[]): Message => ({ role: 'assistant', parts: [...results] })

/** A toolbox for a conversation of which we know only the user's messages and the earlier results. */
export function toolboxFor(
  core: Core,
  caller: Caller,
  serverTools: ServerTools,
  { options, questions = [], messages: sent = [], results = [] }: ClientTurn,
) {
  const asked = questions.map((text): Message => ({ role: 'user', parts: [{ type: 'text', text }] }))
  const messages = [...sent, ...asked, asMessage(results)]
  return new Toolbox(core.services, caller, {
    messages,
    serverTools,
    fresh: options.fresh,
    tools: [],
    store: true,
    isPartial: true,
  })
}

export async function openToolbox(core: Core, caller: Caller, turn: ClientTurn): Promise<Toolbox> {
  const { collections, model } = turn.options
  const tools = turn.options.tools ?? (['web_search', 'fetch_url'] as const).filter((tool) => caller.mayUseTool(tool))
  if (model !== undefined && (tools.includes('web_search') || tools.includes('fetch_url'))) {
    checkModel(model, caller)
    checkSearchIsOn((await core.models()).route(model), model)
  }
  const toolbox = toolboxFor(core, caller, permitted({ search: {}, fetch: {}, collections }, caller, { tools }), turn)
  if (collections?.length) await checkExist(core, collections)
  restoreResults([asMessage(turn.results ?? [])], toolbox.registry)
  return toolbox
}

/** Runs one round's calls, and returns trace steps with the ids of those calls. A failed call is a result too. */
export async function runRound(core: Core, caller: Caller, turn: ClientTurn, round: ClientRound) {
  const toolbox = await openToolbox(core, caller, turn)
  const steps: JsonObject[] = []
  const calls: ServerCallPart[] = []
  const results: ServerResultPart[] = []
  const refusals: JsonObject[] = []
  for (const made of round.calls) {
    const { id, name } = made
    const tool = toolbox.toolNamed(name)
    const call = tool && toolbox.admit(tool, { type: 'tool_call', ...made })
    steps.push({ type: 'call', id, tool: name, input: call?.input ?? {}, ran_by: 'client' })
    if (call) calls.push({ ...call, id })
    else {
      const error = { code: 'invalid_tool_input', message: `There is no tool ${JSON.stringify(name)}.` }
      refusals.push({ type: 'result', id, text: error.message, error, sources: [] })
    }
  }
  await toolbox.run({
    calls,
    maxTokens: round.maxTokens ?? UNKNOWN_WINDOW_TOKENS,
    isLast: false,
    signal: round.signal,
    onResult(call, result, report) {
      steps.push({ ...traceStep({ type: 'server_result', call, result, report }) })
      // A fetch's `content` is the whole page, which no later round reads.
      results.push({ ...result, content: undefined })
    },
  })
  return { steps: [...steps, ...refusals], results }
}

export function citeAnswer(text: string, results: readonly ServerResultPart[]): LinkedText {
  const registry = new SourceRegistry()
  restoreResults([asMessage(results)], registry)
  const answer = new LinkedText()
  const citer = createCiter(registry.all, (event) =>
    event.type === 'cite' ? answer.cite(event) : answer.add(event.text),
  )
  citer.write(text)
  citer.end()
  return answer
}
