import type { SearchResult } from '../search/engine.ts'

/** `url` names the document and the location in it, `title` gives its path and heading or page, and `snippet` is verbatim. */
export interface DocumentResult extends SearchResult {
  collection: string
  /** The header of the table whose rows the snippet holds, where the snippet lacks it. */
  context?: string
  /** The parts of its file that were left out, such as "2 pictures". */
  unread?: string[]
}

/** The private collections: indexed files, and those that live in another search engine. */
export interface Collections {
  names(): Promise<string[]>
  /** Best first. A collection that does not exist fails with `not_found`. The caller checks permissions. */
  search(
    query: string,
    options: { collections: readonly string[]; count: number; signal?: AbortSignal | undefined },
  ): Promise<DocumentResult[]>
  /** The collections that have a file here. It opens none. */
  indexedNames(): string[]
  /** Some passages of indexed collections that hold all the words close together, each with its file and headings. */
  passagesWith(words: string, collections: readonly string[]): Promise<string[]>
  close(): Promise<void>
}
