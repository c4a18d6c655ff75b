import { statSync } from 'node:fs'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { type Database, retryWhileLocked } from '../../runtime/store/open-database.ts'
import { collectionFile, noSuchCollection } from './collection-file.ts'
import type { WatchListener } from './collections.ts'
import { indexFailure } from './index-failure.ts'
import { termsFingerprint } from './index-terms.ts'
import { openIndex, prepareState } from './schema.ts'
import { createIndexSearch, type ScoredPassage } from './search-index.ts'
import { createTermLookup } from './term-lookup.ts'
import { followListing } from './watch/follow-listing.ts'
import { compareListed, type Listing } from './watch/listed-paths.ts'

/** How long one search waits for the terms to be rebuilt. The rebuild continues after that. */
const REBUILD_WAIT_MS = 30_000

interface IndexConnection {
  db: Database
  state: ReturnType<typeof prepareState>
  search: ReturnType<typeof createIndexSearch>
  lookUp: ReturnType<typeof createTermLookup>
  /** An index run that ends meanwhile changes nothing that `work` sees. */
  inSnapshot<T>(work: () => T): T
  close(): void
}

async function connect(dataDir: string, name: string): Promise<IndexConnection> {
  const db = await openIndex(dataDir, name)
  return {
    db,
    state: prepareState(db),
    search: createIndexSearch(db),
    lookUp: createTermLookup(db),
    inSnapshot(work) {
      db.exec('BEGIN')
      try {
        return work()
      } finally {
        if (db.inTransaction) db.exec('ROLLBACK')
      }
    },
    close: () => void db.close(),
  }
}

interface LocalOptions extends Pick<WatchListener, 'onFault'> {
  closing: AbortSignal
  listing: Listing | undefined
}

const UNLISTED = Symbol('holds a path that the config no longer lists')

/** One indexed collection, for as long as a process searches it. Each call sees the last finished index run. */
export function localCollection(dataDir: string, name: string, { closing, listing, onFault }: LocalOptions) {
  const dropUnlisted = listing && followListing({ dataDir, collection: name, listing }, closing, onFault)
  const file = collectionFile(dataDir, name)
  const fingerprint = termsFingerprint()
  let open: { identity: string; connection: Promise<IndexConnection> } | undefined
  let rebuilding: Promise<void> | undefined

  async function close() {
    const connection = open?.connection
    open = undefined
    await connection?.then(({ close }) => close()).catch(() => {})
  }

  /** Undefined where there is no file. It may have been deleted or replaced since the last call. */
  async function read<T>(work: (connection: IndexConnection) => T): Promise<T | undefined> {
    try {
      const stats = statSync(file, { throwIfNoEntry: false })
      const identity = `${stats?.dev}:${stats?.ino}`
      if (open && open.identity !== identity) await close()
      if (!stats) return undefined
      open ??= { identity, connection: connect(dataDir, name) }
      const connection = await open.connection.catch((error: unknown) => {
        open = undefined
        throw error
      })
      const ifListed = () =>
        listing && compareListed(connection.db, listing).removed.length > 0 ? UNLISTED : work(connection)
      const result = await retryWhileLocked<T | typeof UNLISTED>(() => connection.inSnapshot(ifListed))
      if (result !== UNLISTED) return result
      await dropUnlisted?.()
      return await read(work)
    } catch (error) {
      throw indexFailure(name, 'read', error)
    }
  }

  async function rebuild() {
    const { writeIndex } = await import('./index-writer.ts')
    await writeIndex(dataDir, name, { signal: closing, waitMs: 0 }, async (writer) => {
      if (!writer.exists) throw noSuchCollection(name)
      await writer.finish()
    })
  }

  async function search(query: string, count: number, signal: AbortSignal | undefined): Promise<ScoredPassage[]> {
    const hits = await read(({ state, search }) => {
      const built = state()
      return built && (built.fingerprint === fingerprint ? search(query, count, built.passages) : 'stale')
    })
    if (!hits) throw noSuchCollection(name)
    if (hits !== 'stale') return hits
    rebuilding ??= rebuild().finally(() => {
      rebuilding = undefined
    })
    const rebuilt = rebuilding
    const timeoutError = () =>
      new DoornoteError(
        'store_unavailable',
        `The collection "${name}" is being rebuilt after an upgrade. Try again in a minute.`,
      )
    await withDeadline({ ms: REBUILD_WAIT_MS, signal, timeoutError }, () => rebuilt)
    return search(query, count, signal)
  }

  const passagesWith = async (terms: readonly string[]) => (await read(({ lookUp }) => lookUp(terms))) ?? []

  return { exists: async () => (await read(({ state }) => state())) !== undefined, search, passagesWith, read, close }
}
