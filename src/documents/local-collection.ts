import { statSync } from 'node:fs'
import { DoornoteError, messageOf } from '../conversation/error.ts'
import { noSuchCollection } from './collection-file.ts'
import { termsFingerprint } from './index-terms.ts'
import { type Database, openIndex } from './schema.ts'
import { type Hit, searcherOn } from './search-index.ts'

type State = { fingerprint: string; passages: number } | undefined

function connect(file: string, identity: string) {
  const db: Database = openIndex(file)
  const state = db.prepare('SELECT fingerprint, passages FROM collection')
  return { db, identity, state: () => state.get() as State, search: searcherOn(db) }
}

/** One indexed collection, for as long as a process searches it. Each call sees the last finished index run. */
export function localCollection(name: string, file: string, closing: AbortSignal) {
  const fingerprint = termsFingerprint()
  let open: ReturnType<typeof connect> | undefined
  let rebuilding: Promise<void> | undefined

  function close() {
    open?.db.close()
    open = undefined
  }

  /** Gives `use` one snapshot of the collection. The file may have been deleted or replaced since the last call. */
  function read<T>(use: (state: State, connection: typeof open) => T): T {
    try {
      const stats = statSync(file, { throwIfNoEntry: false })
      const identity = `${stats?.dev}:${stats?.ino}`
      if (open?.identity !== identity) close()
      if (!stats) return use(undefined, undefined)
      open ??= connect(file, identity)
      open.db.exec('BEGIN')
      return use(open.state(), open)
    } catch (cause) {
      if (cause instanceof DoornoteError) throw cause
      throw new DoornoteError('store_unavailable', `The collection "${name}" cannot be read: ${messageOf(cause)}.`, {
        cause,
      })
    } finally {
      if (open?.db.inTransaction) open.db.exec('ROLLBACK')
    }
  }

  async function rebuild() {
    const { writeIndex } = await import('./index-writer.ts')
    await writeIndex(file, { signal: closing, waitMs: 0 }, async (writer) => {
      if (!writer.exists) throw noSuchCollection(name)
      await writer.finish()
    })
  }

  async function search(terms: readonly string[], count: number): Promise<Hit[]> {
    const hits = read((state, connection) => {
      if (!state || !connection) throw noSuchCollection(name)
      return state.fingerprint === fingerprint ? connection.search(terms, count, state.passages) : undefined
    })
    if (hits) return hits
    rebuilding ??= rebuild().finally(() => {
      rebuilding = undefined
    })
    await rebuilding
    return search(terms, count)
  }

  return { exists: () => read((state) => state !== undefined), search, close }
}
