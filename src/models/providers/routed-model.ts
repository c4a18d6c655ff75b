import { DoornoteError } from '../../core/error.ts'
import type { EventSink, RoundEnd, TurnEvent } from '../../core/event.ts'
import type { Format, Opaque } from '../../core/message.ts'
import type { ModelRequest } from '../../core/request.ts'
import type { Model } from '../../turn/model.ts'
import { bindingField } from '../formats/binding-fields.ts'
import { formatOf } from '../formats/registry.ts'
import { cannotExpress } from '../formats/upstream-errors.ts'
import { withRetries } from './retry.ts'
import type { RoutingCriteria, Target } from './target.ts'
import { hidingSecrets } from './upstream.ts'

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
    const { model, deployment } = target
    const mayLearn = model.context_window === undefined || deployment.provider.contextProbe?.tellsTools
    const probed = this.#routing.needsWindow && mayLearn ? await target.probeContext?.() : undefined
    this.contextWindow = model.context_window ?? probed?.size ?? (deployment.hasLargeContext ? 'large' : undefined)
    this.callsTools = model.tool_calling && !probed?.lacksTools
  }

  call(write: () => ModelRequest, sink: EventSink, signal: AbortSignal): Promise<RoundEnd> {
    let begun = false
    return withRetries({
      targets: [this.#current, ...this.#targets.filter((target) => target !== this.#current)],
      retries: this.#routing.retries,
      signal,
      hasBegun: () => begun,
      attempt: async (target) => {
        if (target !== this.#current) await this.switchTo(target)
        const format = this.#format()
        const { upstream, called } = target.connection(format)
        const request = write()
        const lost = bindingField(request, format, target.deployment.settings.drop_params)
        if (lost) throw cannotExpress(`The field ${lost}`, upstream, lost)
        // A probe that finds no tool support removes only our tools. A client's tools are still sent.
        const takesTools = request.offersClientTools ? target.model.tool_calling : this.callsTools
        if (!takesTools && request.tools.length > 0) throw refusalOfTools(request, upstream.model)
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
      },
    })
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
