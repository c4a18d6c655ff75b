import type { Environment } from '../../runtime/http-client.ts'
import { Setting } from '../setting.ts'
import type { FileVariables } from './file-variables.ts'
import type { Interception } from './interception.ts'
import type { SettingsReader, UnsupportedSettings } from './unsupported-settings.ts'

/** What every part of the translation needs. */
export interface TranslationContext {
  env: Environment
  variables: FileVariables
  unsupported: UnsupportedSettings
  interception: Interception | undefined
}

/** The map at `key`, empty where the file has none. */
export function subsection(parent: SettingsReader, key: string, unsupported: UnsupportedSettings): SettingsReader {
  return unsupported.open(parent.take(key) ?? new Setting(null, parent.setting.location))
}

export function required(section: SettingsReader, key: string): Setting {
  const setting = section.take(key)
  if (!setting) throw section.setting.error(`has no "${key}". Add it, or check its indentation`)
  if (!setting.text && !setting.unset) throw setting.error('must be text. Write one name')
  return setting
}
