import { basename } from 'node:path'
import type { Database } from '../../runtime/store/open-database.ts'
import { nameUnder, nearest, readRoots } from './roots.ts'
import { prepareState } from './schema.ts'

export const FILE_STATES = ['read', 'partly_read', 'unread'] as const

export interface FileQuery {
  state?: (typeof FILE_STATES)[number] | undefined
  offset: number
  limit: number
}

export interface ListedFile {
  /** What citations call it. */
  name: string
  path: string
  state: (typeof FILE_STATES)[number]
  /** Whether the index has text of it. A file that cannot be opened keeps its earlier text. */
  searchable: boolean
  readAt: string | null
  readMs: number | null
  unread: string[]
  /** Why it could not be read, and when that was tried. */
  reason: string | null
  triedAt: string | null
}

const LISTED = `(
  SELECT f.name, f.path, read_at AS readAt, read_ms AS readMs, unread, reason, tried_at AS triedAt,
    CASE WHEN reason IS NOT NULL THEN 'unread' WHEN unread = '[]' THEN 'read' ELSE 'partly_read' END AS state
  FROM files f LEFT JOIN skipped_files USING (path)
  UNION ALL
  SELECT NULL, path, NULL, NULL, '[]', reason, tried_at, 'unread'
  FROM skipped_files WHERE path NOT IN (SELECT path FROM files)
) WHERE :state IN ('', state)`

type Row = Omit<ListedFile, 'name' | 'unread' | 'searchable'> & { name: string | null; unread: string }

/** One page of a collection's files, read or not, in the order of their paths. */
export function pageOfFiles(db: Database, { state, offset, limit }: FileQuery) {
  const filter = { state: state ?? '' }
  const { total } = db.prepare(`SELECT count(*) AS total FROM ${LISTED}`).get(filter) as { total: number }
  const page = db.prepare(`SELECT * FROM ${LISTED} ORDER BY path LIMIT :limit OFFSET :offset`)
  const roots = readRoots(db)
  const files = (page.all({ ...filter, limit, offset }) as Row[]).map((row): ListedFile => {
    const root = roots.get(nearest(row.path, roots) ?? '')
    const name = row.name ?? (root ? nameUnder(root, row.path) : basename(row.path))
    return { ...row, name, searchable: row.name !== null, unread: JSON.parse(row.unread) }
  })
  return { total, files }
}

/** Undefined before the first index run, and after a removal. */
export function totalsOf(db: Database) {
  const state = prepareState(db)()
  if (!state) return undefined
  const { unreadFiles, partlyReadFiles, vectors } = db
    .prepare(`SELECT (SELECT count(*) FROM skipped_files) AS unreadFiles, (SELECT count(*) FROM vectors) AS vectors,
      (SELECT count(*) FROM files WHERE unread <> '[]') AS partlyReadFiles`)
    .get() as { unreadFiles: number; partlyReadFiles: number; vectors: number }
  const { files, passages, indexedAt } = state
  return { files, passages, indexedAt, unreadFiles, partlyReadFiles, vectors, paths: [...readRoots(db).keys()] }
}
