import { DoornoteError } from '../core/error.ts'
import { type EventSink, usageOf } from '../core/event.ts'
import type { Message } from '../core/message.ts'
import type { TurnRequest } from '../core/request.ts'
import type { SearchDeclaration, ServerTools } from '../core/tool.ts'
import type { Caller } from '../runtime/access/caller.ts'
import type { Model } from '../turn/model.ts'
import { queryFrom } from '../turn/plain-query.ts'
import { runTurn } from '../turn/run-turn.ts'
import { type Answer, AnswerWriter } from './answer.ts'
import type { Core } from './core.ts'
import type { Listener } from './pending-answer.ts'
import { planTurn } from './plan-turn.ts'
import { takeTurn } from './take-turn.ts'

export interface Question extends Pick<SearchDeclaration, 'domains' | 'location'> {
  text: string
  /** A name from the config, or PROVIDER/NAME where it lists no models. By default the first, else DOORNOTE_MODEL. */
  model?: string | undefined
  /** Instructions for the model. */
  system?: string | undefined
  collections?: readonly string[] | undefined
  /** False searches only `collections`, so that no query leaves. */
  web?: boolean | undefined
  /** Takes no search result older than 60 seconds. */
  fresh?: boolean | undefined
  maxOutputTokens?: number | undefined
}

/** Used when there is no model. It writes nothing, so the loop runs the search and returns the passages. */
const SILENT_MODEL: Model = {
  isAbsent: true,
  contextWindow: undefined,
  maxOutputTokens: undefined,
  defaultOutputTokens: undefined,
  maxRounds: 1,
  callsTools: false,
  callsToolsUnderSchema: false,
  accepts: () => false,
  call: async () => ({ stopReason: 'end', usage: usageOf() }),
}

/** One turn that first searches the collections if any, else the web. With no model, it gives passages. */
export async function ask(core: Core, caller: Caller, question: Question, listener: Listener): Promise<Answer> {
  const { model, collections, fresh } = question
  const { signal, drained } = listener
  signal.throwIfAborted()
  const request = requestOf(question)
  const writer = new AnswerWriter()
  const sink: EventSink = {
    emit(event) {
      const shown = writer.take(event)
      if (shown) listener.emit(shown)
    },
    drained,
  }
  if (model !== undefined) {
    const asked = {
      model,
      serverTools: request.serverTools,
      inboundFormat: undefined,
      options: { collections: collections?.slice(), fresh },
    }
    const plan = planTurn(asked, caller, await core.models(), core.offersFilter)
    return writer.finish(await takeTurn(core, { plan, request, inboundFormat: undefined, caller, sink, signal }))
  }

  request.knownQuery = queryFrom('', question.text)
  const answer = writer.finish(
    await runTurn({ request, model: SILENT_MODEL, services: core.services, caller, sink, signal }),
  )
  const [failure] = answer.failures
  if (failure && answer.sources.length === 0) throw new DoornoteError(failure.code, failure.message)
  return answer
}

function requestOf(question: Question): TurnRequest {
  const { text, system, collections, domains, location, web = true, fresh, maxOutputTokens } = question
  if (!web && !collections?.length) {
    const message = 'With the web left out, there is nothing to search. Name a collection.'
    throw new DoornoteError('invalid_request', message, { param: 'collections' })
  }
  const serverTools: ServerTools = { collections, ...(web && { search: { domains, location }, fetch: { domains } }) }
  const said = (role: Message['role'], text: string): Message => ({ role, parts: [{ type: 'text', text }] })
  return {
    messages: [...(system ? [said('system', system)] : []), said('user', text)],
    tools: [],
    toolChoice: { server: collections?.length ? 'search_documents' : 'web_search' },
    serverTools,
    maxOutputTokens,
    fresh,
    stream: true,
    store: true,
    atRoundLimit: 'answer',
    besideClientCall: 'run',
    callIdPrefix: 'call',
  }
}
