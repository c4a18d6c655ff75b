import { DoornoteError } from '../../core/error.ts'
import type { Usage } from '../../core/event.ts'
import type { JsonObject } from '../../core/json.ts'
import type { Format } from '../../core/message.ts'
import type { Model } from '../../turn/model.ts'
import type { PassthroughRequest } from '../formats/called-format.ts'
import { callEmbeddings, type EmbeddingsReply, vectorOf } from './embeddings.ts'
import type { RoutingCriteria } from './format-choice.ts'
import { withRetries } from './retry.ts'
import { RoutedModel } from './routed-model.ts'
import type { ModelSettings, Target } from './target.ts'
import { hidingSecrets } from './upstream.ts'

/** A model's name, and all the deployments that may answer for it. */
export class Route {
  readonly name: string
  readonly settings: ModelSettings
  readonly targets: readonly Target[]
  readonly #fallbacks: () => Target[]
  readonly #maxRounds: number
  #requests = 0

  constructor(name: string, settings: ModelSettings, targets: Target[], fallbacks: () => Target[], maxRounds: number) {
    this.name = name
    this.settings = settings
    this.targets = targets
    this.#fallbacks = fallbacks
    this.#maxRounds = settings.max_rounds ?? maxRounds
  }

  /** Whether every deployment that may answer speaks the request's own format. */
  passes(criteria: RoutingCriteria): boolean {
    const { inboundFormat } = criteria
    const speaks = (target: Target) => target.formatFor(criteria) === inboundFormat && !target.truncates(inboundFormat)
    return this.targets.every(speaks) && this.#usableFallbacks(criteria, false).every(speaks)
  }

  /** Whether a request may keep the tools that only its own format can express. */
  takesAnyTool(criteria: RoutingCriteria): boolean {
    const targets = [...this.targets, ...this.#fallbacks()]
    return targets.every(({ deployment }) => deployment.provider.takesAnyTool) && this.passes(criteria)
  }

  /** Undefined where the upstream asks for another format, so that the request must be translated after all. */
  pass(
    passthrough: PassthroughRequest,
    criteria: RoutingCriteria & { inboundFormat: Format },
    hasBegun: () => boolean,
  ): Promise<Usage | undefined> {
    return withRetries({
      targets: [...this.#nextDeployments(criteria), ...this.#usableFallbacks(criteria, false)],
      retries: this.settings.retries,
      signal: passthrough.signal,
      hasBegun,
      async attempt(target) {
        await target.prepare()
        const { upstream, called } = target.connection(criteria.inboundFormat)
        const format = await called
        if (!format.pass) throw new DoornoteError('internal', `${criteria.inboundFormat} does not pass through.`)
        return format.pass(passthrough, upstream).catch((error) => {
          if (!hasBegun() && target.formats.learnFrom(error, criteria.inboundFormat, criteria)) return undefined
          return hidingSecrets(upstream)(target.formats.explain(error, criteria.inboundFormat, criteria))
        })
      },
    })
  }

  /** Fallbacks are not tried: the vectors of another model cannot be compared with this one's. */
  passEmbeddings(body: JsonObject, signal: AbortSignal): Promise<EmbeddingsReply> {
    return withRetries({
      targets: this.#roundRobin(),
      retries: this.settings.retries,
      signal,
      hasBegun: () => false,
      attempt: (target) => callEmbeddings(target, body, signal),
    })
  }

  /** One vector for each text, in one request. The caller checks the key's models, and records the tokens. */
  async embed(
    texts: readonly string[],
    signal: AbortSignal,
  ): Promise<{ vectors: Float32Array[]; inputTokens: number }> {
    const { body, inputTokens } = await this.passEmbeddings({ input: texts }, signal)
    return { vectors: body.data.map(vectorOf), inputTokens }
  }

  /** The model for one turn. */
  async model(criteria: RoutingCriteria, findsSources: boolean): Promise<Model> {
    const [first, ...more] = this.#nextDeployments(criteria)
    if (!first) {
      const provider = this.targets[0]?.deployment.providerName
      const message = `${provider} has no web search of its own. Set web_search: gateway on the model "${this.name}" (in a LiteLLM file, add ${provider} to enabled_providers).`
      throw new DoornoteError('invalid_request', message, { wireCode: 'no_provider_search' })
    }
    const model = new RoutedModel([first, ...more, ...this.#usableFallbacks(criteria, findsSources)], {
      criteria,
      retries: this.settings.retries,
      maxRounds: this.#maxRounds,
      needsWindow: findsSources,
    })
    await model.switchTo(first)
    return model
  }

  #nextDeployments(criteria: RoutingCriteria): Target[] {
    return this.#roundRobin().filter((own) => own.formatFor(criteria))
  }

  /** The model's own deployments, each time from the next one. */
  #roundRobin(): Target[] {
    const first = this.#requests++ % this.targets.length
    return [...this.targets.slice(first), ...this.targets.slice(0, first)]
  }

  /** A fallback keeps its own `web_search`: no query goes to a provider that the operator did not choose for it. */
  #usableFallbacks(criteria: RoutingCriteria, findsSources: boolean): Target[] {
    return this.#fallbacks().filter((target) => {
      const { web_search: placement, web_search_options: byOptions } = target.model
      if (!criteria.hosted) return !findsSources || placement !== 'off'
      return (placement === 'provider' || (byOptions && placement !== 'off')) && target.formatFor(criteria)
    })
  }
}
