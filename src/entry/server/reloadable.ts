import { isDeepStrictEqual } from 'node:util'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { DoornoteError } from '../../core/error.ts'

/** `next`, with the running values of the settings that only a restart changes, and the names of those that differ. */
export function reloadable({ config: running }: LoadedConfig, next: LoadedConfig) {
  const { config } = next
  // A file that is read while it is being written may end before its keys.
  if (Object.keys(running.keys).length > 0 && Object.keys(config.keys).length === 0)
    throw new DoornoteError(
      'invalid_config',
      'The config has no keys, which would let everyone in. That needs a restart.',
    )
  const { store, secrets, data_dir } = running
  const { max_concurrent_mb } = running.server
  const needsRestart = [
    ...(['store', 'secrets', 'data_dir'] as const).filter((name) => !isDeepStrictEqual(config[name], running[name])),
    ...(config.server.max_concurrent_mb === max_concurrent_mb ? [] : ['server.max_concurrent_mb']),
  ]
  const server = { ...config.server, max_concurrent_mb }
  return { loaded: { ...next, config: { ...config, store, secrets, data_dir, server } }, needsRestart }
}
