import { DoornoteError } from '../core/error.ts'
import { matchesWildcard } from '../core/wildcard.ts'
import { resolveDeployment } from '../models/providers/deployment.ts'
import type { Environment } from '../runtime/http-client.ts'
import { applySchema } from './apply-schema.ts'
import { didYouMean } from './did-you-mean.ts'
import type { LoadedConfig } from './loaded-config.ts'
import { type Config, DeploymentSchema, ModelSchema } from './schema.ts'
import { findUnset, readsUnset, type Setting } from './setting.ts'

type ModelConfig = Config['models'][string]

const DEPLOYMENT_KEYS = Object.fromEntries(Object.keys(DeploymentSchema.shape).map((key) => [key, undefined]))
/** What a deployment takes from its model even when their providers differ. */
const ANY_PROVIDER = new Set(['model', 'timeout'])

/**
 * The models that can be called, with inherited settings filled into each deployment.
 * Every other model is added to `unavailableModels`, with a warning.
 */
export function readModels(
  listed: Setting | undefined,
  env: Environment,
  { warnings, unavailableModels }: Pick<LoadedConfig, 'warnings' | 'unavailableModels'>,
): Config['models'] {
  const models = new Map<string, ModelConfig>()
  for (const [name, entry] of listed?.entries() ?? []) {
    if (name === '__proto__') throw entry.error('is a reserved name. Choose another')
    const { model, reasons } = readModel(name, entry, env)
    if (model) models.set(name, model)
    else unavailableModels[name] = reasons.join(' ')
    for (const reason of reasons) warnings.push(modelWarning(reason, name, model !== undefined))
  }
  if (listed) resolveFallbacks(models, listed, unavailableModels)
  return Object.fromEntries(models)
}

export function modelWarning(reason: string, name: string, isServed: boolean): string {
  return `${reason} The model ${JSON.stringify(name)} ${isServed ? 'is served by its other deployments' : 'is left out'}.`
}

/** Throws for a fallback that names no model, and drops one whose model was left out. */
function resolveFallbacks(
  models: Map<string, ModelConfig>,
  listed: Setting,
  unavailableModels: Record<string, string>,
): void {
  const wildcards = [...models.keys(), ...Object.keys(unavailableModels)].filter((name) => name.includes('*'))
  for (const [name, model] of models) {
    if (!model.fallbacks) continue
    model.fallbacks = model.fallbacks.filter((fallback, index) => {
      if (Object.hasOwn(unavailableModels, fallback)) return false
      if (models.has(fallback)) return fallback !== name
      const wildcard = wildcards.find((pattern) => matchesWildcard(pattern, fallback))
      if (wildcard) return models.has(wildcard)
      const hint = didYouMean(fallback, models.keys()) || ' List it under "models"'
      throw listed.near(name, 'fallbacks', index).error(`names "${fallback}", which is not a model.${hint}`)
    })
  }
}

function readModel(name: string, entry: Setting, env: Environment): { model?: ModelConfig; reasons: string[] } {
  const own = entry.with({ deployments: undefined })
  const shared = own.with(DEPLOYMENT_KEYS)
  const unset = findUnset(shared)
  if (unset) return { reasons: [unset.format(readsUnset(unset))] }

  const more = entry.get('deployments')?.items() ?? []
  const reasons: string[] = []
  const [first, ...rest] = [own, ...more.map((deployment) => withInherited(deployment, own))].filter((deployment) => {
    const reason = unavailableReason(name, deployment, deployment === own ? ModelSchema : DeploymentSchema, env)
    if (reason) reasons.push(reason)
    return !reason
  })
  if (!first) return { reasons }
  const model = applySchema(ModelSchema, shared.with(Object.fromEntries(first.entries())))
  if (rest.length) model.deployments = rest.map((setting) => applySchema(DeploymentSchema, setting))
  return { model, reasons }
}

/** Adds the settings inherited from the model. One provider's key and address never pass to another. */
function withInherited(deployment: Setting, model: Setting): Setting {
  const providerOf = (setting: Setting) => (setting.given('model') ?? model.get('model'))?.text?.split('/', 1)[0]
  const isSameProvider = providerOf(deployment) === providerOf(model)
  const inherited = Object.keys(DEPLOYMENT_KEYS)
    .filter((key) => !deployment.get(key) && (isSameProvider || ANY_PROVIDER.has(key)))
    .map((key) => [key, model.get(key)])
  return deployment.with(Object.fromEntries(inherited))
}

/** Why a deployment cannot be called, if it cannot. A mistake in how it is written throws. */
function unavailableReason(name: string, deployment: Setting, schema: typeof DeploymentSchema, env: Environment) {
  const unset = findUnset(deployment)
  if (unset) return unset.format(readsUnset(unset))
  const settings = applySchema(schema, deployment)
  if (settings.model.includes('*') && !name.includes('*'))
    throw deployment
      .near('model')
      .error('has a *, but the name that clients ask for has none. Put one in both, or neither')
  try {
    resolveDeployment(settings, env)
    return undefined
  } catch (error) {
    if (error instanceof DoornoteError) return deployment.format(`cannot be called: ${error.message}`)
    throw error
  }
}
