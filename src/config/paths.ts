import { homedir } from 'node:os'
import { resolve } from 'node:path'

/** No shell reads a config file, so `~` is ours to expand. */
export function resolvePath(folder: string, path: string): string {
  return /^~($|[\\/])/.test(path) ? resolve(homedir(), path.slice(2)) : resolve(folder, path)
}

export function resolveStore(folder: string, store: string): string {
  return store === 'memory' || store.includes(':/') || /^[^/\\]{2,}:\d+$/.test(store)
    ? store
    : resolvePath(folder, store)
}
