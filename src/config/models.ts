import { DoornoteError } from '../core/error.ts'
import { matchesWildcard } from '../core/wildcard.ts'
import { type DeploymentSettings, resolveDeployment } from '../models/providers/deployment.ts'
import type { Environment } from '../runtime/http-client.ts'
import { applySchema } from './apply-schema.ts'
import { didYouMean } from './did-you-mean.ts'
import { type Config, Deployment, Model } from './schema.ts'
import { findUnset, readsUnset, type Setting } from './setting.ts'

type ModelConfig = Config['models'][string]

interface Context {
  env: Environment
  warnings: string[]
  unavailableModels: Record<string, string>
}

const NO_DEPLOYMENT = Object.fromEntries(Object.keys(Deployment.shape).map((key) => [key, undefined]))
/** What a deployment takes from its model even when their providers differ. */
const ANY_PROVIDER = new Set(['model', 'timeout'])

/**
 * The models that can be called, each deployment complete in itself.
 * Each of the others is added to `unavailableModels`, with a warning.
 */
export function readModels(listed: Setting | undefined, context: Context): Config['models'] {
  const { env, warnings, unavailableModels } = context
  const models = new Map<string, ModelConfig>()
  for (const [name, entry] of listed?.entries() ?? []) {
    if (name === '__proto__') throw entry.fault('is a reserved name. Choose another')
    const { model, reasons } = readModel(name, entry, env)
    if (model) models.set(name, model)
    else unavailableModels[name] = reasons.join(' ')
    for (const reason of reasons) warnings.push(modelWarning(reason, name, model !== undefined))
  }
  if (listed) settleFallbacks(models, listed, unavailableModels)
  return Object.fromEntries(models)
}

export function modelWarning(reason: string, name: string, isServed: boolean): string {
  return `${reason} The model ${JSON.stringify(name)} ${isServed ? 'is served by its other deployments' : 'is left out'}.`
}

/** Stops at a fallback that names no model, and drops one whose model was left out. */
function settleFallbacks(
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
      throw listed.near(name, 'fallbacks', index).fault(`names "${fallback}", which is not a model.${hint}`)
    })
  }
}

function readModel(name: string, entry: Setting, env: Environment): { model?: ModelConfig; reasons: string[] } {
  const own = entry.with({ deployments: undefined })
  const shared = own.with(NO_DEPLOYMENT)
  const unset = findUnset(shared)
  if (unset) return { reasons: [unset.say(readsUnset(unset))] }

  const more = entry.get('deployments')?.items() ?? []
  const reasons: string[] = []
  const usable = [own, ...more.map((deployment) => completed(deployment, own))].flatMap((place) => {
    const unset = findUnset(place)
    const settings = unset ? undefined : applySchema(place === own ? Model : Deployment, place)
    if (settings?.model.includes('*') && !name.includes('*')) {
      throw place
        .near('model')
        .fault('has a *, but the name that clients ask for has none. Put one in both, or neither')
    }
    const refusal = settings && refusalOf(settings, env)
    if (unset) reasons.push(unset.say(readsUnset(unset)))
    else if (refusal) reasons.push(place.say(`cannot be called: ${refusal}`))
    return unset || refusal ? [] : [place]
  })
  const [first, ...rest] = usable
  if (!first) return { reasons }
  const model = applySchema(Model, shared.with(Object.fromEntries(first.entries())))
  if (rest.length) model.deployments = rest.map((place) => applySchema(Deployment, place))
  return { model, reasons }
}

/** A deployment with what it takes from its model. One provider's key and address never pass to another. */
function completed(deployment: Setting, model: Setting): Setting {
  const providerOf = (place: Setting) => (place.given('model') ?? model.get('model'))?.text?.split('/', 1)[0]
  const isSameProvider = providerOf(deployment) === providerOf(model)
  const inherited = Object.keys(NO_DEPLOYMENT)
    .filter((key) => !deployment.get(key) && (isSameProvider || ANY_PROVIDER.has(key)))
    .map((key) => [key, model.get(key)])
  return deployment.with(Object.fromEntries(inherited))
}

function refusalOf(settings: DeploymentSettings, env: Environment): string | undefined {
  try {
    resolveDeployment(settings, env)
    return undefined
  } catch (error) {
    if (error instanceof DoornoteError) return error.message
    throw error
  }
}
