import { existsSync } from 'node:fs'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { DoornoteError } from '../../core/error.ts'
import { checkedName } from './collection-file.ts'
import { createDocumentReader, type DocumentReader } from './document-reader.ts'
import { causeOf } from './file-failure.ts'
import { findFiles } from './find-files.ts'
import { indexFile } from './index-file.ts'
import { type IndexWriter, writeIndex } from './index-writer.ts'
import { printable } from './printable.ts'
import { extensionOf, isDocument } from './read-document.ts'
import { checkPath, nameUnder, nearest, type Root, rootsFor, wasDeleted } from './roots.ts'
import type { WriteOptions } from './write-transaction.ts'

export type Progress =
  | { step: 'waiting' }
  | { step: 'reading'; done: number; total: number; file: string }
  | { step: 'writing'; done: number; total: number }

export interface IndexOptions extends Pick<WriteOptions, 'signal' | 'waitMs'> {
  dataDir: string
  collection: string
  onProgress?: ((progress: Progress) => void) | undefined
}

export interface Skipped {
  path: string
  reason: string
  /** What an earlier run read from it can still be found. */
  kept: boolean
}

export interface IndexReport {
  collection: string
  added: number
  updated: number
  unchanged: number
  removed: number
  skipped: Skipped[]
  /** How many files of each extension that is not read the folders hold. */
  otherKinds: Record<string, number>
  /** Paths of earlier runs that are out of reach now. Their files are kept. */
  missing: string[]
  /** In the whole collection. */
  files: number
  passages: number
}

type Tally = Omit<IndexReport, 'collection' | 'files' | 'passages'>

const FILES_A_TURN = 50
const OUTWARD_LINK = 'It is a link that leads out of the folder. Give it as a path of its own to index it.'

/** The roots that this run reads, and the paths beneath which a file that it does not find has been deleted. */
function planRoots(writer: IndexWriter, paths: readonly string[], tally: Tally) {
  const known = writer.roots()
  const roots = rootsFor(paths, known)
  const swept = new Set(roots.keys())
  for (const root of known.values()) {
    const inside = nearest(root.path, roots) !== undefined
    if (existsSync(root.path)) {
      if (inside && !roots.has(root.path)) roots.set(root.path, root)
    } else if (inside || (root.isFile && wasDeleted(root))) {
      // `index docs/*.md` names only the files that are left, so one that was deleted must be noticed here.
      swept.add(root.path)
      writer.dropRoot(root.path)
    } else tally.missing.push(root.path)
  }
  for (const root of roots.values()) writer.putRoot(root)
  return { roots, swept }
}

function findDocuments(roots: ReadonlyMap<string, Root>, tally: Tally) {
  const documents = new Map<string, string>()
  const closed = new Map<string, Skipped>()
  for (const root of roots.values()) {
    const found = findFiles(root.path, roots)
    for (const path of found.files.sort()) {
      const kind = extensionOf(path) || 'no extension'
      if (isDocument(path) || path === root.path) documents.set(path, nameUnder(root, path))
      else tally.otherKinds[kind] = (tally.otherKinds[kind] ?? 0) + 1
    }
    for (const { path, error } of found.closed) closed.set(path, { path, reason: causeOf(error), kept: false })
    for (const path of found.outward) tally.skipped.push({ path, reason: OUTWARD_LINK, kept: false })
  }
  tally.skipped = [...tally.skipped, ...closed.values()]
  return { documents, closed }
}

async function update(writer: IndexWriter, reader: DocumentReader, paths: readonly string[], options: IndexOptions) {
  const { signal, onProgress } = options
  const tally: Tally = { added: 0, updated: 0, unchanged: 0, removed: 0, skipped: [], otherKinds: {}, missing: [] }
  const { roots, swept } = planRoots(writer, paths, tally)
  const { documents, closed } = findDocuments(roots, tally)
  const indexed = writer.files()

  for (const path of indexed.keys()) {
    if (documents.has(path) || !nearest(path, swept)) continue
    const obstacle = closed.get(nearest(path, closed) ?? '')
    if (obstacle) obstacle.kept = true
    else {
      writer.dropFile(path)
      tally.removed++
    }
  }

  let done = 0
  for (const [path, name] of documents) {
    onProgress?.({ step: 'reading', done, total: documents.size, file: name })
    if (done++ % FILES_A_TURN === 0) await nextTurn()
    signal?.throwIfAborted()
    const outcome = await indexFile({ writer, reader, signal }, { path, name }, indexed.get(path))
    if (typeof outcome === 'string') tally[outcome]++
    else tally.skipped.push({ path, ...outcome })
  }
  return tally
}

function nothingToIndex({ skipped, otherKinds }: Tally): DoornoteError {
  const others = Object.keys(otherKinds).join(', ')
  const lines = [
    `Found no Markdown, text, HTML, PDF or DOCX file that could be read${others && ` (other kinds: ${others})`}.`,
    ...skipped.map(({ path, reason }) => printable(`${path}: ${reason}`)),
  ]
  return new DoornoteError('invalid_request', lines.join('\n'))
}

/**
 * Makes the collection agree with the files at or under `paths`, and leaves its other files alone. It takes effect
 * whole or not at all.
 */
export async function indexPaths(paths: readonly string[], options: IndexOptions): Promise<IndexReport> {
  const { dataDir, onProgress, signal, waitMs } = options
  const collection = checkedName(options.collection)
  for (const path of paths) checkPath(path)
  const onWait = () => onProgress?.({ step: 'waiting' })
  return writeIndex(dataDir, collection, { signal, waitMs, onWait }, async (writer) => {
    const reader = createDocumentReader(signal)
    const tally = await update(writer, reader, paths, options).finally(reader.close)
    if (!writer.exists && tally.added === 0) throw nothingToIndex(tally)
    const totals = await writer.finish((done, total) => onProgress?.({ step: 'writing', done, total }))
    return { collection, ...tally, ...totals }
  })
}
