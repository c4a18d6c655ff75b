import type { Environment } from '../../runtime/http-client.ts'
import { Setting } from '../setting.ts'
import type { FileVariables } from './file-variables.ts'
import type { Interception } from './interception.ts'
import type { Leftovers, Section } from './leftovers.ts'

/** What every part of the translation needs. */
export interface Context {
  env: Environment
  variables: FileVariables
  leftovers: Leftovers
  interception: Interception | undefined
}

/** The map at `key`, empty where the file has none. */
export function subsection(parent: Section, key: string, leftovers: Leftovers): Section {
  return leftovers.open(parent.take(key) ?? new Setting(null, parent.setting.place))
}

export function required(section: Section, key: string): Setting {
  const setting = section.take(key)
  if (!setting) throw section.setting.fault(`has no "${key}". Add it, or check its indentation`)
  if (!setting.text && !setting.unset) throw setting.fault('must be text. Write one name')
  return setting
}
