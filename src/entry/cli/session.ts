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

export async function readSettings({ config, model }: ConfigFlags): Promise<Settings> {
  const loaded = await loadConfig(config, process.env)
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
