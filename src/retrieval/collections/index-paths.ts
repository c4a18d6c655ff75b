import { existsSync } from 'node:fs'
import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { DoornoteError } from '../../core/error.ts'
import { extensionOf, READABLE_KINDS } from '../readers/file-types.ts'
import type { OcrProgress } from '../readers/ocr/ocr-options.ts'
import { createReaderPool, type ReaderPool } from '../readers/reader-pool.ts'
import { checkedName } from './collection-file.ts'
import { fileErrorMessage } from './file-failure.ts'
import { findFiles } from './find-files.ts'
import { type FileOutcome, INDEX_READER_LIMITS, indexFile } from './index-file.ts'
import { type IndexWriter, writeIndex } from './index-writer.ts'
import { printable } from './printable.ts'
import { checkPath, nameUnder, nearest, type Root, rootsFor, wasDeleted } from './roots.ts'
import type { Skipped } from './skipped-files.ts'
import type { ConfigVersion } from './watch/listed-paths.ts'
import type { WriteOptions } from './write-transaction.ts'

export type Progress =
  | { step: 'waiting' }
  | { step: 'reading'; done: number; total: number; file: string }
  | { step: 'ocr'; done: number; total: number; file: string }
  | { step: 'writing'; done: number; total: number }
  | { step: 'embedding'; done: number; total: number }

export interface IndexOptions extends Pick<WriteOptions, 'signal' | 'waitMs'> {
  dataDir: string
  collection: string
  ocr?: boolean | undefined
  onProgress?: ((progress: Progress) => void) | undefined
  /** Set where the paths are a config's `paths`. Their files then stay only as long as it lists them. */
  listedBy?: ConfigVersion | undefined
  /** Set for a watcher's run, which makes the collection even if it finds no file. */
  watch?: {
    /** Whether to leave a file as the index has it, be it there or deleted. */
    defers(path: string): boolean
    /** Hears of each file that will stay unreadable until it changes. */
    onRefused(path: string): void
  }
}

export interface IndexReport {
  collection: string
  added: number
  updated: number
  unchanged: number
  removed: number
  skipped: Skipped[]
  /** Indexed files of which a part was left out, unchanged ones too. */
  partlyRead: { path: string; unread: string[] }[]
  /** Of the skipped files that are of a kind that is not read, the number with each extension. */
  otherKinds: Record<string, number>
  /** Paths of earlier runs that cannot be reached now. Their files are kept. */
  missing: string[]
  /** In the whole collection. */
  files: number
  passages: number
}

type IndexChanges = Omit<IndexReport, 'collection' | 'files' | 'passages'>

const FILES_PER_YIELD = 50
const EXTERNAL_LINK = 'It is a link that leads out of the folder. Give it as a path of its own to index it.'

/** The roots that this run reads, and the paths that it scans: an indexed file that is missing there was deleted. */
function planRoots(writer: IndexWriter, paths: readonly string[], { listedBy }: IndexOptions, changes: IndexChanges) {
  const known = writer.roots()
  const roots = new Map<string, Root>()
  for (const [path, root] of rootsFor(paths, known)) {
    roots.set(root.path, root)
    writer.putRoot(root, !listedBy)
    if (listedBy) writer.recordListed({ ...listedBy, path, root: root.path })
  }
  const scanned = new Set(roots.keys())
  for (const root of known.values()) {
    const inside = nearest(root.path, roots) !== undefined
    if (existsSync(root.path)) {
      if (inside && !roots.has(root.path)) roots.set(root.path, root)
    } else if (inside || (root.isFile && wasDeleted(root))) {
      // `index docs/*.md` names only the files that are left, so one that was deleted must be noticed here.
      scanned.add(root.path)
      writer.dropRoot(root.path)
    } else changes.missing.push(root.path)
  }
  return { roots, scanned }
}

function findDocuments(roots: ReadonlyMap<string, Root>, changes: IndexChanges) {
  const documents = new Map<string, string>()
  const unreadable = new Map<string, Skipped>()
  for (const root of roots.values()) {
    const listing = findFiles(root.path, roots)
    for (const path of listing.files.sort()) documents.set(path, nameUnder(root, path))
    for (const { path, error } of listing.unreadable)
      unreadable.set(path, { path, reason: fileErrorMessage(error), kept: false })
    for (const path of listing.externalLinks) changes.skipped.push({ path, reason: EXTERNAL_LINK, kept: false })
  }
  changes.skipped = [...changes.skipped, ...unreadable.values()]
  return { documents, unreadable }
}

async function update(writer: IndexWriter, readers: ReaderPool, paths: readonly string[], options: IndexOptions) {
  const { signal, onProgress, ocr, watch } = options
  const changes: IndexChanges = {
    added: 0,
    updated: 0,
    unchanged: 0,
    removed: 0,
    skipped: [],
    partlyRead: [],
    otherKinds: {},
    missing: [],
  }
  const { roots, scanned } = planRoots(writer, paths, options, changes)
  const { documents, unreadable } = findDocuments(roots, changes)
  const indexed = writer.files()

  for (const path of indexed.keys()) {
    if (documents.has(path) || !nearest(path, scanned) || watch?.defers(path)) continue
    const unreadableParent = unreadable.get(nearest(path, unreadable) ?? '')
    if (unreadableParent) unreadableParent.kept = true
    else {
      writer.dropFile(path)
      changes.removed++
    }
  }

  const deferred = new Set<string>()
  let done = 0
  for (const [path, name] of documents) {
    onProgress?.({ step: 'reading', done, total: documents.size, file: name })
    if (done++ % FILES_PER_YIELD === 0) await yieldToEventLoop()
    signal?.throwIfAborted()
    const onOcr = (pages: OcrProgress) => onProgress?.({ step: 'ocr', ...pages, file: name })
    const context = { writer, readers, signal, ocr, onOcr, defers: watch?.defers }
    const outcome = await indexFile(context, { path, name }, indexed.get(path))
    if (outcome === 'deferred') {
      deferred.add(path)
      continue
    }
    if ('isRefused' in outcome && outcome.isRefused) watch?.onRefused(path)
    count(outcome, path, changes)
  }
  writer.recordSkipped(scanned, changes.skipped, deferred)
  return changes
}

function count(outcome: FileOutcome, path: string, changes: IndexChanges): void {
  if ('change' in outcome) {
    changes[outcome.change]++
    if (outcome.unread.length > 0) changes.partlyRead.push({ path, unread: outcome.unread })
    return
  }
  const { isOtherKind, isRefused, ...cause } = outcome
  changes.skipped.push({ path, ...cause })
  const extension = extensionOf(path) || 'no extension'
  if (isOtherKind) changes.otherKinds[extension] = (changes.otherKinds[extension] ?? 0) + 1
}

function nothingToIndex({ skipped }: IndexChanges): DoornoteError {
  const lines = [
    `Found no file that could be read. The kinds that are read: ${READABLE_KINDS}.`,
    ...skipped.map(({ path, reason }) => printable(`${path}: ${reason}`)),
  ]
  return new DoornoteError('invalid_request', lines.join('\n'))
}

/**
 * Syncs the collection with the files at or under `paths`, and leaves its other files alone. It is
 * atomic.
 */
export async function indexPaths(paths: readonly string[], options: IndexOptions): Promise<IndexReport> {
  const { dataDir, onProgress, signal, waitMs } = options
  const collection = checkedName(options.collection)
  for (const path of paths) checkPath(path)
  const onWait = () => onProgress?.({ step: 'waiting' })
  return writeIndex(dataDir, collection, { signal, waitMs, onWait }, async (writer) => {
    const readers = createReaderPool(INDEX_READER_LIMITS)
    const changes = await update(writer, readers, paths, options).finally(readers.close)
    if (!writer.exists && changes.added === 0 && !options.watch) throw nothingToIndex(changes)
    const totals = await writer.finish((done, total) => onProgress?.({ step: 'writing', done, total }))
    return { collection, ...changes, ...totals }
  })
}
