import { homedir } from 'node:os'
import { resolve } from 'node:path'

/** Also expands `~`, because no shell has processed a config file. */
export function resolvePath(folder: string, path: string): string {
  return /^~($|[\\/])/.test(path) ? resolve(homedir(), path.slice(2)) : resolve(folder, path)
}

/** Text that starts like a URL or host:port is not a path. One letter before the colon is a Windows drive. */
export const isAddress = (store: string) => /^[\w+.-]{2,}:/.test(store)

export function resolveStore(folder: string, store: string): string {
  if (/^:?memory:?$/i.test(store)) return 'memory'
  return isAddress(store) ? store : resolvePath(folder, store)
}
