import type { Page } from '../pages/page.ts'
import type { SearchResult } from '../search/engine.ts'
import type { DocumentAddress } from './document-address.ts'
import type { IndexReport, Progress } from './index-paths.ts'
import type { FileQuery, ListedFile, totalsOf } from './list-files.ts'

/** `url` names the document and the location in it, `title` gives its path and heading or page, and `snippet` is verbatim. */
export interface DocumentResult extends SearchResult {
  collection: string
  /** The header of the table whose rows the snippet holds, where the snippet lacks it. */
  context?: string
  /** The parts of its file that were left out, such as "2 pictures". */
  unread?: string[]
}

export interface WatchListener {
  /** Ends the watching, and leaves the collections open. */
  signal?: AbortSignal | undefined
  /** The paths were given to a command, in place of the config's. */
  isManual?: boolean
  onProgress?: ((progress: Progress) => void) | undefined
  onIndexed?: ((report: IndexReport) => void) | undefined
  onFault?: ((collection: string, message: string) => void) | undefined
}

export interface WatchStatus {
  /** Set while an index run goes on. */
  progress: Progress | { step: 'scanning' } | undefined
  /** The paths that are missing or empty. Their files are kept. */
  missing: string[]
  /** Why the last run failed. */
  fault: string | undefined
}

export interface CollectionStatus {
  name: string
  isRemote: boolean
  totals?: ReturnType<typeof totalsOf>
  /** Why its file cannot be read. */
  fault?: string
  watch?: WatchStatus | undefined
  embeddings?: { model: string; fault: string | undefined } | undefined
}

/** The private collections: indexed files, and those that live in another search engine. */
export interface Collections {
  names(): Promise<string[]>
  /** The collections whose folders this process watches. */
  keptFresh: string[]
  /** Best first. A collection that does not exist fails with `not_found`. The caller checks permissions. */
  search(
    query: string,
    options: {
      collections: readonly string[]
      count: number
      signal?: AbortSignal | undefined
      /** Hears why a collection was searched by words only. */
      onNotice?: (notice: string) => void
    },
  ): Promise<DocumentResult[]>
  /** Undefined where there is no such document. */
  open(address: DocumentAddress): Promise<Page | undefined>
  /** Brings the vectors of a collection that has `embeddings` up to date. */
  embed(name: string, onProgress?: WatchListener['onProgress']): Promise<void>
  status(name: string): Promise<CollectionStatus>
  files(name: string, query: FileQuery): Promise<{ total: number; files: (ListedFile & { url: string | null })[] }>
  /** The collections that have a file here. It opens none. */
  indexedNames(): string[]
  /** Some passages of indexed collections that hold all the words close together, each with its file and headings. */
  passagesWith(words: string, collections: readonly string[]): Promise<string[]>
  close(): Promise<void>
}
