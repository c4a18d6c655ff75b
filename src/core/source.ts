import type { Extras, Opaque } from './message.ts'

/** A verbatim piece of a source. */
export interface Passage {
  text: string
  /** The heading or table header that makes the text understandable alone. */
  context?: string
}

/** A retrieved page or private document, with the parts of it that the model read. */
export interface Source {
  /** The number that the model cites. A URL keeps its number across rounds and turns. */
  number: number
  url: string
  title: string
  /** When it was published, as the engine or the page gave it. */
  date?: string
  /** ISO 8601. */
  retrievedAt: string
  passages: Passage[]
  /** From a collection or an `allow_hosts` host: its words must not reach a web query. */
  private?: boolean
  /** A provider's own sealed copy of the source. */
  opaque?: Opaque
}

export interface Citation {
  /** The source's number. A provider's own search has none. */
  source?: number
  url: string
  title: string
  /** Verbatim from the source; its title where no passage matches. */
  quote: string
  opaque?: Opaque
  extras?: Extras
}
