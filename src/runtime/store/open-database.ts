import { mkdirSync, statSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type Libsql from 'libsql'
import { DoornoteError, messageOf } from '../../core/error.ts'

export type Database = Libsql.Database

export const LOCK_WAIT_MS = 5000

export interface DatabaseFormat {
  /** What the file is, for messages: "store", say. */
  name: string
  /** A 32-bit number that tells this kind of file from every other SQLite file. */
  applicationId: number
  /** SQL. Entry n takes a file from version n to n + 1. A released entry never changes. */
  migrations: readonly string[]
  /** Rewrites a migrated file, which erases what the earlier version left in free pages. */
  vacuumsAfterMigration?: boolean
}

/** Opens an SQLite file in WAL mode, creating or migrating it. Several processes may do so at once. */
export async function openDatabase(location: string, format: DatabaseFormat): Promise<Database> {
  const { default: Libsql } = await import('libsql')
  // libsql takes some relative names for URLs.
  const path = resolve(location)
  let opened: Database | undefined
  try {
    createPrivately(path)
    const database = new Libsql(path)
    opened = database
    const version = await retryWhileLocked(() => readVersion(database, format))
    // In WAL mode, NORMAL loses no commit when a process is killed, and saves a flush to disk for each.
    await retryWhileLocked(() => database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL'))
    database.exec('PRAGMA secure_delete = ON')
    if (version < format.migrations.length) await transact(database, () => migrate(database, format))
    if (version > 0 && version < format.migrations.length && format.vacuumsAfterMigration) await vacuum(database)
    return database
  } catch (error) {
    opened?.close()
    throw new DoornoteError('invalid_config', `The ${format.name} at ${path} cannot be opened: ${messageOf(error)}`, {
      cause: error,
    })
  }
}

/** Runs `work` under the write lock, and undoes all of it if it throws. */
export function transact<T>(database: Database, work: () => T): Promise<T> {
  return retryWhileLocked(() => {
    database.exec('BEGIN IMMEDIATE')
    try {
      const result = work()
      database.exec('COMMIT')
      return result
    } catch (error) {
      if (database.inTransaction) database.exec('ROLLBACK')
      throw error
    }
  })
}

/**
 * Moves the write-ahead log into the file and empties it, which erases the old pages that it holds. It waits for other
 * processes' transactions, and resolves to false if one outlasts the wait.
 */
export async function truncateLog(database: Database): Promise<boolean> {
  const checkpoint = database.prepare('PRAGMA wal_checkpoint(TRUNCATE)').raw()
  const deadline = Date.now() + LOCK_WAIT_MS
  for (;;) {
    const [busy] = (await retryWhileLocked(() => checkpoint.get())) as [number]
    if (!busy || Date.now() >= deadline) return !busy
    await sleep(10)
  }
}

/** Rewrites the file with only its live rows. The copy is made on disk, as it may be larger than memory. */
export async function vacuum(database: Database): Promise<void> {
  await retryWhileLocked(() => database.exec('PRAGMA temp_store = FILE; VACUUM'))
  await truncateLog(database)
}

/** Tries `work` until the file is not locked. SQLite's own way of waiting would stop the event loop. */
export async function retryWhileLocked<T>(work: () => T): Promise<T> {
  const deadline = Date.now() + LOCK_WAIT_MS
  for (let pause = 1; ; pause = Math.min(2 * pause, 64)) {
    try {
      return work()
    } catch (error) {
      if (!codeOf(error).startsWith('SQLITE_BUSY') || Date.now() >= deadline) throw error
    }
    await sleep(1 + Math.random() * pause)
  }
}

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : ''
}

/** SQLite gives its WAL and shared-memory files the mode of the main file. */
function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  try {
    // Only a new file is touched: closing a handle to one that is open would drop this process's locks on it.
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 })
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
    if (statSync(path).isDirectory()) throw new Error('it is a folder. Name a file in it.')
  }
}

function readVersion(database: Database, { name, applicationId, migrations }: DatabaseFormat): number {
  const { id, version, tables } = database
    .prepare(
      `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { id: number; version: number; tables: number }
  if (id !== applicationId && (id !== 0 || version !== 0 || tables > 0)) {
    throw new Error(`it is another kind of database, not a Doornote ${name}. Name another file.`)
  }
  if (version > migrations.length) {
    throw new Error(
      `a newer Doornote wrote it, in format ${version}, and this one reads up to format ${migrations.length}. ` +
        'Upgrade Doornote, or name another file.',
    )
  }
  return version
}

function migrate(database: Database, format: DatabaseFormat): void {
  // Read again under the lock, as another process may have got here first.
  for (const step of format.migrations.slice(readVersion(database, format))) database.exec(step)
  database.exec(`PRAGMA application_id = ${format.applicationId}; PRAGMA user_version = ${format.migrations.length}`)
}
