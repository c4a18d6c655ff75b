import { DoornoteError } from '../core/error.ts'
import type { EventSink, TurnResult } from '../core/event.ts'
import type { Format } from '../core/message.ts'
import type { TurnRequest } from '../core/request.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { runTurn } from '../turn/run-turn.ts'
import type { Core } from './core.ts'
import type { Plan } from './plan-turn.ts'
import { auditProviderSearch, chargeProviderSearch } from './provider-search.ts'

export interface PlannedTurn {
  plan: Plan
  request: TurnRequest
  inboundFormat: Format | undefined
  caller: Caller
  sink: EventSink
  signal: AbortSignal
}

/** Runs a planned turn, and charges its tokens round by round, so that a turn that fails is counted too. */
export async function takeTurn(
  core: Core,
  { plan, request, inboundFormat, caller, sink, signal }: PlannedTurn,
): Promise<TurnResult> {
  const { route, serverTools, hosted } = plan
  if (!route.settings.tool_calling && request.tools.length > 0) {
    const message = `The model "${route.name}" has tool_calling: false, so it cannot be given tools of the client's.`
    throw new DoornoteError('invalid_request', message, { param: 'tools' })
  }
  const { toolChoice } = request
  const { search, fetch, collections } = hosted ?? serverTools
  if (typeof toolChoice === 'object' && 'server' in toolChoice && !search && !fetch && !collections?.length) {
    const message = 'tool_choice forces a search, but the request declares none. Add the search tool.'
    throw new DoornoteError('invalid_request', message, { param: 'tool_choice' })
  }
  if (serverTools.collections?.length) await checkExist(core, serverTools.collections)
  const findsSources = Boolean(serverTools.search ?? serverTools.fetch ?? serverTools.collections)
  const offersTools = findsSources || request.tools.length > 0
  const model = await route.model({ inboundFormat, hosted: hosted !== undefined, offersTools }, findsSources)
  caller.trace?.useModel(route.name, route.targets[0]?.deployment.providerName)
  const counting: EventSink = {
    emit(event) {
      if (event.type === 'round_end') caller.recordTokens(event.usage.inputTokens, event.usage.outputTokens)
      else if (event.type === 'server_result') auditProviderSearch(core, caller, event)
      sink.emit(event)
    },
    drained: () => sink.drained(),
  }
  return chargeProviderSearch(core, plan, caller, () =>
    runTurn({
      request: { ...request, serverTools },
      hosted,
      hasVendorSearch: plan.hasVendorSearch,
      model,
      services: core.services,
      caller,
      sink: counting,
      signal,
    }),
  )
}

export async function checkExist(core: Core, collections: readonly string[]) {
  const names = await (await core.services.collections()).names()
  const missing = collections.find((name) => !names.includes(name.normalize('NFC')))
  if (missing === undefined) return
  const message = `There is no collection ${JSON.stringify(missing)}. Make it with: doornote index PATH --collection NAME`
  throw new DoornoteError('not_found', message, { param: 'collections' })
}
