import { homedir } from 'node:os'
import { resolve } from 'node:path'

/** No shell reads a config file, so `~` is ours to expand. */
export function resolvePath(folder: string, path: string): string {
  return /^~($|[\\/])/.test(path) ? resolve(homedir(), path.slice(2)) : resolve(folder, path)
}

/** What starts like a URL or a host and port is no path. One letter before the colon is a Windows drive. */
export const isAddress = (store: string) => /^[\w+.-]{2,}:/.test(store)

export function resolveStore(folder: string, store: string): string {
  if (/^:?memory:?$/i.test(store)) return 'memory'
  return isAddress(store) ? store : resolvePath(folder, store)
}
