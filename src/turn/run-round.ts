import { DoornoteError } from '../core/error.ts'
import type { RoundEnd } from '../core/event.ts'
import type { ModelRequest } from '../core/request.ts'
import type { ToolChoice } from '../core/tool.ts'
import { historyFor } from './history.ts'
import type { Outcome, TurnState } from './next-step.ts'
import type { Round } from './round.ts'
import { addSearchCalls, forcedSearch } from './small-models.ts'
import type { Turn } from './turn.ts'

interface RoundOptions extends TurnState {
  forcesSearch: boolean
  /** The response schema would suppress tool calls, so it is left for the last round. */
  schemaDeferred: boolean
}

/** Calls the model once, and records what it said. */
export async function runRound(turn: Turn, state: TurnState): Promise<Outcome> {
  if (turn.outputLeft() <= 0) return { type: 'output_spent' }
  const { request, model } = turn.setting
  const { phase, toolChoice } = state
  const mayCall = phase === 'tools' && toolChoice !== 'none'
  const forced = mayCall ? forcedSearch(turn, toolChoice) : undefined
  const schemaDeferred = mayCall && request.responseFormat !== undefined && !model.callsToolsUnderSchema
  const round = turn.newRound(
    schemaDeferred ? 'hide' : forced ? 'until_call' : 'show',
    // A call past `max_uses` is taken, so that the client sees the error that its format has for it.
    (tool) => mayCall || (phase === 'answer' && toolChoice !== 'none' && turn.toolbox.isUsedUp(tool)),
  )

  const end = await callWithRecovery(turn, round, { forcesSearch: forced !== undefined, schemaDeferred, ...state })
  if (end === 'tools_refused') return { type: end }

  const madeNoCall = round.serverCalls.length === 0 && !round.hasClientCall
  if (madeNoCall && (forced || schemaDeferred)) turn.hiddenTokens += end.usage.outputTokens
  if (madeNoCall && forced) {
    model.noteIgnoredForcing?.()
    await addSearchCalls(turn, round, [forced])
  }
  turn.parts.push(...round.parts)
  return { type: 'round', round, end, schemaDeferred }
}

/** Sends the request again with shorter results if it overflows, and without a forced choice if that is refused. */
async function callWithRecovery(turn: Turn, round: Round, given: RoundOptions): Promise<RoundEnd | 'tools_refused'> {
  const options = { ...given }
  const canDropTools = options.phase !== 'no_tools' && turn.setting.request.tools.length === 0
  for (;;) {
    try {
      return await turn.callModel(() => modelRequest(turn, options), round, options.forcesSearch)
    } catch (error) {
      if (round.started || !(error instanceof DoornoteError)) throw error
      if (error.code === 'context_overflow') {
        if (!turn.budget.shrink(turn.messages())) throw error
      } else if (options.forcesSearch && options.toolChoice && [400, 422].includes(error.status)) {
        options.toolChoice = undefined
      } else if (canDropTools && error.unsupported === 'tools') return 'tools_refused'
      else throw error
    }
  }
}

function modelRequest(turn: Turn, options: RoundOptions): ModelRequest {
  const { setting, toolbox, budget } = turn
  const { request, model, hosted } = setting
  const offered = options.phase !== 'no_tools'
  const fitted = budget.fit(turn.messages())
  const wanted = request.maxOutputTokens === undefined ? model.defaultOutputTokens : turn.outputLeft()
  const left = Math.min(wanted ?? Infinity, model.maxOutputTokens ?? Infinity)
  // On Node 20, adding keys after a spread is many times slower.
  return Object.assign({}, request, {
    messages: historyFor(fitted, {
      nameOf: (tool) => (offered ? toolbox.nameOf(tool) : undefined),
      isHostedHere: (opaque) => hosted !== undefined && model.accepts(opaque),
    }),
    tools: offered ? [...toolbox.definitions, ...request.tools] : request.tools,
    offersClientTools: request.tools.length > 0,
    toolChoice: upstreamToolChoice(turn, options),
    maxOutputTokens: Number.isFinite(left) ? budget.outputLimit(left, fitted) : undefined,
    responseFormat: options.schemaDeferred ? undefined : request.responseFormat,
    hosted,
  } satisfies Partial<ModelRequest>)
}

function upstreamToolChoice({ setting, toolbox }: Turn, { phase, toolChoice }: TurnState): ToolChoice | undefined {
  // The tools stay declared in the last round, so that prefix caches and signatures stay valid.
  if (phase === 'answer' && setting.request.tools.length === 0) return 'none'
  if (typeof toolChoice !== 'object' || 'name' in toolChoice || setting.hosted) return toolChoice
  const name = phase === 'tools' ? toolbox.nameOf(toolChoice.server) : undefined
  return name ? { name } : undefined
}
