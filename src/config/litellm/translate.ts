import type { Environment } from '../../runtime/http-client.ts'
import type { LoadedConfig } from '../loaded-config.ts'
import { modelWarning } from '../models.ts'
import { ConfigSchema } from '../schema.ts'
import { countValues, MAX_VALUES, Setting, toSetting } from '../setting.ts'
import { fillVariables, readVariable } from '../variables.ts'
import type { TranslationContext } from './context.ts'
import { fileVariables } from './file-variables.ts'
import { readInterception } from './interception.ts'
import { translateModelList } from './model-list.ts'
import { addAliases, addFallbacks } from './routing.ts'
import { translateSearchTools } from './search-tools.ts'
import { type SettingsReader, UnsupportedSettings } from './unsupported-settings.ts'

const MASTER_KEY = 'LITELLM_MASTER_KEY'
const LISTED_AS = new Map([
  ['models', 'model_list'],
  ['engines', 'search_tools'],
])

export interface Translation extends Omit<LoadedConfig, 'config' | 'file'> {
  /** In the native shape. Each value keeps its location in the LiteLLM file, for the checks that follow. */
  settings: Setting
}

/** A LiteLLM config, with its includes already joined, as a native one. Pure. */
export function translate(root: Setting, env: Environment): Translation {
  const { native, foreign } = splitOffNativeKeys(root, env)
  const variables = fileVariables(root.get('environment_variables'), env)
  const unsupported = new UnsupportedSettings()
  const top = unsupported.open(variables.fill(foreign.with({ environment_variables: undefined })))
  const litellm = top.section('litellm_settings')
  const general = top.section('general_settings')
  const router = top.section('router_settings')
  const interception = readInterception(litellm, top.section('callback_settings'), unsupported)
  const context: TranslationContext = { env, variables, unsupported, interception, top, router, litellm }

  const models = translateModelList(context)
  addFallbacks(models, addAliases(models, context), context)
  const master = masterKey(general, context)
  const parallel = general.optional('global_max_parallel_requests')
  const add = (key: string, entries: Record<string, unknown>) =>
    (native.get(key) ?? toSetting({}, root.location)).with(entries)
  if (master && native.near('keys').get('master')) {
    throw native.near('keys', 'master').error('has the name that master_key takes. Rename it')
  }
  const settings = native.with({
    models: models.served,
    engines: translateSearchTools(context),
    max_rounds: native.given('max_rounds') ?? interception?.maxLoops,
    ...(master && { keys: add('keys', { master: toSetting({ key: master, admin: true }, master.location) }) }),
    ...(parallel && { server: add('server', { max_concurrent_requests: parallel }) }),
  })

  for (const variable of variables.unused())
    unsupported.warn(variable, 'is ignored. Set it in the environment if it is needed')
  const modelWarnings = [...models.unavailable].map(([name, reason]) =>
    modelWarning(reason, name, models.served.has(name)),
  )
  // Each alias is a copy of its model.
  if (countValues(settings, MAX_VALUES) > MAX_VALUES) {
    throw root.error(`has more than ${MAX_VALUES} values with its aliases and fallbacks written out. Use fewer`)
  }
  return {
    settings,
    servesAnyModel: models.servesAnyModel,
    unavailableModels: Object.fromEntries([...models.unavailable].filter(([name]) => !models.served.has(name))),
    warnings: [...unsupported.close(), ...modelWarnings],
  }
}

/** Our own keys may be mixed with LiteLLM's, so that nobody has to convert a file to add one rule. */
function splitOffNativeKeys(root: Setting, env: Environment): { native: Setting; foreign: Setting } {
  const native = new Map<string, Setting>()
  const foreign = new Map<string, Setting>()
  for (const [key, setting] of root.entries()) {
    const list = LISTED_AS.get(key)
    if (list) throw setting.error(`cannot stand in a LiteLLM file. Use ${list}, or remove LiteLLM's sections`)
    const side = Object.hasOwn(ConfigSchema.shape, key) ? native : foreign
    side.set(key, setting)
  }
  return {
    native: fillVariables(new Setting(native, root.location), env),
    foreign: new Setting(foreign, root.location),
  }
}

/** A `master_key` that is named but has no value is kept, so that it causes an error at start-up. */
function masterKey(general: SettingsReader, { env, variables }: TranslationContext): Setting | undefined {
  const inEnvironment = readVariable(env, MASTER_KEY)
  return (
    general.take('master_key') ??
    variables.find([MASTER_KEY]) ??
    (inEnvironment ? new Setting(inEnvironment, { line: '', path: MASTER_KEY }) : general.setting.get('master_key'))
  )
}
