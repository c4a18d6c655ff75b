import { asDoornoteError, DoornoteError } from '../core/error.ts'
import type { Usage } from '../core/event.ts'
import { isObject } from '../core/json.ts'
import type {
  ReplyChannel,
  ReplyWriter,
  ServeContext,
  ServedFormat,
  ServedRequest,
} from '../models/formats/served-format.ts'
import type { Caller } from '../runtime/access/caller.ts'
import type { Core } from './core.ts'
import { readOwnOptions } from './own-options.ts'
import { planTurn, withUnseenSearch } from './plan-turn.ts'
import { keepPrivateAnswer, recallPrivateAnswers } from './private-answers.ts'
import { chargingHosted, takeTurn } from './take-turn.ts'

export const KEEP_ALIVE_MS = 5000

export interface Exchange extends Omit<ServeContext, 'trace'> {
  body: unknown
  /** `body` as it came. */
  text: string | undefined
  caller: Caller
  channel: ReplyChannel & { readonly begun: boolean }
  signal: AbortSignal
  onToolRun(): void
}

/**
 * Answers one request in a served format: passes it through where nothing is to be done, and otherwise runs a turn.
 * A failure is thrown either way; once a stream has begun, it has been written to the stream first.
 */
export async function answerRequest(core: Core, format: ServedFormat, exchange: Exchange): Promise<Usage> {
  const { caller, channel, signal, headers } = exchange
  if (!isObject(exchange.body)) throw new DoornoteError('invalid_request', 'The body must be a JSON object.')
  const { doornote, ...body } = exchange.body
  const options = readOwnOptions(doornote, headers)
  const served = format.open(body, { ...exchange, trace: options.trace ?? false })
  const inboundFormat = format.name
  const { model, serverTools, byOptions } = served
  const planned = planTurn(
    { model, serverTools, byOptions, inboundFormat, options },
    caller,
    await core.models(),
    core.offersFilter,
  )
  const plan = served.unseenSearch ? withUnseenSearch(planned, served.unseenSearch, caller) : planned
  const criteria = { inboundFormat, hosted: plan.hosted !== undefined }

  let writer: ReplyWriter | undefined
  let keepAlive: NodeJS.Timeout | undefined
  try {
    const passes = served.passable && plan.asDeclared && !options.trace && plan.route.passes(criteria)
    if (passes && !(plan.hosted && (await holdsPrivateAnswer(served, exchange)))) {
      const text = doornote === undefined ? exchange.text : undefined
      const original = { body, text, headers: served.headers, modelName: model, channel, signal }
      const passthrough = served.passthrough ? await served.passthrough(original) : original
      if (passthrough) {
        const usage = await chargingHosted(plan, caller, () =>
          plan.route.pass(passthrough, criteria, () => channel.begun),
        )
        caller.recordTokens(usage.inputTokens, usage.outputTokens)
        return usage
      }
    }

    const request = await served.read(plan.route.takesAnyTool(criteria))
    if (options.fresh) request.fresh = true
    const sessionStore = () => exchange.sessionStore(request.store)
    if (plan.serverTools.search || plan.hosted)
      request.privateAnswers = await recallPrivateAnswers(request.messages, sessionStore)
    const replying = served.writer(channel)
    writer = replying
    const result = await takeTurn(core, {
      plan,
      request,
      inboundFormat,
      caller,
      signal,
      sink: {
        emit(event) {
          // Not before the first event: until then, a refusal can still keep its status.
          if (served.stream) keepAlive ??= setInterval(() => channel.drained() ?? replying.keepAlive(), KEEP_ALIVE_MS)
          if (event.type === 'server_result') exchange.onToolRun()
          replying.emit(event)
        },
        drained: () => channel.drained(),
      },
    })
    await keepPrivateAnswer(result, sessionStore)
    await replying.finish(result)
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

/** A request that can only pass through cannot be read, and is its provider's to judge. */
async function holdsPrivateAnswer(served: ServedRequest, { sessionStore }: Exchange): Promise<boolean> {
  const request = await served.read(true).catch(() => undefined)
  return (
    request !== undefined &&
    (await recallPrivateAnswers(request.messages, () => sessionStore(request.store))) !== undefined
  )
}
