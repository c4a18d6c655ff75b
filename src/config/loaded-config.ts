import type { Config } from './schema.ts'

export interface LoadedConfig {
  config: Config & { data_dir: string }
  /** With no file, any `provider/name` is served. With one, only what it lists. */
  servesAnyModel: boolean
  /** The models that were left out, each with the reason. Asking for one gives that reason. */
  unavailableModels: Record<string, string>
  /** One line each, for start-up. */
  warnings: string[]
  file?: string
}
