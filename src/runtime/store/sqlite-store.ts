import { statSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { CACHE_BYTES_IN_STORE, ENTRY_OVERHEAD_BYTES, MEGABYTE, PROBE_BYTES, SWEEP_EVERY_MS } from './limits.ts'
import { openDatabase } from './open-database.ts'
import { failOpen } from './outage.ts'
import { type Connection, createConnection, expiryAfter, readerOf } from './sqlite-connection.ts'
import { STORE_FORMAT } from './sqlite-format.ts'
import { createTurnStore } from './sqlite-turns.ts'
import type { CounterChange, Counters, KeyValueStore, Store } from './store.ts'

/** Characters of cache entries that may wait to be written. Past it, new entries are not cached. */
export const MAX_UNWRITTEN_CHARACTERS = 8 * 1024 * 1024
/** Under load, writes are batched for this long, so that an index page is written once for many entries. */
const CACHE_WRITE_EVERY_MS = 50
const SWEEP_BATCH_SIZE = 100
/** The first check scans a file up to this size for damage. A larger one would stop the event loop for too long. */
const MAX_SCANNED_BYTES = 64 * MEGABYTE

/** A store in one file, which the processes of one machine may share. */
export async function openSqliteStore(path: string, { cacheBytes = CACHE_BYTES_IN_STORE } = {}): Promise<Store> {
  const connection = createConnection(await openDatabase(path, STORE_FORMAT))
  const cache = createCacheStore(connection, cacheBytes)
  const turns = createTurnStore(connection)
  const sweep = createSweep(connection)
  const sweeper = setInterval(sweep, SWEEP_EVERY_MS).unref()
  void sweep()
  let needsScan = statSync(path).size <= MAX_SCANNED_BYTES
  let closing: Promise<void> | undefined

  async function close(): Promise<void> {
    clearInterval(sweeper)
    await cache.flush()
    await connection.close()
  }

  return {
    kind: 'sqlite',
    cache: failOpen(cache),
    turns,
    counters: createCounters(connection),
    async check({ bytes = PROBE_BYTES, thorough = false } = {}) {
      await connection.checkIntegrity(thorough || needsScan)
      needsScan = false
      await turns.probe(bytes)
    },
    close: () => (closing ??= close()),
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
      await connection.truncateLog()
    } catch {
      // The next sweep removes the remaining rows.
    }
  }
}
