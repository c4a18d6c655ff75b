import { dirname } from 'node:path'
import type { Environment } from '../runtime/http-client.ts'
import { readEngines } from './engines.ts'
import { withEnvFile } from './env-file.ts'
import { sourcesFromEnvironment, withEnvironment } from './from-environment.ts'
import type { LoadedConfig } from './loaded-config.ts'
import { readModels } from './models.ts'
import { readOtherSettings } from './other-settings.ts'
import { resolvePath } from './paths.ts'
import type { ConfigInput } from './schema.ts'
import { Setting, TOP, toSetting } from './setting.ts'
import { fillVariables, readVariable } from './variables.ts'

/** A file with any of these sections is a LiteLLM config. */
const LITELLM_SECTION =
  /^(model_list|search_tools|(litellm|general|router|callback)_settings|environment_variables|credential_list|guardrails|include)$/

/** Settings in the native shape, with their variables filled in and nothing checked yet. */
interface UnvalidatedConfig extends Partial<Omit<LoadedConfig, 'config'>> {
  settings: Setting
  /** A LiteLLM file may list engines that we lack, and the rest of it is still usable. */
  skipsInvalidEngines?: boolean
}

/**
 * Reads the config from a native or LiteLLM file, from an object, or from the environment alone.
 * Fails with `invalid_config`, naming the file, the line and the cause.
 */
export async function loadConfig(source: string | ConfigInput | undefined, env: Environment): Promise<LoadedConfig> {
  const given = source ?? readVariable(env, 'DOORNOTE_CONFIG') ?? {}
  const unvalidated = typeof given === 'string' ? await fromFile(given, env) : fromObject(given, env)
  const { file, servesAnyModel = false, warnings = [], unavailableModels = {}, skipsInvalidEngines } = unvalidated
  const folder = file ? dirname(file) : '.'

  const settings = withEnvironment(unvalidated.settings, env, warnings)
  const others = await readOtherSettings(settings, folder)
  const models = readModels(settings.get('models'), env, { warnings, unavailableModels })
  const engines = readEngines(settings, { env, warnings, folder, skipsInvalidEngines })
  return {
    config: { ...others, models, ...engines },
    servesAnyModel,
    unavailableModels,
    warnings,
    ...(file && { file }),
  }
}

async function fromFile(path: string, env: Environment): Promise<UnvalidatedConfig> {
  const { readConfigFile } = await import('./read-file.ts')
  const file = resolvePath('.', path)
  const content = await readConfigFile(path.startsWith('~') ? file : path)
  // A failed copy leaves an empty file, which would start a gateway without its keys.
  if (content.isBlank) throw content.error('is empty. Add settings, or start without a file')
  const root = withoutExtensionKeys(content)
  const warnings: string[] = []
  if (!root.entries().some(([key]) => LITELLM_SECTION.test(key)))
    return { settings: fillVariables(root, await withEnvFile(env, file, warnings)), file, warnings }

  const [{ withIncludes }, { translate }] = await Promise.all([
    import('./litellm/includes.ts'),
    import('./litellm/translate.ts'),
  ])
  const translation = translate(await withIncludes(root, file, warnings), env)
  return { ...translation, warnings: [...warnings, ...translation.warnings], file, skipsInvalidEngines: true }
}

/** `x-` keys hold YAML anchors, as in Compose, and `$schema` is for editors. */
function withoutExtensionKeys(root: Setting): Setting {
  return new Setting(new Map(root.entries().filter(([key]) => !/^(x-|\$schema$)/.test(key))), root.location)
}

function fromObject(input: ConfigInput, env: Environment): UnvalidatedConfig {
  const settings = fillVariables(toSetting(input, TOP), env)
  if (settings.get('models') || settings.get('engines')) return { settings }
  return { settings: settings.with(sourcesFromEnvironment(env)), servesAnyModel: true }
}
