import type { Format } from '../../core/message.ts'
import type { Environment, HttpClient } from '../../runtime/http-client.ts'
import { Cooldown, type RetryPolicy } from '../../runtime/retry-policy.ts'
import type { CalledFormat, Upstream } from '../formats/called-format.ts'
import { formatOf } from '../formats/registry.ts'
import { defaultOutputLimit } from './configured-body.ts'
import { contextProbe } from './context-probe.ts'
import type { Deployment, DeploymentSettings } from './deployment.ts'
import { createUpstream } from './upstream.ts'

/** Only a timeout starts a cooldown without a `Retry-After`. A model's `retries` replaces `maxRetries`. */
export const MODEL_RETRY_POLICY: RetryPolicy = {
  maxRetries: 2,
  maxWaitSeconds: 10,
  maxCooldownSeconds: 300,
  cooldown: { firstSeconds: 30, maxSeconds: 30 },
}

export interface ModelSettings extends DeploymentSettings {
  /** More deployments of the model. They inherit only `model` from it. */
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
export interface RoutingCriteria {
  inboundFormat: Format | undefined
  hosted: boolean
}

/** A deployment that a request can be routed to, with its runtime state. */
export class Target {
  readonly cooldown = new Cooldown(MODEL_RETRY_POLICY)
  hasIgnoredForcing = false
  readonly deployment: Deployment
  /** The model that lists it, which for a fallback is not the one that was asked for. */
  readonly model: ModelSettings
  /** The limit for a client that sets none. */
  readonly defaultOutputTokens: number | undefined
  readonly probeContext: ReturnType<typeof contextProbe>
  readonly #open: (format: Format) => Upstream
  readonly #connections = new Map<Format, { upstream: Upstream; called: Promise<CalledFormat> }>()

  constructor(deployment: Deployment, model: ModelSettings, http: HttpClient, env: Environment) {
    this.deployment = deployment
    this.model = model
    this.defaultOutputTokens = defaultOutputLimit(deployment.settings) ?? model.max_output_tokens
    this.probeContext = contextProbe(deployment, http)
    this.#open = (format) => createUpstream(deployment, format, http, env)
  }

  /** Undefined where the provider is to search and cannot. */
  formatFor({ inboundFormat, hosted }: RoutingCriteria): Format | undefined {
    const { api, provider, model } = this.deployment
    if (!hosted) return api ?? provider.speaks?.find((format) => format === inboundFormat) ?? provider.api
    return api ?? (provider.searchModels?.pattern.test(model) ? provider.searchModels.api : provider.hostedApi)
  }

  connection(format: Format) {
    let connection = this.#connections.get(format)
    if (!connection) {
      connection = { upstream: this.#open(format), called: formatOf(format).loadCall() }
      this.#connections.set(format, connection)
    }
    return connection
  }
}
