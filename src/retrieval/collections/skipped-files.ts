import type { Database } from '../../runtime/store/open-database.ts'
import { nearest } from './roots.ts'
import { rowsOf } from './schema.ts'

export interface Skipped {
  path: string
  reason: string
  /** Its text from an earlier run is still in the index. */
  kept: boolean
}

/** The files that the last run over their folder could not read. `triedAt` is in ISO 8601. */
export const skippedFiles = (db: Database) =>
  rowsOf<{ path: string; reason: string; triedAt: string }>(
    db,
    'SELECT path, reason, tried_at AS triedAt FROM skipped_files ORDER BY path',
  )

/** Replaces what is recorded for the files at or under `scanned`, except those in `kept`. Gives the number of records that it dropped. */
export function recordSkipped(
  db: Database,
  scanned: ReadonlySet<string>,
  skipped: readonly Skipped[],
  kept?: Pick<ReadonlySet<string>, 'has'>,
): number {
  const remove = db.prepare('DELETE FROM skipped_files WHERE path = ?')
  const insert = db.prepare('REPLACE INTO skipped_files VALUES (?, ?, ?)')
  const earlier = skippedFiles(db).filter(({ path }) => nearest(path, scanned) && !kept?.has(path))
  for (const { path } of earlier) remove.run(path)
  const now = new Date().toISOString()
  for (const { path, reason } of skipped) insert.run(path, reason, now)
  return earlier.length
}
