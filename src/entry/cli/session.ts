import { existsSync } from 'node:fs'
import { setFlagsFromString } from 'node:v8'
import { withDefaultModel, withModel } from '../../config/chosen-model.ts'
import { loadConfig } from '../../config/load-config.ts'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { assemble } from '../../doornote.ts'
import type { Core } from '../../gateway/core.ts'
import { note, warn } from './output.ts'

export interface ConfigFlags {
  config?: string | undefined
  model?: string | undefined
}

export interface Settings {
  loaded: LoadedConfig
  model?: string | undefined
}

const USUAL_FILES = ['doornote.yaml', 'doornote.yml']

/** A file in the current folder is never read unasked, since anyone's repository could bring one. */
export async function readConfig(config: string | undefined): Promise<LoadedConfig> {
  const loaded = await loadConfig(config, process.env)
  const unread = loaded.file ? undefined : USUAL_FILES.find((name) => existsSync(name))
  if (unread) loaded.warnings.push(`${unread} is in this folder, but is not read. To use it, add --config ${unread}`)
  return loaded
}

export async function readSettings({ config, model }: ConfigFlags): Promise<Settings> {
  const loaded = await readConfig(config)
  if (model === undefined) return withDefaultModel(loaded, process.env)
  return { loaded: withModel(loaded, model, '--model', process.env), model }
}

/** Runs a command on a core of its own, which keeps nothing on disk unless the config names a store. */
export async function withCore<T>({ loaded }: Settings, work: (core: Core) => Promise<T>): Promise<T> {
  // The HTTP parser is WebAssembly. Optimising it takes longer than a command does, and Node waits for that at exit.
  setFlagsFromString('--liftoff-only')
  for (const warning of loaded.warnings) warn(warning)
  const core = await assemble(loaded, { env: process.env, onNotice: note })
  return work(core).finally(core.close)
}
