import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { DoornoteError } from '../conversation/error.ts'
import { checkedName, collectionFile, namesOnDisk, noSuchCollection } from './collection-file.ts'
import { transact, type WriteOptions, writeIndex } from './index-writer.ts'
import { nearest } from './roots.ts'
import { CLEAR, openIndex, rowOf, rowsOf } from './schema.ts'

export interface CollectionSummary {
  name: string
  files: number
  passages: number
  /** When it last changed, in ISO 8601. */
  indexedAt: string
  /** The folders and files that it was indexed from. */
  paths: string[]
}

export function listCollections(dataDir: string): CollectionSummary[] {
  return namesOnDisk(dataDir).flatMap((name) => {
    const db = openIndex(collectionFile(dataDir, name))
    try {
      const totals = rowOf<Omit<CollectionSummary, 'name' | 'paths'>>(
        db,
        'SELECT files, passages, indexed_at AS indexedAt FROM collection',
      )
      const paths = rowsOf<{ path: string }>(db, 'SELECT path FROM roots ORDER BY path').map(({ path }) => path)
      return totals ? [{ name, ...totals, paths }] : []
    } finally {
      db.close()
    }
  })
}

function existingFile(dataDir: string, name: string): string {
  const file = collectionFile(dataDir, checkedName(name))
  if (!existsSync(file)) throw noSuchCollection(name)
  return file
}

/** Empties the collection's file and erases its text. The file stays, since a running gateway may have it open. */
export async function removeCollection(dataDir: string, name: string, options: WriteOptions = {}): Promise<void> {
  const file = existingFile(dataDir, name)
  await transact(file, options, async (db) => {
    if (!rowOf(db, 'SELECT 1 FROM collection')) throw noSuchCollection(name)
    db.exec(CLEAR)
  })
  const db = openIndex(file)
  try {
    db.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)')
  } finally {
    db.close()
  }
}

/** Takes the files at or under `paths`, which need not exist any more, out of a collection. Gives their number. */
export async function removePaths(dataDir: string, name: string, paths: readonly string[], options: WriteOptions = {}) {
  const unwanted = new Set(paths.map((path) => resolve(path)))
  return writeIndex(existingFile(dataDir, name), options, async (writer) => {
    if (!writer.exists) throw noSuchCollection(name)
    const files = [...writer.files().keys()].filter((path) => nearest(path, unwanted))
    const roots = [...writer.roots().keys()].filter((path) => nearest(path, unwanted))
    if (files.length + roots.length === 0) {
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
