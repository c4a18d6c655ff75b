import { ENTRY_OVERHEAD_BYTES } from './limits.ts'
import { type Connection, expiryAfter, readerOf } from './sqlite-connection.ts'
import type { TurnStore, WriteOutcome } from './store.ts'

/**
 * The most of a row that SQLite keeps in a 4 KB B-tree page. Rebalancing can leave a stale copy of that part, which
 * `secure_delete` misses. Behind this much padding a value is wholly in overflow pages, which are always erased.
 */
const PADDING_BYTES = 4061
/** A value this short is an id, and needs no padding. */
const MAX_UNPADDED_LENGTH = 100
const PROBE_KEY = 'probe'

export function createTurnStore(connection: Connection): TurnStore & { probe(bytes: number): Promise<void> } {
  const read = readerOf<string>(connection, 'turns')
  const insert = connection.prepare('INSERT INTO turns VALUES (?, ?, ?, ?, zeroblob(?), ?)')
  const remove = connection.prepare('DELETE FROM turns WHERE key = ?')
  const usedByOthers = connection
    .prepare(
      `SELECT ifnull((SELECT bytes FROM owners WHERE owner = ?1), 0)
            - ifnull((SELECT bytes FROM turns WHERE key = ?2 AND owner = ?1), 0)`,
    )
    .raw()
  const conflicts = (key: string, expected: string | null | undefined) =>
    expected !== undefined && (read(key) ?? null) !== expected

  return {
    get: (key) => connection.read(() => read(key)),
    getMany: (keys) => connection.read(() => keys.map(read)),
    set: (key, value, ttlSeconds, { quota, expected } = {}) =>
      connection.write((): WriteOutcome => {
        if (conflicts(key, expected)) return 'conflict'
        const padding = value.length > MAX_UNPADDED_LENGTH ? PADDING_BYTES : 0
        const bytes = Buffer.byteLength(value) + padding + ENTRY_OVERHEAD_BYTES
        if (quota && (usedByOthers.get([quota.owner, key]) as [number])[0] + bytes > quota.maxBytes) return 'over_quota'
        remove.run([key])
        insert.run([key, expiryAfter(ttlSeconds), quota?.owner ?? '', bytes, padding, value])
        return 'done'
      }),
    async delete(key, { expected } = {}) {
      const removed = await connection.write(() => (conflicts(key, expected) ? undefined : remove.run([key]).changes))
      // The log still holds the value. If it cannot be emptied now, the next sweep does it.
      if (removed) await connection.truncateLog().catch(() => {})
      return removed === undefined ? 'conflict' : 'done'
    },
    probe: (bytes) =>
      connection.write(() => {
        insert.run([PROBE_KEY, 0, '', 0, bytes, ''])
        remove.run([PROBE_KEY])
      }),
  }
}
