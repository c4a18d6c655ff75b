import { asDoornoteError, DoornoteError } from '../core/error.ts'
import type { Usage } from '../core/event.ts'
import { isObject, type JsonObject } from '../core/json.ts'
import type { Format } from '../core/message.ts'
import { once } from '../core/once.ts'
import type { TurnRequest } from '../core/request.ts'
import type { OpenRequest, ReplyChannel, ReplyWriter, ServeContext } from '../models/formats/served-format.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { tracedRound } from '../runtime/tracing/trace.ts'
import { guardOf } from '../tools/guard/conversation-history.ts'
import { SourceRegistry } from '../tools/source-registry.ts'
import { estimatePrompt } from '../turn/context-budget.ts'
import { restoreResults } from '../turn/history.ts'
import type { Core } from './core.ts'
import { restoreWithoutSearch } from './follow-up.ts'
import { readOwnOptions } from './own-options.ts'
import { planTurn, withVendorSearch } from './plan-turn.ts'
import { chargeProviderSearch } from './provider-search.ts'
import { roughMessages } from './rough-messages.ts'
import { takeTurn } from './take-turn.ts'
import { openReply } from './text-replies.ts'

export const KEEP_ALIVE_MS = 5000
/** The approximate size of one server tool's definition. */
const SERVER_TOOL_TOKENS = 200

export interface InboundRequest {
  http: Omit<ServeContext, 'trace'>
  format: Format
  body: unknown
  bytes: Buffer | undefined
  caller: Caller
  channel: ReplyChannel & { readonly begun: boolean }
  signal: AbortSignal
  onToolRun(): void
}

/**
 * Answers one request in a served format: passes it through where nothing is to be done, and otherwise runs a turn.
 * A failure is thrown either way; once a stream has begun, it has been written to the stream first.
 */
export async function answerRequest(core: Core, open: OpenRequest, inbound: InboundRequest): Promise<Usage> {
  const { http, format: inboundFormat, caller, channel, signal } = inbound
  const { doornote, ...body } = bodyOf(inbound)
  const options = readOwnOptions(doornote, http.headers)
  const served = open(body, { trace: options.trace ?? false, ...http })
  const { model, serverTools, byOptions } = served
  const planned = planTurn(
    { model, serverTools, byOptions, inboundFormat, options },
    caller,
    await core.models(),
    core.offersFilter,
  )
  const plan = served.vendorSearchField ? withVendorSearch(planned, served.vendorSearchField, caller) : planned
  const offersTools = Array.isArray(body.tools) && body.tools.length > 0
  const criteria = { inboundFormat, hosted: plan.hosted !== undefined, offersTools }
  const read = once(() => served.read(plan.route.takesAnyTool(criteria)))

  let writer: ReplyWriter | undefined
  let keepAlive: NodeJS.Timeout | undefined
  try {
    const hasSources = served.hidesServerCalls && (await restoreWithoutSearch(plan, read, inbound))
    const isUnchanged = served.canPassThrough && plan.asDeclared && !hasSources
    const passes = isUnchanged && !options.trace && plan.route.passes(criteria)
    if (passes) {
      const bytes = doornote === undefined ? inbound.bytes : undefined
      const original = { body, bytes, headers: served.headers, modelName: model, channel, signal }
      const passthrough = served.passthrough ? await served.passthrough(original) : original
      const { route } = plan
      caller.trace?.useModel(route.name, route.targets[0]?.deployment.providerName)
      const usage =
        passthrough &&
        (await chargeProviderSearch(core, plan, caller, async () => {
          if (plan.hosted || plan.hasVendorSearch) await checkProviderSearch(core, caller, read(), body)
          const pass = () => route.pass(passthrough, criteria, () => channel.begun)
          return tracedRound(caller.trace, pass, (used) => used)
        }))
      if (usage) {
        caller.recordTokens(usage.inputTokens, usage.outputTokens)
        return usage
      }
    }

    const request = await read()
    if (options.fresh) request.fresh = true
    const replyWriter = await openReply(served, plan, request, inbound)
    writer = replyWriter
    const result = await takeTurn(core, {
      plan,
      request,
      inboundFormat,
      caller,
      signal,
      sink: {
        emit(event) {
          // Keep-alives start at the first event, so that an earlier error can still set the HTTP status.
          if (served.stream)
            keepAlive ??= setInterval(() => channel.drained() ?? replyWriter.keepAlive(), KEEP_ALIVE_MS)
          if (event.type === 'server_result') inbound.onToolRun()
          replyWriter.emit(event)
        },
        drained: () => channel.drained(),
      },
    })
    await replyWriter.finish(result)
    return result.usage
  } catch (error) {
    const failure = asDoornoteError(error)
    const inStream = channel.begun || served.failsInStream?.(failure)
    if (inStream && !signal.aborted) (writer ?? served.writer(channel)).fail(failure)
    throw error
  } finally {
    clearInterval(keepAlive)
  }
}

export async function countTokens(core: Core, open: OpenRequest, inbound: InboundRequest): Promise<number> {
  const { model, serverTools, read } = open(bodyOf(inbound), { trace: false, ...inbound.http })
  const input = { model, serverTools, inboundFormat: inbound.format, options: {} }
  const plan = planTurn(input, inbound.caller, await core.models(), core.offersFilter)
  const { search, fetch, filter } = plan.hosted ?? plan.serverTools
  const { messages, tools } = await read()
  return (
    Math.ceil(estimatePrompt(messages, tools)) + SERVER_TOOL_TOKENS * [search, fetch, filter].filter(Boolean).length
  )
}

function bodyOf({ body }: InboundRequest): JsonObject {
  if (isObject(body)) return body
  throw new DoornoteError('invalid_request', 'The body must be a JSON object.')
}

/** A request that we cannot convert may still pass through, so it is checked by the strings in its body. */
async function checkProviderSearch(core: Core, caller: Caller, reading: Promise<TurnRequest>, body: JsonObject) {
  const messages = await reading.then(
    (request) => request.messages,
    () => roughMessages(body),
  )
  const registry = new SourceRegistry()
  restoreResults(messages, registry)
  const request = { messages, serverTools: {} }
  await guardOf({ request, messages: () => messages, registry, services: core.services }, caller).checkProviderSearch()
}
