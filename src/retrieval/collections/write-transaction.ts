import { setTimeout as sleep } from 'node:timers/promises'
import { type Database, truncateLog, vacuum } from '../../runtime/store/open-database.ts'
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

/** The change is committed, so another writer that has begun since must not make it look failed. */
function unlessBusy(error: unknown): void {
  if (!isBusy(error)) throw error
}

/** Runs `change` as one transaction: readers see all of it or none of it, even after a crash. */
export async function writeTransaction<T>(
  dataDir: string,
  name: string,
  options: WriteOptions,
  change: (db: Database, onTextDropped: () => void) => Promise<T>,
): Promise<T> {
  let db: Database | undefined
  try {
    db = await openIndex(dataDir, name)
    await lock(db, options)
    let dropsText = false
    const result = await change(db, () => {
      dropsText = true
    })
    options.signal?.throwIfAborted()
    db.exec('COMMIT')
    // `secure_delete` misses stale copies of rows in pages that were rebalanced. The log holds old pages too, and would
    // stay as large as the change for as long as a gateway has the file open.
    await (dropsText ? vacuum(db) : truncateLog(db)).catch(unlessBusy)
    return result
  } catch (error) {
    if (db?.inTransaction) db.exec('ROLLBACK')
    options.signal?.throwIfAborted()
    throw indexFailure(name, 'written', error)
  } finally {
    db?.close()
  }
}
