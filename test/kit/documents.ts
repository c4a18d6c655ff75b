import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { indexPaths } from '../../src/retrieval/collections/index-paths.ts'
import { openCollections } from '../../src/retrieval/collections/open-collections.ts'
import { createHttpClient } from '../../src/runtime/http-client.ts'
import { scratch } from './scratch.ts'

/** A folder of `files`, an empty data folder, and the collections in it, opened before anything is indexed. */
export function startDocuments(files = {}, remote = {}) {
  const folder = scratch(files)
  const dataDir = join(scratch(), 'data')
  const http = createHttpClient({})
  const collections = openCollections({ dataDir, remote, http })
  onTestFinished(() => collections.close().then(http.close))
  const at = (path) => join(folder, path)
  const search = (query, names = ['hr'], count = 10) => collections.search(query, { collections: names, count })
  return {
    folder,
    dataDir,
    collections,
    at,
    search,
    index: (paths, options = {}) => indexPaths([paths].flat().map(at), { dataDir, collection: 'hr', ...options }),
    titles: async (query, names = undefined) => (await search(query, names)).map(({ title }) => title).sort(),
  }
}
