import type { Extras, Opaque } from './message.ts'

/** A verbatim piece of a source. */
export interface Passage {
  text: string
  /** The heading or table header that makes the text understandable alone. */
  context?: string
  /** Text of the source was left out before it, or after the last passage. */
  gapBefore?: true
  gapAfter?: true
}

/** A retrieved page or private document, with the parts of it that the model read. */
export interface Source {
  /** The number that the model cites. A URL keeps its number across rounds and turns. */
  number: number
  /** Where the text came from, after redirects. */
  url: string
  /** The URL that redirected to `url`, if one did. */
  requestedUrl?: string
  title: string
  /** When it was published, as the engine or the page gave it. */
  date?: string
  /** The day that the page says it was last changed. */
  updated?: string
  /** ISO 8601. */
  retrievedAt: string
  passages: Passage[]
  /** The page was not read: the passages are the search engine's snippet of it. */
  isSnippet?: boolean
  /** From a collection or an `allow_hosts` host: its words must not reach a web query. */
  private?: boolean
  /** The collection that a search found it in. */
  collection?: string
  /** A provider's own sealed copy of the source. */
  opaque?: Opaque
}

export type CitationMatch = 'found' | 'conflict' | 'none'

export interface Citation {
  /** The source's number. A provider's own search has none. */
  source?: number
  url: string
  title: string
  /** Verbatim from the source, and never its title. Empty where `match` is `none`. */
  quote: string
  /**
   * `found`: the quote matches the claim. `conflict`: it is about the same thing, but a number, date or negation differs.
   * `none`: the model named the source, and nothing in it matches. A provider's own search has no `match`.
   */
  match?: CitationMatch
  /** The page was not read, so the quote is from the search engine's snippet of it. */
  snippet?: true
  /** The collection of a private document. */
  collection?: string
  opaque?: Opaque
  extras?: Extras
}

/** A citation from a provider's own search. It has no `match`, since we did not check it. */
export function providerCitation(url: string, title: string, quote: unknown): Citation {
  return { url, title, quote: typeof quote === 'string' && quote.trim() !== title.trim() ? quote : '' }
}
