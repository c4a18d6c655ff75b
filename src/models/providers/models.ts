import { LRUCache } from 'lru-cache'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { bestPattern, fillWildcard } from '../../core/wildcard.ts'
import { resolveDeployment } from './deployment.ts'
import { Route } from './route.ts'
import { MODEL_RETRY_POLICY, type ModelSettings, Target, type TargetServices } from './target.ts'

const MAX_NAME_LENGTH = 512
/** Clients choose the names that a wildcard serves, so only this many are remembered. */
const MAX_ROUTES = 1000
const UNLISTED: Omit<ModelSettings, 'model'> = {
  retries: MODEL_RETRY_POLICY.maxRetries,
  tool_calling: true,
  web_search: 'gateway',
}

export interface ModelsOptions extends TargetServices {
  models: Readonly<Record<string, ModelSettings>>
  unavailable: Readonly<Record<string, string>>
  servesAnyModel: boolean
  maxRounds: number
}

export interface Models {
  /** The names in the config, wildcards left out. */
  readonly names: readonly string[]
  /** Whether names that are not listed may be served too. */
  readonly servesAny: boolean
  /** Fails with `model_not_found`, or with the reason why a listed model cannot be used. */
  route(name: string): Route
}

export function createModels({ models, unavailable, servesAnyModel, maxRounds, ...services }: ModelsOptions): Models {
  const routes = new LRUCache<string, Route>({ max: MAX_ROUTES })
  const names = Object.keys(models).filter((name) => !name.includes('*'))
  const patterns = [...Object.keys(models), ...Object.keys(unavailable)]

  function route(name: string): Route {
    let found = routes.get(name)
    if (!found) {
      found = open(name)
      routes.set(name, found)
    }
    return found
  }

  function open(name: string): Route {
    const shown = JSON.stringify(name.slice(0, 100))
    const notFound = (cause: string) =>
      new DoornoteError('model_not_found', `The model ${shown} ${cause}.`, { param: 'model' })
    if (name.length > MAX_NAME_LENGTH) throw notFound(`has a name of more than ${MAX_NAME_LENGTH} characters`)
    const listed = bestPattern(patterns, name)
    if (listed !== undefined && Object.hasOwn(unavailable, listed)) {
      throw new DoornoteError('invalid_config', `The model ${shown} cannot be used: ${unavailable[listed]}`, {
        status: 503,
        param: 'model',
      })
    }
    if (listed === undefined && !servesAnyModel)
      throw notFound('is not in the config. GET /v1/models lists those that are')

    const settings = (listed !== undefined && models[listed]) || { ...UNLISTED, model: name }
    try {
      const targets = [settings, ...(settings.deployments ?? [])].map(
        ({ model: written = settings.model, ...each }) => {
          const model = listed === undefined || listed === name ? written : fillWildcard(written, listed, name)
          return new Target(resolveDeployment({ ...each, model }, services.env), settings, services)
        },
      )
      const fallbacks = () =>
        (settings.fallbacks ?? []).flatMap((other) => (Object.hasOwn(unavailable, other) ? [] : route(other).targets))
      return new Route(name, settings, targets, fallbacks, maxRounds)
    } catch (error) {
      throw notFound(`cannot be used: ${messageOf(error)}`)
    }
  }

  return { names, servesAny: servesAnyModel || patterns.some((name) => name.includes('*')), route }
}
