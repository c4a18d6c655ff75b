import { dirname } from 'node:path'
import type { Environment } from '../runtime/http-client.ts'
import { readEngines } from './engines.ts'
import { sourcesFromEnvironment, withEnvironment } from './from-environment.ts'
import { isLiteLlm } from './litellm/recognize.ts'
import type { LoadedConfig } from './loaded-config.ts'
import { readModels } from './models.ts'
import { readOtherSettings } from './other-settings.ts'
import { resolvePath } from './paths.ts'
import type { ConfigInput } from './schema.ts'
import { Setting, TOP, toSetting } from './setting.ts'
import { fillVariables, readVariable } from './variables.ts'

/** Settings in the native shape, with their variables filled in and nothing checked yet. */
interface Draft extends Partial<Omit<LoadedConfig, 'config'>> {
  settings: Setting
  /** A LiteLLM file may list engines that we lack, and the rest of it is still of use. */
  skipsFaultyEngines?: boolean
}

/**
 * Reads the config from a native or LiteLLM file, from an object, or from the environment alone.
 * Fails with `invalid_config`, naming the file, the line and the cause.
 */
export async function loadConfig(source: string | ConfigInput | undefined, env: Environment): Promise<LoadedConfig> {
  const given = source ?? readVariable(env, 'DOORNOTE_CONFIG') ?? {}
  const draft = typeof given === 'string' ? await fromFile(given, env) : fromObject(given, env)
  const { file, servesAnyModel = false, warnings = [], unavailableModels = {}, skipsFaultyEngines = false } = draft
  const folder = file ? dirname(file) : '.'

  const settings = withEnvironment(draft.settings, env, warnings)
  const others = await readOtherSettings(settings, folder)
  const models = readModels(settings.get('models'), { env, warnings, unavailableModels })
  const engines = readEngines(settings, { env, warnings, folder, skipsFaultyEngines })
  return {
    config: { ...others, models, ...engines },
    servesAnyModel,
    unavailableModels,
    warnings,
    ...(file && { file }),
  }
}

async function fromFile(path: string, env: Environment): Promise<Draft> {
  const { readConfigFile } = await import('./read-file.ts')
  const file = resolvePath('.', path)
  const content = await readConfigFile(path.startsWith('~') ? file : path)
  // A failed copy leaves an empty file, which would start a gateway without its keys.
  if (content.isBlank) throw content.fault('is empty. Add settings, or start without a file')
  const root = withoutNotes(content)
  if (!isLiteLlm(root)) return { settings: fillVariables(root, env), file }

  const [{ withIncludes }, { translate }] = await Promise.all([
    import('./litellm/includes.ts'),
    import('./litellm/translate.ts'),
  ])
  const warnings: string[] = []
  const translation = translate(await withIncludes(root, file, warnings), env)
  return { ...translation, warnings: [...warnings, ...translation.warnings], file, skipsFaultyEngines: true }
}

/** `x-` keys hold YAML anchors, as in Compose, and `$schema` is for editors. */
function withoutNotes(root: Setting): Setting {
  return new Setting(new Map(root.entries().filter(([key]) => !/^(x-|\$schema$)/.test(key))), root.place)
}

function fromObject(input: ConfigInput, env: Environment): Draft {
  const settings = fillVariables(toSetting(input, TOP), env)
  if (settings.get('models') || settings.get('engines')) return { settings }
  return { settings: settings.with(sourcesFromEnvironment(env)), servesAnyModel: true }
}
