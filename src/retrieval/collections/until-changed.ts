import type { Database } from '../../runtime/store/open-database.ts'

/** Prepares a getter that gives the same value of `make` until another connection changes the collection. */
export function untilChanged<T>(db: Database, make: () => T): () => T {
  const changes = db.prepare('SELECT data_version AS version FROM pragma_data_version')
  let kept: { version: number; value: T } | undefined
  return () => {
    const { version } = changes.get() as { version: number }
    if (kept?.version !== version) kept = { version, value: make() }
    return kept.value
  }
}
