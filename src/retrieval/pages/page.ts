import { DoornoteError } from '../../core/error.ts'
import type { DomainRule } from '../../core/tool.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import type { FileKind } from '../readers/file-types.ts'

export interface Page {
  /** Where the page was found: after redirects, but not after a frame or refresh within the site. */
  url: string
  title: string
  /** The whole page: Markdown, or the text itself for plain text and JSON. */
  content: string
  kind: FileKind
  author?: string
  date?: string
  /** The day of its last change, where that is later than `date`. */
  updated?: string
  language?: string
  /** Set when a limit cut the page short; says which. */
  cutBy?: string
  /** The parts of a file that were left out, such as "2 pictures". */
  unread?: string[]
  /** Some of the text was read from images, and may have wrong characters. Each such page starts with `[OCR]`. */
  ocr?: boolean
  /** What ran its scripts: nothing (`plain`), the `browser` or the reader `service`. */
  readBy: 'plain' | 'browser' | 'service'
  /** From a host in `allow_hosts`, or read with `fetch.hosts` headers. */
  private: boolean
  /** ISO 8601. */
  retrievedAt: string
  cached: boolean
}

export interface PageOptions {
  caller: Caller
  /** Narrows the caller's own rules. */
  domains?: DomainRule | undefined
  /** The URL came from a public page or an anonymous engine, so it may not lead into `allow_hosts`. */
  publicOnly?: boolean | undefined
  /**
   * Fails with `error` unless every host on the way is in `allow_hosts`. A DNS query would itself send the name out, so
   * without `mayResolve` the host must be listed by its name or address.
   */
  privateOnly?: { error: Error; mayResolve: boolean } | undefined
  /** False for the pages that a search reads by itself: they count against no cap. */
  charged?: boolean | undefined
  /** Starts neither the browser nor the reader service: a page that needs one fails with `NeedsScriptsError`. */
  plainOnly?: boolean | undefined
  /** The oldest copy that the cache may give. */
  maxAgeSeconds?: number | undefined
  /** False keeps the page out of any cache but this process's memory. */
  store?: boolean | undefined
  signal?: AbortSignal | undefined
}

export class NeedsScriptsError extends DoornoteError {
  constructor(url: URL) {
    super('page_unreadable', `${url.href} needs JavaScript, which is not run for a search's extra pages.`)
  }
}

/** Gets a page under every rule: address guard, robots.txt, domain rules, limits, cache and budgets. */
export interface Fetcher {
  fetch(url: string, options: PageOptions): Promise<Page>
  close(): Promise<void>
}
