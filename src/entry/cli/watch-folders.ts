import { once } from 'node:events'
import { resolve } from 'node:path'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { splitCollections } from '../../config/split-collections.ts'
import { DoornoteError } from '../../core/error.ts'
import { assemble } from '../../doornote.ts'
import { checkedName } from '../../retrieval/collections/collection-file.ts'
import type { WatchListener } from '../../retrieval/collections/collections.ts'
import { checkPath } from '../../retrieval/collections/roots.ts'

/** Keeps `paths`, or else the config's folders, fresh until the process is told to stop. */
export async function watchFolders(loaded: LoadedConfig, paths: string[], collection: string, watch: WatchListener) {
  const { indexed } = splitCollections(loaded.config)
  const name = checkedName(collection)
  for (const path of paths) checkPath(path)
  const given = { [name]: { ...indexed[name], paths: paths.map((path) => resolve(path)) } }
  const collections = paths.length > 0 ? given : indexed
  if (!Object.values(collections).some((settings) => settings.paths?.length))
    throw new DoornoteError('invalid_request', 'Give the folders to watch, or a config whose collections have "paths".')
  const config = { ...loaded.config, collections, store: 'memory' }
  const core = await assemble(
    { ...loaded, config },
    { env: process.env, watch: { ...watch, isManual: paths.length > 0 } },
  )
  await Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)))
  await core.close()
}
