import type { OcrOptions } from '../../readers/ocr/ocr-options.ts'
import type { ReaderPool } from '../../readers/reader-pool.ts'
import type { CheckedUrl, GuardedClient } from '../guarded-client.ts'
import type { Page } from '../page.ts'

export interface PageContent extends Omit<Page, 'url' | 'private' | 'retrievedAt' | 'cached'> {
  /** Set if the page is only a refresh or a frame: the URL that it leads to. */
  forward?: string | undefined
  /** It has scanned pages, and OCR was not run. */
  needsOcr?: boolean
}

export type SourceOutcome =
  | { type: 'content'; content: PageContent }
  /** A source never follows a redirect itself: the fetcher checks the new URL first. */
  | { type: 'redirect'; url: URL }
  /** The page is an empty JavaScript shell. The next source is tried. */
  | { type: 'needs_javascript' }

/** One way to get a page. Domain rules, the address guard, robots.txt, the cache and budgets are applied before it. */
export interface PageSource {
  /** An error ends the fetch: no later source is tried. */
  load(url: CheckedUrl, signal: AbortSignal, ocr?: OcrOptions): Promise<SourceOutcome>
  close?(): Promise<void>
}

export type PageSourceFactory = (context: { client: GuardedClient; readers: ReaderPool }) => PageSource
