import type { Database } from '../../../runtime/store/open-database.ts'
import { nearest } from '../roots.ts'
import { rowsOf } from '../schema.ts'

/** One reading of a config. */
export interface ConfigVersion {
  /** Empty for a config that is not a file. */
  file: string
  /** In milliseconds since 1970. */
  loadedAt: number
}

/** What a config says of one collection. */
export interface Listing extends ConfigVersion {
  paths: readonly string[]
  /** Whether this process indexes those paths. */
  isWatched: boolean
}

/** An entry of a config's `paths` that was indexed. Its `root` differs where it reaches a known folder by a link. */
export interface ListedPath extends ConfigVersion {
  path: string
  root: string
}

export function recordListed(db: Database, { path, root, file, loadedAt }: ListedPath): void {
  db.prepare(
    `INSERT INTO listed_paths VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
      SET config = excluded.config, loaded_at = excluded.loaded_at WHERE excluded.loaded_at > loaded_at`,
  ).run(path, root, file, loadedAt)
}

/**
 * Sorts the recorded entries into those that `listing` has taken out, and the rest. Programs with other configs share a
 * data folder, so a config speaks only for what the same file listed, or for a collection that it watches. It never
 * overrules a later reading, which a program that is still running has not seen.
 */
export function compareListed(db: Database, listing: Listing): { removed: ListedPath[]; kept: ListedPath[] } {
  const entries = rowsOf<ListedPath>(db, 'SELECT path, root, config AS file, loaded_at AS loadedAt FROM listed_paths')
  const listed = new Set(listing.paths)
  for (const { path, root } of entries) if (listing.paths.includes(path)) listed.add(root)
  const isRemoved = ({ root, file, loadedAt }: ListedPath) =>
    (listing.isWatched || (file !== '' && file === listing.file)) &&
    // A time in the future means that the clock was set back.
    (loadedAt < listing.loadedAt || loadedAt > Date.now()) &&
    !nearest(root, listed)
  return { removed: entries.filter(isRemoved), kept: entries.filter((entry) => !isRemoved(entry)) }
}
