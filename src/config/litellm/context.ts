import type { Environment } from '../../runtime/http-client.ts'
import type { FileVariables } from './file-variables.ts'
import type { Interception } from './interception.ts'
import type { SettingsReader, UnsupportedSettings } from './unsupported-settings.ts'

export interface TranslationContext {
  env: Environment
  variables: FileVariables
  unsupported: UnsupportedSettings
  interception: Interception | undefined
  /** The file's top level, `router_settings` and `litellm_settings`. */
  top: SettingsReader
  router: SettingsReader
  litellm: SettingsReader
}
