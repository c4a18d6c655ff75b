import type { Environment } from '../../../runtime/proxies.ts'
import type { OcrOptions } from '../../readers/ocr/ocr-options.ts'
import type { ReaderPool } from '../../readers/reader-pool.ts'
import type { Admission } from '../admission.ts'
import type { BrowserSettings } from '../browser/find-browser.ts'
import type { Cookies } from '../cookies.ts'
import type { CheckedUrl, GuardedClient } from '../guarded-client.ts'
import type { Page } from '../page.ts'
import type { ServiceSettings } from '../reader-services.ts'

export interface PageContent extends Omit<Page, 'url' | 'private' | 'retrievedAt' | 'cached' | 'readBy'> {
  /** `plain` by default. */
  readBy?: Page['readBy']
  /** Set if the page is only a refresh or a frame: the URL that it leads to. */
  forward?: string | undefined
  /** It has scanned pages, and OCR was not run. */
  needsOcr?: boolean
  /** Set if other URLs were requested for it: the `rules` of the admission that checked them. */
  rules?: string
}

export type SourceOutcome = { setCookies?: string[] | undefined } & (
  | { type: 'content'; content: PageContent }
  /** A source never follows a redirect itself: the fetcher checks the new URL first. */
  | { type: 'redirect'; url: URL }
  /** The source has no text for this page, so the next is tried. The refusal gives `reason` if none has. */
  | { type: 'next'; markdownUrl?: string | undefined; reason?: string }
)

/** What belongs to one fetch. */
export interface Visit {
  admission: Admission
  cookies: Cookies
  ocr: OcrOptions | undefined
  plainOnly?: boolean | undefined
  /** The Markdown alternate that an earlier source found. */
  markdownUrl?: string | undefined
}

/** One way to get a page. Domain rules, the address guard, robots.txt, the cache and budgets are applied before it. */
export interface PageSource {
  /** Such a source costs money or much CPU. */
  runsScripts?: boolean
  /** An error ends the fetch: no later source is tried. */
  load(url: CheckedUrl, signal: AbortSignal, visit: Visit): Promise<SourceOutcome>
  close?(): Promise<void>
}

export interface SourceSettings {
  env: Environment
  browser?: BrowserSettings | undefined
  service?: ServiceSettings | undefined
}

export interface SourceContext extends SourceSettings {
  client: GuardedClient
  readers: ReaderPool
  /** For a whole fetch. */
  timeoutMs: number
}

/** Gives nothing if the source is not turned on. */
export type PageSourceFactory = (context: SourceContext) => PageSource | undefined
