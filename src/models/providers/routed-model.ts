import { DoornoteError } from '../../core/error.ts'
import type { EventSink, RoundEnd, TurnEvent } from '../../core/event.ts'
import type { Format, Opaque } from '../../core/message.ts'
import type { ModelRequest } from '../../core/request.ts'
import { estimatePrompt } from '../../turn/context-budget.ts'
import type { Model } from '../../turn/model.ts'
import { bindingField } from '../formats/binding-fields.ts'
import type { ModelFacts, Upstream } from '../formats/called-format.ts'
import { formatOf } from '../formats/registry.ts'
import { cannotExpress, promptTooLong } from '../formats/upstream-errors.ts'
import { isRequiredEffort, refusesEffort, withEffortAdvice } from './effort.ts'
import type { RoutingCriteria } from './format-choice.ts'
import { withRetries } from './retry.ts'
import type { Target } from './target.ts'
import { hidingSecrets } from './upstream.ts'

const TRUNCATION_ADVICE =
  'The server would cut it silently. Let it serve /api/chat, or raise OLLAMA_CONTEXT_LENGTH and set context_window to match.'

interface Routing {
  criteria: RoutingCriteria
  retries: number
  maxRounds: number
  needsWindow: boolean
}

/**
 * A route's model for one turn. It has the limits of the current target, and stays with the one that last
 * answered, whose prefix cache is warm and whose signatures the turn holds.
 */
export class RoutedModel implements Model {
  contextWindow: Model['contextWindow']
  readonly maxRounds: number
  callsTools: boolean
  readonly callsToolsUnderSchema: boolean
  readonly #targets: readonly Target[]
  readonly #routing: Routing
  #current: Target

  constructor(targets: readonly [Target, ...Target[]], routing: Routing) {
    this.#targets = targets
    this.#routing = routing
    this.#current = targets[0]
    this.maxRounds = routing.maxRounds
    this.callsTools = targets[0].model.tool_calling
    this.callsToolsUnderSchema = targets.every(({ deployment }) => deployment.provider.callsToolsUnderSchema)
  }

  get maxOutputTokens() {
    return this.#current.model.max_output_tokens
  }

  get defaultOutputTokens() {
    return this.#current.defaultOutputTokens
  }

  /** Cutting a long reply short needs a stream, which some formats allow only with a further permission. */
  get mayIgnoreInstructions() {
    return (
      (!this.callsTools || this.#current.hasIgnoredForcing) &&
      Boolean(formatOf(this.#format()).capabilities.streamingAlwaysAllowed)
    )
  }

  noteIgnoredForcing(): void {
    this.#current.hasIgnoredForcing = true
  }

  accepts(opaque: Opaque | undefined): boolean {
    return this.#current.connection(this.#format()).upstream.accepts(opaque)
  }

  async switchTo(target: Target): Promise<void> {
    this.#current = target
    await target.prepare()
    const { model, deployment } = target
    const truncates = target.truncates(this.#format())
    const facts: ModelFacts =
      this.#routing.needsWindow || truncates ? await target.probe() : { size: model.context_window }
    const size = truncates ? (model.context_window ?? facts.currentSize ?? deployment.provider.truncatesAt) : facts.size
    this.contextWindow = size ?? (deployment.hasLargeContext ? 'large' : undefined)
    this.callsTools = model.tool_calling && !facts.lacksTools
  }

  call(write: () => ModelRequest, sink: EventSink, signal: AbortSignal): Promise<RoundEnd> {
    let begun = false
    const send = async (request: ModelRequest) => {
      const { upstream, called } = this.#current.connection(this.#format())
      this.#check(request, upstream)
      // A reply that is not streamed is buffered, so it can be retried if it breaks off before a search has run.
      const buffered: TurnEvent[] = []
      const emit = (event: TurnEvent) => {
        if (begun) return sink.emit(event)
        buffered.push(event)
        begun = request.stream || event.type === 'server_result'
        if (begun) for (const each of buffered.splice(0)) sink.emit(each)
      }
      const end = await (await called)
        .call(request, upstream, { emit, drained: () => sink.drained() }, signal)
        .catch(hidingSecrets(upstream))
      for (const event of buffered) sink.emit(event)
      return end
    }
    return withRetries({
      targets: [this.#current, ...this.#targets.filter((target) => target !== this.#current)],
      retries: this.#routing.retries,
      signal,
      hasBegun: () => begun,
      attempt: async (target) => {
        if (target !== this.#current) await this.switchTo(target)
        return this.#sendAdapting(write, send, () => begun)
      },
    })
  }

  /** Sends the request again in the format that a refusal names, or without an optional effort that is refused. */
  async #sendAdapting(
    write: () => ModelRequest,
    send: (request: ModelRequest) => Promise<RoundEnd>,
    hasBegun: () => boolean,
  ): Promise<RoundEnd> {
    const target = this.#current
    const format = this.#format()
    const request = write()
    const asked = request.reasoning
    const plain = asked ? { ...request, reasoning: undefined } : request
    const isDropped =
      target.deployment.settings.drop_params?.includes('reasoning_effort') && formatOf(format).effortRefusal
    const reasoning = isDropped ? undefined : asked
    const kind = `${format} ${plain.tools.length > 0} ${reasoning?.mode} ${reasoning?.effort?.slice(0, 20)}`
    if (target.refusedEfforts.has(kind) && reasoning && !isRequiredEffort(reasoning)) return send(plain)
    try {
      return await send(reasoning ? request : plain)
    } catch (error) {
      if (hasBegun()) throw error
      if (target.formats.learnFrom(error, format, this.#routing.criteria)) {
        await this.switchTo(target)
        return this.#sendAdapting(write, send, hasBegun)
      }
      if (!reasoning || !refusesEffort(error, format))
        throw target.formats.explain(error, format, this.#routing.criteria)
      if (isRequiredEffort(reasoning)) throw withEffortAdvice(error)
      const end = await send(plain)
      target.refusedEfforts.set(kind, true)
      target.connection(format).upstream.noteDroppedEffort(reasoning.effort ?? reasoning.mode ?? '')
      return end
    }
  }

  /** Fails where the current target would lose a part of the request. */
  #check(request: ModelRequest, upstream: Upstream) {
    const target = this.#current
    const format = this.#format()
    const lost = bindingField(request, format, target.deployment.settings.drop_params)
    if (lost) throw cannotExpress(`The field ${lost}`, upstream, lost)
    // A probe that finds no tool support removes only our tools. A client's tools are still sent.
    const takesTools = request.offersClientTools ? target.model.tool_calling : this.callsTools
    if (!takesTools && request.tools.length > 0) throw refusalOfTools(request, upstream.model)
    if (!target.truncates(format) || typeof this.contextWindow !== 'number') return
    const tokens = estimatePrompt(request.messages, request.tools)
    if (tokens > this.contextWindow) throw promptTooLong(tokens, this.contextWindow, upstream, TRUNCATION_ADVICE)
  }

  #format(): Format {
    return this.#current.formatFor(this.#routing.criteria) ?? this.#current.deployment.provider.api
  }
}

/** Only a fallback gets here. The loop can continue without its own tools, but not without a client's. */
function refusalOfTools({ offersClientTools }: ModelRequest, model: string): DoornoteError {
  const code = offersClientTools ? 'invalid_request' : 'upstream_refused'
  return new DoornoteError(code, `${model} does not support tools (tool_calling: false).`, {
    status: 400,
    unsupported: 'tools',
  })
}
