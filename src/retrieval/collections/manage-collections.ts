import { rmSync } from 'node:fs'
import { resolve } from 'node:path'
import { DoornoteError } from '../../core/error.ts'
import { type Database, retryWhileLocked } from '../../runtime/store/open-database.ts'
import { collectionFile, hasFile, namesOnDisk, noSuchCollection } from './collection-file.ts'
import { indexFailure, isDamage } from './index-failure.ts'
import { indexedFiles, writeIndex } from './index-writer.ts'
import { nearest } from './roots.ts'
import { CLEAR, openIndex, prepareState, rowsOf } from './schema.ts'
import { skippedFiles } from './skipped-files.ts'
import { type WriteOptions, writeTransaction } from './write-transaction.ts'

export interface CollectionSummary {
  name: string
  files: number
  passages: number
  /** When it last changed, in ISO 8601. */
  indexedAt?: string
  paths: string[]
  fault?: string
}

async function withIndex<T>(dataDir: string, name: string, work: (db: Database) => T): Promise<T> {
  const db = await openIndex(dataDir, name)
  return retryWhileLocked(() => work(db)).finally(() => db.close())
}

function summarise(db: Database, name: string): CollectionSummary[] {
  const totals = prepareState(db)()
  if (!totals) return []
  const paths = rowsOf<{ path: string }>(db, 'SELECT path FROM roots ORDER BY path').map(({ path }) => path)
  return [{ name, files: totals.files, passages: totals.passages, indexedAt: totals.indexedAt, paths }]
}

export async function listCollections(dataDir: string): Promise<CollectionSummary[]> {
  const summaries = namesOnDisk(dataDir).map((name) =>
    withIndex(dataDir, name, (db) => summarise(db, name)).catch((error: unknown) => [
      { name, files: 0, passages: 0, paths: [], fault: indexFailure(name, 'read', error).message },
    ]),
  )
  return (await Promise.all(summaries)).flat()
}

function existingName(dataDir: string, given: string): string {
  const name = given.normalize('NFC')
  if (!hasFile(dataDir, name)) throw noSuchCollection(name)
  return name
}

/** A collection's files, each with when it was read and what was left out, and those that could not be read. */
export async function listFiles(dataDir: string, name: string) {
  return withIndex(dataDir, existingName(dataDir, name), (db) => ({
    indexed: indexedFiles(db).map(({ stamp, hash, ...file }) => file),
    skipped: skippedFiles(db),
  }))
}

/** Erases the collection's text. Its emptied file stays, since a running gateway may have it open. */
export async function removeCollection(dataDir: string, given: string, options: WriteOptions = {}): Promise<void> {
  const name = existingName(dataDir, given)
  try {
    await writeTransaction(dataDir, name, options, async (db, onTextDropped) => {
      if (!prepareState(db)()) throw noSuchCollection(name)
      db.exec(CLEAR)
      onTextDropped()
    })
  } catch (error) {
    if (!isDamage(error)) throw indexFailure(name, 'written', error)
    for (const side of ['-wal', '-shm', '']) rmSync(collectionFile(dataDir, name) + side, { force: true })
  }
}

/** Takes the files at or under `paths`, which need not exist any more, out of a collection. Gives their number. */
export async function removePaths(dataDir: string, name: string, paths: readonly string[], options: WriteOptions = {}) {
  const unwanted = new Set(paths.map((path) => resolve(path)))
  return writeIndex(dataDir, existingName(dataDir, name), options, async (writer) => {
    if (!writer.exists) throw noSuchCollection(name)
    const files = [...writer.files().keys()].filter((path) => nearest(path, unwanted))
    const roots = [...writer.roots().keys()].filter((path) => nearest(path, unwanted))
    const skipped = writer.recordSkipped(unwanted, [])
    if (files.length + roots.length + skipped === 0) {
      throw new DoornoteError(
        'not_found',
        `The collection "${name}" holds nothing from there. "doornote index --list" shows its paths.`,
      )
    }
    for (const path of files) writer.dropFile(path)
    for (const path of roots) writer.dropRoot(path)
    await writer.finish()
    return files.length
  })
}
