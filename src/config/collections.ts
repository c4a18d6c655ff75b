import { messageOf } from '../core/error.ts'
import { matchesWildcard } from '../core/wildcard.ts'
import { checkedName } from '../retrieval/collections/collection-file.ts'
import { applySchema } from './apply-schema.ts'
import { didYouMean } from './did-you-mean.ts'
import { resolvePath } from './paths.ts'
import { IndexedCollectionSchema } from './schema.ts'
import { findUnset, readsUnset, type Setting } from './setting.ts'

/** The name and settings of a collection that is indexed here. */
export function readIndexedCollection(name: string, entry: Setting, root: Setting, folder: string) {
  const unset = findUnset(entry)
  if (unset) throw unset.error(readsUnset(unset))
  if (entry.get('base_url') ?? entry.get('command')) throw entry.error('needs "type: mcp" to reach another engine')
  const settings = applySchema(IndexedCollectionSchema, entry.with({}))
  const { embeddings } = settings
  const models = (root.get('models')?.entries() ?? []).map(([model]) => model)
  if (embeddings && !models.some((model) => matchesWildcard(model, embeddings))) {
    const hint = didYouMean(embeddings, models) || ' List it under "models"'
    throw entry.near('embeddings').error(`names "${embeddings}", which is not a model.${hint}`)
  }
  if (settings.paths) settings.paths = settings.paths.map((path) => resolvePath(folder, path))
  try {
    return [checkedName(name), settings] as const
  } catch (error) {
    throw entry.error(`cannot be used. ${messageOf(error)}`)
  }
}
