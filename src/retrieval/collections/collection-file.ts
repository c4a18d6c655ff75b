import { createHash } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { DoornoteError } from '../../core/error.ts'

export const MAX_NAME_LENGTH = 64

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}\p{M}._-]*$/u
const FILE = /^(.+)-[0-9a-f]{8}\.sqlite$/

const folderOf = (dataDir: string) => join(dataDir, 'collections')

const isCollectionName = (name: string) => name.length <= MAX_NAME_LENGTH && NAME.test(name)

export function checkedName(given: string): string {
  const name = given.normalize('NFC')
  if (isCollectionName(name)) return name
  throw new DoornoteError(
    'invalid_request',
    `A collection's name starts with a letter or digit, and holds at most ${MAX_NAME_LENGTH} letters, digits, "-", "_" and ".".`,
  )
}

/**
 * Each collection has a file of its own, so that none affects another's ranking or waits for another's writer. The hash
 * keeps `HR` and `hr` apart where the file system ignores case.
 */
export function collectionFile(dataDir: string, name: string): string {
  return join(folderOf(dataDir), `${name}-${createHash('sha256').update(name).digest('hex').slice(0, 8)}.sqlite`)
}

/** The names that have a file. A file may be empty: its collection was removed, or its first run did not finish. */
export function namesOnDisk(dataDir: string): string[] {
  if (!existsSync(folderOf(dataDir))) return []
  const names = readdirSync(folderOf(dataDir)).flatMap((file) => FILE.exec(file.normalize('NFC'))?.[1] ?? [])
  return [...new Set(names)].filter((name) => hasFile(dataDir, name)).sort()
}

export const hasFile = (dataDir: string, name: string) =>
  isCollectionName(name) && existsSync(collectionFile(dataDir, name))

export const noSuchCollection = (name: string) =>
  new DoornoteError(
    'not_found',
    `There is no collection ${JSON.stringify(name.slice(0, MAX_NAME_LENGTH))}. "doornote index --list" shows those that are indexed.`,
  )
