import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../core/error.ts'
import { CACHE_BYTES_IN_STORE, ENTRY_OVERHEAD_BYTES, SWEEP_EVERY_MS } from './limits.ts'
import { type Database, openDatabase, retryWhileLocked, transact } from './open-database.ts'
import { failOpen, storeUnavailable } from './outage.ts'
import { STORE_FORMAT } from './sqlite-format.ts'
import type { CounterChange, Counters, KeyValueStore, Store } from './store.ts'

/** Characters of cache entries that may wait to be written. Past it, new entries are not cached. */
export const MAX_UNWRITTEN_CHARACTERS = 8 * 1024 * 1024
/** Under load, writes are batched for this long, so that an index page is written once for many entries. */
const CACHE_WRITE_EVERY_MS = 50
const SWEEP_BATCH_SIZE = 100

/** The open file. Each call waits for a lock if it must, and fails with `store_unavailable`. */
interface Connection {
  prepare: Database['prepare']
  read<T>(work: () => T): Promise<T>
  write<T>(work: () => T): Promise<T>
}

/** A store in one file, which the processes of one machine may share. */
export async function openSqliteStore(path: string, { cacheBytes = CACHE_BYTES_IN_STORE } = {}): Promise<Store> {
  const database = await openDatabase(path, STORE_FORMAT)
  const running = new Set<Promise<unknown>>()
  let closing: Promise<void> | undefined
  let closed = false

  async function guard<T>(start: () => Promise<T>): Promise<T> {
    if (closed) throw storeUnavailable('SQLite', 'it is closed')
    const result = start()
    running.add(result)
    try {
      return await result
    } catch (error) {
      throw storeUnavailable('SQLite', messageOf(error), error)
    } finally {
      running.delete(result)
    }
  }

  const writeInGroup = groupCommit(database)
  const connection: Connection = {
    prepare: (sql) => database.prepare(sql),
    read: (work) => guard(() => retryWhileLocked(work)),
    write: (work) => guard(() => writeInGroup(work)),
  }
  const cache = createCacheStore(connection, cacheBytes)
  const sweep = createSweep(connection)
  const sweeper = setInterval(sweep, SWEEP_EVERY_MS).unref()
  void sweep()

  async function close(): Promise<void> {
    clearInterval(sweeper)
    await cache.flush()
    closed = true
    await Promise.allSettled(running)
    try {
      // libsql holds the file until its statements are collected, so closing alone would leave data in the log.
      database.exec('PRAGMA wal_checkpoint(TRUNCATE)')
    } catch {
      // The data is safe in the write-ahead log, which the next process reads.
    }
    database.close()
  }

  return {
    kind: 'sqlite',
    cache: failOpen(cache),
    turns: createTurnStore(connection),
    counters: createCounters(connection),
    check: () => connection.read(() => void database.exec('SELECT bytes FROM cache_size')),
    close: () => (closing ??= close()),
  }
}

/** The writes of one turn of the event loop share a transaction, whose commit costs more than any of them. */
function groupCommit(database: Database): Connection['write'] {
  let group: { tasks: (() => unknown)[]; results: Promise<unknown[]> } | undefined
  async function commit(tasks: (() => unknown)[]) {
    await nextTurn()
    group = undefined
    return transact(database, () => tasks.map((work) => work()))
  }
  return async <T>(work: () => T) => {
    if (!group) {
      const tasks: (() => unknown)[] = []
      group = { tasks, results: commit(tasks) }
    }
    const index = group.tasks.push(work) - 1
    return (await group.results)[index] as T
  }
}

function readerOf<T>(connection: Connection, table: string): (key: string) => T | undefined {
  const select = connection.prepare(`SELECT value FROM ${table} WHERE key = ? AND expires > ?`).raw()
  return (key) => (select.get([key, Date.now()]) as [T] | undefined)?.[0]
}

const expiryAfter = (ttlSeconds: number) => Date.now() + Math.ceil(ttlSeconds * 1000)

function createTurnStore(connection: Connection): KeyValueStore {
  const read = readerOf<string>(connection, 'turns')
  const insert = connection.prepare('INSERT OR REPLACE INTO turns VALUES (?, ?, ?)')
  const remove = connection.prepare('DELETE FROM turns WHERE key = ?')
  return {
    get: (key) => connection.read(() => read(key)),
    getMany: (keys) => connection.read(() => keys.map(read)),
    set: (key, value, ttlSeconds) => connection.write(() => void insert.run([key, expiryAfter(ttlSeconds), value])),
    delete: (key) => connection.write(() => void remove.run([key])),
  }
}

/** Entries are written after the replies that made them have gone out, and are read from memory until then. */
function createCacheStore(connection: Connection, maxBytes: number): KeyValueStore & { flush(): Promise<void> } {
  const readRow = readerOf<string>(connection, 'cache')
  const insert = connection.prepare('INSERT INTO cache VALUES (?, ?, ?, ?)')
  const remove = connection.prepare('DELETE FROM cache WHERE key = ?')
  const evict = connection.prepare(
    'DELETE FROM cache WHERE rowid = (SELECT rowid FROM cache ORDER BY expires LIMIT 1) AND (SELECT bytes FROM cache_size) > ?',
  )
  const unwritten = new Map<string, { value: string; expires: number }>()
  let characters = 0
  let writing: Promise<void> | undefined
  let writtenAt = Number.NEGATIVE_INFINITY

  function read(key: string): string | undefined {
    const entry = unwritten.get(key)
    if (!entry) return readRow(key)
    return entry.expires > Date.now() ? entry.value : undefined
  }

  function reset(): void {
    unwritten.clear()
    characters = 0
    writing = undefined
    writtenAt = performance.now()
  }

  function writeAll(): void {
    for (const [key, { value, expires }] of unwritten) {
      remove.run([key])
      const bytes = Buffer.byteLength(value) + ENTRY_OVERHEAD_BYTES
      if (bytes <= maxBytes) insert.run([key, expires, bytes, value])
    }
    while (evict.run([maxBytes]).changes > 0);
    reset()
  }

  return {
    get: (key) => connection.read(() => read(key)),
    getMany: (keys) => connection.read(() => keys.map(read)),
    async set(key, value, ttlSeconds) {
      if (characters + value.length > MAX_UNWRITTEN_CHARACTERS) return
      characters += value.length
      unwritten.set(key, { value, expires: expiryAfter(ttlSeconds) })
      writing ??= sleep(Math.max(0, writtenAt + CACHE_WRITE_EVERY_MS - performance.now()))
        .then(() => connection.write(writeAll))
        .catch(reset)
    },
    delete(key) {
      unwritten.delete(key)
      return connection.write(() => void remove.run([key]))
    },
    flush: async () => writing,
  }
}

function createCounters(connection: Connection): Counters {
  const read = readerOf<number>(connection, 'counters')
  const add = connection.prepare(
    `INSERT INTO counters VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
     SET value = iif(expires > ?4, value + ?3, ?3), expires = iif(expires > ?4, expires, ?2)`,
  )
  // No text sorts after the byte 0xff, which UTF-8 never uses.
  const range = connection
    .prepare("SELECT key, value FROM counters WHERE key >= ?1 AND key < ?1 || x'ff' AND expires > ?2")
    .raw()

  function firstOverCap(changes: readonly CounterChange[]): CounterChange | undefined {
    const added = new Map<string, number>()
    return changes.find(({ key, amount, cap }) => {
      const sum = (added.get(key) ?? 0) + amount
      added.set(key, sum)
      return cap !== undefined && (read(key) ?? 0) + sum > cap
    })
  }

  return {
    add: (changes) =>
      connection.write(() => {
        const refused = firstOverCap(changes)
        if (refused) return refused
        for (const { key, amount, ttlSeconds } of changes) add.run([key, expiryAfter(ttlSeconds), amount, Date.now()])
        return undefined
      }),
    list: (prefix) => connection.read(() => new Map(range.all([prefix, Date.now()]) as [string, number][])),
  }
}

/** Removes expired rows a few at a time, so that neither the event loop nor the lock is held for long. */
function createSweep(connection: Connection): () => Promise<void> {
  const steps = ['cache', 'turns', 'counters'].map((table) =>
    connection.prepare(
      `DELETE FROM ${table} WHERE key IN (SELECT key FROM ${table} WHERE expires <= ? LIMIT ${SWEEP_BATCH_SIZE})`,
    ),
  )
  return async () => {
    try {
      for (const step of steps) {
        while ((await connection.write(() => step.run([Date.now()]).changes)) === SWEEP_BATCH_SIZE);
      }
    } catch {
      // The next sweep removes the remaining rows.
    }
  }
}
