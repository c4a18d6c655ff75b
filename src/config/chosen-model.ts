import { DoornoteError } from '../core/error.ts'
import { matchesWildcard } from '../core/wildcard.ts'
import type { Environment } from '../runtime/http-client.ts'
import { didYouMean } from './did-you-mean.ts'
import type { LoadedConfig } from './loaded-config.ts'
import { readModels } from './models.ts'
import { toSetting } from './setting.ts'
import { readVariable } from './variables.ts'

export const HOW_TO_ADD_A_MODEL =
  'Set DOORNOTE_MODEL to PROVIDER/NAME, such as ollama/qwen3, or list one under "models" in the config.'

const exactNames = (models: object) => Object.keys(models).filter((name) => !name.includes('*'))

/**
 * Adds a model that was named outside the config, as `--model` does. The file limits only what clients may ask for,
 * so a PROVIDER/NAME that it does not list is added as the first model.
 */
export function withModel(loaded: LoadedConfig, name: string, origin: string, env: Environment): LoadedConfig {
  const { config } = loaded
  const listed = Object.keys({ ...config.models, ...loaded.unavailableModels })
  if (listed.some((pattern) => matchesWildcard(pattern, name.replace(/:online$/, '')))) return loaded
  if (!name.includes('/')) {
    const choices = listed.length > 0 ? `, or one of ${listed.join(', ')}` : ''
    const hint = didYouMean(name, listed) || ` Give PROVIDER/NAME, such as ollama/qwen3${choices}.`
    throw new DoornoteError('model_not_found', `There is no model ${JSON.stringify(name)}.${hint}`, { param: 'model' })
  }
  const added = { warnings: [...loaded.warnings], unavailableModels: { ...loaded.unavailableModels } }
  const location = { line: '', path: origin }
  const models = readModels(toSetting({ [name]: toSetting({ model: name }, location) }, location), env, added)
  return { ...loaded, ...added, config: { ...config, models: { ...models, ...config.models } } }
}

/** The model that answers where none is asked for: the first listed, else DOORNOTE_MODEL. */
export function withDefaultModel(loaded: LoadedConfig, env: Environment): { loaded: LoadedConfig; model?: string } {
  const [first] = exactNames(loaded.config.models)
  if (first !== undefined) return { loaded, model: first }
  const model = readVariable(env, 'DOORNOTE_MODEL')
  // An unavailable model is still chosen, so that a request reports why it is unavailable.
  if (!model) return { loaded, model: exactNames(loaded.unavailableModels)[0] }
  return { loaded: model.includes('/') ? withModel(loaded, model, 'DOORNOTE_MODEL', env) : loaded, model }
}
