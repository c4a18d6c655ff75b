import { setImmediate as nextTurn } from 'node:timers/promises'
import { messageOf } from '../../core/error.ts'
import { codeOf, type Database, retryWhileLocked, transact, truncateLog } from './open-database.ts'
import { storeUnavailable } from './outage.ts'

export type Connection = ReturnType<typeof createConnection>

/** The open file. Each call waits for a lock if it must, and fails with `store_unavailable`. */
export function createConnection(database: Database) {
  const running = new Set<Promise<unknown>>()
  const writeInGroup = groupCommit(database)
  let closed = false
  let damage: string | undefined

  async function guard<T>(start: () => Promise<T>): Promise<T> {
    if (closed) throw storeUnavailable('SQLite', 'it is closed')
    const result = start()
    running.add(result)
    try {
      return await result
    } catch (error) {
      if (/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error))) damage ??= messageOf(error)
      throw storeUnavailable('SQLite', messageOf(error), error)
    } finally {
      running.delete(result)
    }
  }

  return {
    prepare: (sql: string): ReturnType<Database['prepare']> => database.prepare(sql),
    read: <T>(work: () => T) => guard(() => retryWhileLocked(work)),
    write: <T>(work: () => T) => guard(() => writeInGroup(work)),
    truncateLog: () => guard(() => truncateLog(database)),
    /** Fails once a damaged page has been met, since other pages go on working. `scan` looks for one. */
    async checkIntegrity(scan: boolean): Promise<void> {
      if (scan && !damage) {
        const quickCheck = () => database.prepare('PRAGMA quick_check(1)').raw().get() as [string]
        const [verdict] = await guard(() => retryWhileLocked(quickCheck)).catch((error) => {
          if (!damage) throw error
          return [damage]
        })
        if (verdict !== 'ok') damage ??= verdict.split('\n').at(-1)
      }
      if (damage)
        throw storeUnavailable('SQLite', `its file is damaged, so restore a backup or move it away: ${damage}`)
    },
    async close(): Promise<void> {
      closed = true
      await Promise.allSettled(running)
      try {
        // libsql holds the file until its statements are collected, so closing alone would leave data in the log.
        database.exec('PRAGMA wal_checkpoint(TRUNCATE)')
      } catch {
        // The data is safe in the write-ahead log, which the next process reads.
      }
      database.close()
    },
  }
}

/** The writes of one turn of the event loop share a transaction, whose commit costs more than any of them. */
function groupCommit(database: Database) {
  let group: { tasks: (() => unknown)[]; results: Promise<unknown[]> } | undefined
  async function commit(tasks: (() => unknown)[]) {
    await nextTurn()
    group = undefined
    return transact(database, () => tasks.map((work) => work()))
  }
  return async <T>(work: () => T): Promise<T> => {
    if (!group) {
      const tasks: (() => unknown)[] = []
      group = { tasks, results: commit(tasks) }
    }
    const { tasks, results } = group
    const index = tasks.push(work) - 1
    try {
      return (await results)[index] as T
    } catch (error) {
      if (tasks.length === 1 || codeOf(error).startsWith('SQLITE_BUSY')) throw error
      // One write that is too large, or meets a damaged page, must not fail the others.
      return transact(database, work)
    }
  }
}

export function readerOf<T>(connection: Connection, table: string): (key: string) => T | undefined {
  const select = connection.prepare(`SELECT value FROM ${table} WHERE key = ? AND expires > ?`).raw()
  return (key) => (select.get([key, Date.now()]) as [T] | undefined)?.[0]
}

export const expiryAfter = (ttlSeconds: number) => Date.now() + Math.ceil(ttlSeconds * 1000)
