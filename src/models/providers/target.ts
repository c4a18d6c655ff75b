import { LRUCache } from 'lru-cache'
import type { Format } from '../../core/message.ts'
import type { Environment, HttpClient } from '../../runtime/http-client.ts'
import { Cooldown, type RetryPolicy } from '../../runtime/retry-policy.ts'
import type { CalledFormat, ModelFacts, Upstream } from '../formats/called-format.ts'
import { formatOf } from '../formats/registry.ts'
import { defaultOutputLimit } from './configured-body.ts'
import { contextProbe } from './context-probe.ts'
import type { Deployment, DeploymentSettings } from './deployment.ts'
import { FormatChoice, type RoutingCriteria } from './format-choice.ts'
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
  collections?: string[]
}

export interface TargetServices {
  http: HttpClient
  env: Environment
  onNotice?: ((notice: string) => void) | undefined
}

/** A deployment that a request can be routed to, with its runtime state. */
export class Target {
  readonly cooldown = new Cooldown(MODEL_RETRY_POLICY)
  hasIgnoredForcing = false
  /** The model that lists it, which for a fallback is not the one that was asked for. */
  readonly model: ModelSettings
  /** The limit for a client that sets none. */
  readonly defaultOutputTokens: number | undefined
  readonly formats: FormatChoice
  /** The kinds of request whose optional effort it has refused. Clients choose the efforts, so few are kept. */
  readonly refusedEfforts = new LRUCache<string, true>({ max: 16 })
  readonly probe: () => Promise<ModelFacts>
  readonly #services: TargetServices
  readonly #connections = new Map<Format, { upstream: Upstream; called: Promise<CalledFormat> }>()
  #deployment: Deployment
  #hasNotedEffort = false

  constructor(deployment: Deployment, model: ModelSettings, services: TargetServices) {
    this.#deployment = deployment
    this.#services = services
    this.model = model
    this.defaultOutputTokens = defaultOutputLimit(deployment.settings) ?? model.max_output_tokens
    this.formats = new FormatChoice(deployment)
    this.probe = contextProbe(deployment, model.context_window, services.http)
  }

  get deployment(): Deployment {
    return this.#deployment
  }

  /** Call before `connection`. An AWS profile's region is in files that are read on first use. */
  async prepare(): Promise<void> {
    if (!this.#deployment.hasDefaultRegion) return
    const { withProfileRegion } = await import('./aws-region.ts')
    this.#deployment = await withProfileRegion(this.#deployment, this.#services.env)
  }

  formatFor(criteria: RoutingCriteria): Format | undefined {
    return this.formats.formatFor(criteria)
  }

  /** Whether its server would truncate a long prompt silently, in a format that the config did not choose. */
  truncates(format: Format | undefined): boolean {
    const { api, provider } = this.#deployment
    return provider.truncatesAt !== undefined && !api && format !== provider.api
  }

  connection(format: Format) {
    let connection = this.#connections.get(format)
    if (!connection) {
      const own = { probe: this.probe, noteDroppedEffort: (effort: string) => this.#noteDroppedEffort(effort) }
      const { http, env } = this.#services
      const upstream = { ...createUpstream(this.#deployment, format, http, env), ...own }
      connection = { upstream, called: formatOf(format).loadCall() }
      this.#connections.set(format, connection)
    }
    return connection
  }

  #noteDroppedEffort(effort: string) {
    if (this.#hasNotedEffort) return
    this.#hasNotedEffort = true
    const [model, shown] = [this.#deployment.settings.model, effort.slice(0, 20)].map((text) => JSON.stringify(text))
    this.#services.onNotice?.(
      `The model ${model} does not take the reasoning effort ${shown}, and is called without it.`,
    )
  }
}
