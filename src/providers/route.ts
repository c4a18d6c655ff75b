import { DoornoteError } from '../conversation/error.ts'
import type { EventSink, Usage } from '../conversation/event.ts'
import type { Format } from '../conversation/message.ts'
import type { CalledFormat, Passing, Upstream } from '../formats/called-format.ts'
import { CALLED_FORMATS } from '../formats/called-formats.ts'
import type { HttpClient } from '../platform/http-client.ts'
import type { Model } from '../turn/model.ts'
import { contextProbe } from './context-probe.ts'
import type { Deployment, DeploymentSettings } from './deployment.ts'
import { withRetries } from './retry.ts'
import { createUpstream } from './upstream.ts'

export interface ModelSettings extends DeploymentSettings {
  /** More places that serve it, each complete in itself. */
  deployments?: Partial<DeploymentSettings>[]
  fallbacks?: string[]
  retries: number
  context_window?: number
  max_output_tokens?: number
  tool_calling: boolean
  web_search: 'gateway' | 'provider' | 'always' | 'off'
  web_search_options?: 'provider'
  max_rounds?: number
}

/** How a request reaches a model: the format that it came in, and whether the provider is to search. */
export interface Approach {
  front: Format | undefined
  hosted: boolean
}

/** A deployment, with what is learnt of it while the gateway runs. */
export class Target {
  notBefore = 0
  readonly deployment: Deployment
  readonly probeContext: ReturnType<typeof contextProbe>
  readonly #http: HttpClient
  readonly #connections = new Map<Format, { upstream: Upstream; called: Promise<CalledFormat> }>()

  constructor(deployment: Deployment, http: HttpClient) {
    this.deployment = deployment
    this.#http = http
    this.probeContext = contextProbe(deployment, http)
  }

  /** Undefined where the provider is to search and cannot. */
  formatFor({ front, hosted }: Approach): Format | undefined {
    const { api, provider, model } = this.deployment
    if (!hosted) return api ?? provider.speaks?.find((format) => format === front) ?? provider.api
    // OpenAI's `*-search-*` models take `web_search_options`, and are not served on Responses.
    const searchesInChat = provider.hostedApi === 'responses' && /-search-(api|preview)/.test(model)
    return api ?? (searchesInChat ? 'chat-completions' : provider.hostedApi)
  }

  connection(format: Format) {
    let connection = this.#connections.get(format)
    if (!connection) {
      const load = CALLED_FORMATS[format]
      if (!load) throw new DoornoteError('invalid_config', `Models cannot be called in the ${format} format.`)
      connection = { upstream: createUpstream(this.deployment, format, this.#http), called: load() }
      this.#connections.set(format, connection)
    }
    return connection
  }
}

/** A model's name, and all the places that may answer for it. */
export class Route {
  readonly name: string
  readonly settings: ModelSettings
  readonly targets: readonly Target[]
  readonly #fallbacks: () => Target[]
  readonly #maxRounds: number
  #turn = 0

  constructor(name: string, settings: ModelSettings, targets: Target[], fallbacks: () => Target[], maxRounds: number) {
    this.name = name
    this.settings = settings
    this.targets = targets
    this.#fallbacks = fallbacks
    this.#maxRounds = settings.max_rounds ?? maxRounds
  }

  /** Whether every place that may answer speaks the request's own format. */
  passes(approach: Approach): boolean {
    const speaks = (target: Target) => target.formatFor(approach) === approach.front
    return this.targets.every(speaks) && this.#fallbacks().every(speaks)
  }

  pass(passing: Passing, approach: Approach & { front: Format }, hasBegun: () => boolean): Promise<Usage> {
    return withRetries({
      targets: this.#candidates(approach),
      retries: this.settings.retries,
      signal: passing.signal,
      hasBegun,
      async attempt(target) {
        const { upstream, called } = target.connection(approach.front)
        const format = await called
        if (!format.pass) throw new DoornoteError('internal', `${approach.front} does not pass through.`)
        return format.pass(passing, upstream)
      },
    })
  }

  /** The model for one turn. Its rounds all start at the same deployment, whose prefix cache is warm. */
  async model(approach: Approach, needsWindow: boolean): Promise<Model> {
    const { settings } = this
    const targets = this.#candidates(approach)
    const connect = (target: Target) => target.connection(target.formatFor(approach) ?? target.deployment.provider.api)
    const [first] = targets
    if (!first) {
      const provider = this.targets[0]?.deployment.providerName
      const message = `${provider} has no web search of its own. Set web_search: gateway on the model "${this.name}" (in a LiteLLM file, add ${provider} to enabled_providers).`
      throw new DoornoteError('invalid_request', message)
    }
    const probed = settings.context_window ?? (needsWindow ? await first.probeContext?.() : undefined)
    return {
      contextWindow: probed ?? (first.deployment.hasLargeContext ? 'large' : undefined),
      maxOutputTokens: settings.max_output_tokens,
      maxRounds: this.#maxRounds,
      callsTools: settings.tool_calling,
      callsToolsUnderSchema: targets.every(({ deployment }) => deployment.provider.callsToolsUnderSchema),
      accepts: (opaque) => connect(first).upstream.accepts(opaque),
      call(request, sink, signal) {
        let begun = false
        const watched: EventSink = {
          emit(event) {
            begun = true
            sink.emit(event)
          },
          drained: () => sink.drained(),
        }
        return withRetries({
          targets,
          retries: settings.retries,
          signal,
          hasBegun: () => begun,
          async attempt(target) {
            const { upstream, called } = connect(target)
            return (await called).call(request, upstream, watched, signal)
          },
        })
      },
    }
  }

  /** Its own deployments take turns to go first, and its fallbacks come last. */
  #candidates(approach: Approach): Target[] {
    const first = this.#turn++ % this.targets.length
    const all = [...this.targets.slice(first), ...this.targets.slice(0, first), ...this.#fallbacks()]
    return approach.hosted ? all.filter((target) => target.formatFor(approach)) : all
  }
}
