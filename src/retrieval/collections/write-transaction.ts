import { setTimeout as sleep } from 'node:timers/promises'
import type { Database } from '../../runtime/store/open-database.ts'
import { indexFailure, isBusy } from './index-failure.ts'
import { openIndex } from './schema.ts'

export interface WriteOptions {
  signal?: AbortSignal | undefined
  waitMs?: number | undefined
  onWait?: (() => void) | undefined
}

export const MAX_WAIT_MS = 10 * 60 * 1000
const RETRY_MS = 100

async function lock(db: Database, { signal, waitMs = MAX_WAIT_MS, onWait }: WriteOptions): Promise<void> {
  const giveUpAt = Date.now() + waitMs
  for (;;) {
    signal?.throwIfAborted()
    try {
      db.exec('BEGIN IMMEDIATE')
      return
    } catch (error) {
      if (!isBusy(error) || Date.now() >= giveUpAt) throw error
    }
    onWait?.()
    await sleep(RETRY_MS)
  }
}

/** Runs `change` as one transaction: readers see all of it or none of it, even after a crash. */
export async function writeTransaction<T>(
  dataDir: string,
  name: string,
  options: WriteOptions,
  change: (db: Database) => Promise<T>,
): Promise<T> {
  let db: Database | undefined
  try {
    db = await openIndex(dataDir, name)
    // Text that is dropped is overwritten.
    db.exec('PRAGMA secure_delete = ON')
    await lock(db, options)
    const result = await change(db)
    options.signal?.throwIfAborted()
    db.exec('COMMIT')
    // The log is as large as the change, and would stay so for as long as a gateway has the file open.
    db.exec('PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)')
    return result
  } catch (error) {
    if (db?.inTransaction) db.exec('ROLLBACK')
    options.signal?.throwIfAborted()
    throw indexFailure(name, 'written', error)
  } finally {
    db?.close()
  }
}
