import { setMaxListeners } from 'node:events'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { termsOf } from '../../evidence/terms.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import type { EngineSettings } from '../search/engine-types.ts'
import { hasFile, namesOnDisk, noSuchCollection } from './collection-file.ts'
import type { CollectionStatus, Collections, DocumentResult, WatchListener } from './collections.ts'
import { documentLinks, type IndexedSettings } from './document-address.ts'
import { pageOfFiles, totalsOf } from './list-files.ts'
import { localCollection } from './local-collection.ts'
import { readDocument } from './read-document.ts'
import { remoteCollection } from './remote-collection.ts'
import { citeLocation, documentUrl, type StoredPassage } from './stored-passage.ts'
import { collectionVectors } from './vectors/collection-vectors.ts'
import { createEncoder, type EmbeddingModel } from './vectors/encoder.ts'
import { keepFresh } from './watch/keep-fresh.ts'
import type { ConfigVersion } from './watch/listed-paths.ts'

export interface CollectionsOptions {
  dataDir: string
  /** The collections that live in another engine. One of these hides an indexed collection of the same name. */
  remote: Record<string, EngineSettings>
  indexed?: Record<string, IndexedSettings>
  /** The config that `indexed` comes from. What it no longer lists is erased before a collection is read. */
  listedBy?: ConfigVersion | undefined
  /** By the names that `embeddings` gives. */
  embeddingModel?: (name: string) => EmbeddingModel
  /** Keeps the collections' folders and vectors fresh until `close`. */
  watch?: WatchListener | undefined
  ocr?: boolean
  http: HttpClient
}

/** Takes the first of each list, then the second, and so on, because another engine's scores cannot be compared with ours. */
const interleave = <T>(lists: readonly T[][]): T[] =>
  lists
    .flatMap((list) => list.map((item, rank) => ({ item, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item)

/** Unless it is to watch, it opens nothing until it is asked, and never creates a collection's file. */
export function openCollections(options: CollectionsOptions): Collections {
  const { dataDir, remote, indexed = {}, listedBy, embeddingModel, watch, ocr, http } = options
  const remotes = new Map(
    Object.entries(remote).map(([name, settings]) => [name.normalize('NFC'), remoteCollection(name, settings, http)]),
  )
  const locals = new Map<string, ReturnType<typeof localCollection>>()
  const links = documentLinks(indexed)
  const closing = new AbortController()
  const watchEnds = AbortSignal.any([closing.signal, ...(watch?.signal ? [watch.signal] : [])])
  setMaxListeners(0, closing.signal, watchEnds)
  const vectors = new Map<string, ReturnType<typeof collectionVectors>>()
  for (const [collection, { embeddings }] of Object.entries(indexed)) {
    if (!embeddings || !embeddingModel) continue
    const encoder = createEncoder(embeddingModel(embeddings))
    vectors.set(collection, collectionVectors(local(collection), { dataDir, collection, encoder, signal: watchEnds }))
  }
  const watchers = watch && keepFresh(indexed, { ...watch, dataDir, ocr, listedBy, signal: watchEnds })
  const keptFresh = Object.keys(indexed).filter((name) => watchers?.statusOf(name))
  const upkeep = watch ? [watchers?.ended, ...[...vectors.values()].map(({ keepFilled }) => keepFilled(watch))] : []
  // Any read erases what is no longer listed, and a gateway does not wait for the first search. A fault shows in the status.
  if (watch)
    upkeep.push(
      ...namesOnDisk(dataDir).map((name) =>
        local(name)
          .read(() => {})
          .catch(() => {}),
      ),
    )

  function openLocal(name: string) {
    const paths = indexed[name]?.paths
    const listing = listedBy && { ...listedBy, paths: paths ?? [], isWatched: Boolean(watch && paths) }
    return localCollection(dataDir, name, { closing: closing.signal, listing, onFault: watch?.onFault })
  }

  function local(name: string) {
    if (!locals.has(name) && !Object.hasOwn(indexed, name) && !hasFile(dataDir, name)) throw noSuchCollection(name)
    const collection = locals.get(name) ?? openLocal(name)
    locals.set(name, collection)
    return collection
  }

  function cite(collection: string, passage: StoredPassage) {
    const cited = citeLocation(collection, passage)
    return { ...cited, url: links.linkFor(collection, passage, cited.url) }
  }

  const urlOf = (collection: string, file: string, path: string) =>
    links.linkFor(collection, { file, path }, documentUrl(collection, file))

  async function status(given: string): Promise<CollectionStatus> {
    const name = given.normalize('NFC')
    if (remotes.has(name)) return { name, isRemote: true }
    const found = await local(name)
      .read(({ db }) => totalsOf(db))
      .then(
        (totals) => ({ totals }),
        (error: unknown) => ({ totals: undefined, fault: messageOf(error) }),
      )
    const watch = watchers?.statusOf(name)
    if (!found.totals && !('fault' in found) && !watch) throw noSuchCollection(name)
    const model = indexed[name]?.embeddings
    const embeddings = model ? { model, fault: vectors.get(name)?.status.fault } : undefined
    return { name, isRemote: false, ...found, watch, embeddings }
  }

  /** A watched collection exists from the start, and has no text until its first index run ends. */
  async function checkIndexed(name: string): Promise<void> {
    if (!keptFresh.includes(name) || (await local(name).exists())) return
    throw new DoornoteError('store_unavailable', `The collection "${name}" is still being indexed. Try again later.`)
  }

  async function searchLocal(
    names: string[],
    query: string,
    count: number,
    signal: AbortSignal | undefined,
    onNotice: ((notice: string) => void) | undefined,
  ): Promise<DocumentResult[]> {
    const lists = await Promise.all(
      names.map(async (collection) => {
        await checkIndexed(collection)
        const hits = await (vectors.get(collection)?.search(query, count, signal, onNotice) ??
          local(collection).search(query, count, signal))
        return hits.map((hit) => ({ hit, collection }))
      }),
    )
    return lists
      .flat()
      .sort((a, b) => b.hit.score - a.hit.score)
      .map(({ hit, collection }) => ({
        ...cite(collection, hit),
        snippet: hit.text,
        ...(hit.context && { context: hit.context }),
        collection,
      }))
  }

  return {
    async names() {
      const onDisk = namesOnDisk(dataDir)
      // A damaged file is listed, so that searching it names the fault and the other collections still work.
      const listed = await Promise.all(
        onDisk.map((name) =>
          local(name)
            .exists()
            .catch(() => true),
        ),
      )
      return [...new Set([...onDisk.filter((_, at) => listed[at]), ...keptFresh, ...remotes.keys()])].sort()
    },

    async search(query, { collections, count, signal, onNotice }) {
      signal?.throwIfAborted()
      const names = [...new Set(collections.map((name) => name.normalize('NFC')))]
      const here = names.filter((name) => !remotes.has(name))
      const lists = await Promise.all([
        searchLocal(here, query, count, signal, onNotice),
        ...names.flatMap((name) => remotes.get(name)?.search(query, count, signal) ?? []),
      ])
      return interleave(lists).slice(0, count)
    },

    async open(address) {
      const { collection } = address
      if (remotes.has(collection)) {
        const message = `The collection "${collection}" lives in another search engine, which gives no whole documents.`
        throw new DoornoteError('not_found', message)
      }
      if (!hasFile(dataDir, collection)) return undefined
      const found = await local(collection).read(({ db }) => readDocument(db, address))
      return found && { ...found.page, url: urlOf(collection, found.file, found.path) }
    },

    embed: async (name, onProgress) => vectors.get(name)?.fill(onProgress),

    status,
    keptFresh,

    async files(given, query) {
      const { name, isRemote } = await status(given)
      const page = isRemote ? undefined : await local(name).read(({ db }) => pageOfFiles(db, query))
      const files = page?.files.map((file) => ({
        ...file,
        url: file.searchable ? urlOf(name, file.name, file.path) : null,
      }))
      return { total: page?.total ?? 0, files: files ?? [] }
    },

    indexedNames: () => namesOnDisk(dataDir),

    async passagesWith(words, collections) {
      const terms = termsOf(words)
      // A collection that cannot be read has handed out nothing new, and must not stop web searches.
      const read = async (name: string) => local(name).passagesWith(terms)
      const lists = await Promise.all(collections.map((name) => read(name).catch(() => [])))
      return lists.flat().map(({ file, headings, context, text }) => [file, ...headings, context, text].join('\n'))
    },

    async close() {
      closing.abort()
      await Promise.all(upkeep)
      await Promise.all([...locals.values(), ...remotes.values()].map((collection) => collection.close()))
    },
  }
}
