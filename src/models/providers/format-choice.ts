import { DoornoteError } from '../../core/error.ts'
import type { Format } from '../../core/message.ts'
import type { Deployment } from './deployment.ts'

/** How a request reaches a model: the format that it came in, and whether the provider is to search. */
export interface RoutingCriteria {
  inboundFormat: Format | undefined
  hosted: boolean
  offersTools?: boolean
}

/** How long a server is believed to lack the second format. */
const MISSING_MS = 60_000

/** A 404 is also the answer to an unknown model, which it then names. A path that it quotes does not count. */
const isMissingRoute = ({ status, message }: DoornoteError) =>
  (status === 404 || status === 405) && !/model|deployment/i.test(message.replace(/(?<!\w)\/\S*/g, ''))

/** Chooses the format in which a deployment is called, and learns from its refusals. */
export class FormatChoice {
  readonly #deployment: Deployment
  /** The values of `offersTools` for which the provider's first format was refused. */
  readonly #refused = new Set<boolean>()
  #otherMissingUntil = 0

  constructor(deployment: Deployment) {
    this.#deployment = deployment
  }

  /** Undefined where the provider is to search and cannot. */
  formatFor({ inboundFormat, hosted, offersTools = false }: RoutingCriteria): Format | undefined {
    const { api, provider, model } = this.#deployment
    const { otherApi, searchModels } = provider
    if (api) return api
    if (hosted) return searchModels?.pattern.test(model) ? searchModels.api : provider.hostedApi
    if (provider.speaks?.some((format) => format === inboundFormat)) return inboundFormat
    const needsOther = this.#refused.has(offersTools) || (offersTools && otherApi?.toolModels?.test(model))
    return otherApi && needsOther && Date.now() >= this.#otherMissingUntil ? otherApi.api : provider.api
  }

  /** A server that lacks the format in which its provider searches says only "Not Found". */
  explain(error: unknown, used: Format, { hosted }: RoutingCriteria): unknown {
    const { providerName, provider, model } = this.#deployment
    const isRefusal = error instanceof DoornoteError && error.code === 'upstream_refused'
    if (!hosted || used === provider.api || !isRefusal || !isMissingRoute(error)) return error
    const message = `${providerName}/${model}: this server has no search of its own; use Gateway (web_search: gateway). It answered ${error.status} on its ${used} API.`
    return new DoornoteError('invalid_request', message, { wireCode: 'no_provider_search', cause: error })
  }

  /** Whether the request that failed in the format `used` should be sent again, in the one that is now chosen. */
  learnFrom(error: unknown, used: Format, criteria: RoutingCriteria): boolean {
    const { otherApi } = this.#deployment.provider
    if (!otherApi || !(error instanceof DoornoteError) || error.code !== 'upstream_refused') return false
    if (used === otherApi.api) {
      if (isMissingRoute(error)) this.#otherMissingUntil = Date.now() + MISSING_MS
    } else if (otherApi.refusal ? error.status < 429 && otherApi.refusal.test(error.message) : isMissingRoute(error)) {
      this.#refused.add(criteria.offersTools ?? false)
    }
    return this.formatFor(criteria) !== used
  }
}
