import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { termsOf } from '../../evidence/terms.ts'
import type { Database } from '../../runtime/store/open-database.ts'
import type { FileSection } from '../readers/file-reader.ts'
import { cutPassages } from './cut-passages.ts'
import { locationTermsOf, termsFingerprint } from './index-terms.ts'
import { type Root, readRoots } from './roots.ts'
import { preparePassages, prepareState, rowsOf } from './schema.ts'
import { recordSkipped, type Skipped } from './skipped-files.ts'
import { compareListed, type ListedPath, type Listing, recordListed } from './watch/listed-paths.ts'
import { type WriteOptions, writeTransaction } from './write-transaction.ts'

export interface IndexedFile {
  path: string
  /** What citations call it. */
  name: string
  /** Its size and times: while they stay the same, it is not opened. */
  stamp: string
  hash: string
  /** When its text was read, in ISO 8601, and how long that took. Null for a file that format 1 stored. */
  readAt: string | null
  readMs: number | null
  /** The parts that the reader left out. */
  unread: string[]
}

const PASSAGES_OF_PATH = 'SELECT p.id FROM passages p JOIN files f ON f.id = p.file WHERE f.path = ?'
const COMMON_TERM_PASSAGES = 200
/** Yields to the event loop after this many passages, for signals, searches and the driver's finalizers. */
const PASSAGES_PER_YIELD = 200

type OnProgress = (done: number, total: number) => void
type Totals = { files: number; passages: number }

export type IndexWriter = ReturnType<typeof createIndexWriter>

export const indexedFiles = (db: Database): IndexedFile[] =>
  rowsOf<IndexedFile & { unread: string }>(
    db,
    'SELECT path, name, stamp, hash, read_at AS readAt, read_ms AS readMs, unread FROM files ORDER BY path',
  ).map((file) => ({ ...(file as IndexedFile), unread: JSON.parse(file.unread) }))

function createIndexWriter(db: Database, signal: AbortSignal | undefined, onTextDropped: () => void) {
  const insertFile = db.prepare(`INSERT INTO files (path, name, stamp, hash, read_at, read_ms, unread)
    VALUES (:path, :name, :stamp, :hash, :readAt, :readMs, :unread)`)
  const setStamp = db.prepare('UPDATE files SET stamp = ? WHERE path = ?')
  const insertPassage = db.prepare(
    'INSERT INTO passages (file, headings, page, place, text, context, gap) VALUES (?, ?, ?, ?, ?, ?, ?)',
  )
  const insertRoot =
    db.prepare(`INSERT INTO roots VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET label = excluded.label,
    device = excluded.device, is_file = excluded.is_file, is_manual = max(is_manual, excluded.is_manual)`)
  const insertTerms = db.prepare('INSERT INTO terms (rowid, place, body) VALUES (?, ?, ?)')
  const deletions = [
    `DELETE FROM terms WHERE rowid IN (${PASSAGES_OF_PATH})`,
    `DELETE FROM vectors WHERE passage IN (${PASSAGES_OF_PATH})`,
    'DELETE FROM passages WHERE file = (SELECT id FROM files WHERE path = ?)',
    'DELETE FROM files WHERE path = ?',
  ].map((sql) => db.prepare(sql))
  const deleteRoot = db.prepare('DELETE FROM roots WHERE path = ?')
  const built = prepareState(db)()
  const stale = built?.fingerprint !== termsFingerprint()
  let changed = stale
  let dropped = false
  // Terms are written last and in one pass: between other writes, FTS5 would flush a small segment for every file.
  let firstNewPassage = stale ? 0 : Number.MAX_SAFE_INTEGER
  let sinceYield = 0

  async function pause() {
    sinceYield = 0
    await yieldToEventLoop()
    signal?.throwIfAborted()
  }

  async function writeTerms(onProgress?: OnProgress) {
    const count = db.prepare('SELECT count(*) AS total FROM passages WHERE id >= ?')
    const { total } = count.get(firstNewPassage) as { total: number }
    const batch = preparePassages(db, `SELECT id FROM passages WHERE id >= ? ORDER BY id LIMIT ${PASSAGES_PER_YIELD}`)
    let from = firstNewPassage
    for (let done = 0; done < total; done += PASSAGES_PER_YIELD) {
      onProgress?.(done, total)
      await pause()
      for (const passage of batch(from)) {
        insertTerms.run(passage.id, locationTermsOf(passage).join(' '), termsOf(passage.text).join(' '))
        from = Math.max(from, passage.id + 1)
      }
    }
  }

  if (stale) db.exec("INSERT INTO terms (terms) VALUES ('delete-all')")

  return {
    exists: built !== undefined,
    files: () => new Map(indexedFiles(db).map((file) => [file.path, file])),
    recordSkipped: (
      scanned: ReadonlySet<string>,
      skipped: readonly Skipped[],
      kept?: Pick<ReadonlySet<string>, 'has'>,
    ) => recordSkipped(db, scanned, skipped, kept),
    roots: () => readRoots(db),
    putRoot: ({ path, label, device, isFile }: Root, isManual = false) =>
      void insertRoot.run(path, label, device, Number(isFile), Number(isManual)),
    manualRoots: () => new Set(rowsOf<Root>(db, 'SELECT path FROM roots WHERE is_manual').map(({ path }) => path)),
    recordListed: (entry: ListedPath) => recordListed(db, entry),
    compareListed: (listing: Listing) => compareListed(db, listing),
    dropListed: ({ path, root }: ListedPath) =>
      void db.prepare('DELETE FROM listed_paths WHERE path = ? AND root = ?').run(path, root),
    dropRoot: (path: string) => void deleteRoot.run(path),
    updateStamp: (path: string, stamp: string) => void setStamp.run(stamp, path),

    dropFile(path: string) {
      for (const deletion of deletions) deletion.run(path)
      dropped = true
      changed = true
    },

    async addFile(file: IndexedFile, sections: readonly FileSection[]) {
      const id = insertFile.run({ ...file, unread: JSON.stringify(file.unread) }).lastInsertRowid
      changed = true
      for (const { headings = [], page, place, context, text } of sections) {
        let end = 0
        for (const passage of cutPassages(text)) {
          const start = text.indexOf(passage.text, end)
          const { lastInsertRowid } = insertPassage.run(
            id,
            JSON.stringify(headings),
            page ?? null,
            place ? JSON.stringify(place) : null,
            passage.text,
            passage.context ?? context ?? null,
            end > 0 ? text.slice(end, start) : null,
          )
          end = start + passage.text.length
          firstNewPassage = Math.min(firstNewPassage, Number(lastInsertRowid))
          if (++sinceYield >= PASSAGES_PER_YIELD) await pause()
        }
      }
    },

    /** Brings the terms and totals up to date. If the fingerprint has changed, all terms are rebuilt from the stored text. */
    async finish(onProgress?: OnProgress): Promise<Totals> {
      if (built && !changed) return { files: built.files, passages: built.passages }
      await writeTerms(onProgress)
      // FTS5 only marks a passage as deleted, and its words stay in the index until the segments are merged. A search
      // also looks each term up in every segment.
      db.exec("INSERT INTO terms (terms) VALUES ('optimize')")
      if (dropped) onTextDropped()
      db.exec(`
        DELETE FROM common_terms;
        INSERT INTO common_terms SELECT term, doc FROM vocabulary WHERE doc >= ${COMMON_TERM_PASSAGES};
        DELETE FROM collection`)
      const { files, passages } = db
        .prepare('SELECT (SELECT count(*) FROM files) AS files, (SELECT count(*) FROM passages) AS passages')
        .get() as Totals
      const record = db.prepare('INSERT INTO collection VALUES (?, ?, ?, ?)')
      record.run(termsFingerprint(), files, passages, new Date().toISOString())
      return { files, passages }
    },
  }
}

/** Changes a collection's files in one transaction. `change` must end with the writer's `finish`. */
export function writeIndex<T>(
  dataDir: string,
  name: string,
  options: WriteOptions,
  change: (writer: IndexWriter) => Promise<T>,
) {
  return writeTransaction(dataDir, name, options, (db, onTextDropped) =>
    change(createIndexWriter(db, options.signal, onTextDropped)),
  )
}
