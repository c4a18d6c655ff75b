import { estimateTokens } from '../evidence/estimate-tokens.ts'
import type { Page, PageOptions } from '../retrieval/pages/page.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { checkTool } from '../runtime/access/permissions.ts'
import { oldestPage } from '../tools/page-age.ts'
import { viewPage } from '../tools/page-view.ts'
import { joinPassages } from '../tools/render-sources.ts'
import type { Core } from './core.ts'

export const DEFAULT_CONTENT_LENGTH = 50_000
/** With a question, the reader wants the answer and not the page. */
export const DEFAULT_PASSAGES_LENGTH = 6000

export interface PlainFetch {
  /** In characters: 50,000 by default, and 6,000 with a `query`. */
  maxContentLength?: number | undefined
  /** Where to read on in a page that was cut. */
  startIndex?: number | undefined
  /** Gives the passages that answer this, where the page does not fit whole. */
  query?: string | undefined
  /** Takes no copy from the cache. */
  fresh?: boolean | undefined
  signal?: AbortSignal | undefined
}

export interface FetchedPage extends Omit<Page, 'cutBy' | 'private'> {
  /** Whether `content` is less than the whole page. */
  truncated: boolean
  /** The `startIndex` that reads on. */
  nextIndex?: number
  /** What was left out, and how to get it. */
  notice?: string
  totalLength: number
  /** An estimate, for `content`. */
  tokens: number
}

/** A fetch that no model asked for, so any public URL will do. */
export async function fetchPage(core: Core, caller: Caller, url: string, options: PlainFetch): Promise<FetchedPage> {
  const { private: _, ...page } = await readPage(core, caller, url, options)
  return page
}

/** `fetchPage` for a reader that keeps private text apart. */
export async function readPage(
  core: Core,
  caller: Caller,
  url: string,
  options: PlainFetch & Pick<PageOptions, 'publicOnly' | 'domains'>,
): Promise<FetchedPage & Pick<Page, 'private'>> {
  const { query, startIndex, signal, fresh, publicOnly, domains } = options
  checkTool('fetch_url', caller)
  const page = await (await core.services.fetcher()).fetch(url, {
    caller,
    signal,
    publicOnly,
    domains,
    maxAgeSeconds: oldestPage(fresh, query),
  })
  const maxCharacters = options.maxContentLength ?? (query ? DEFAULT_PASSAGES_LENGTH : DEFAULT_CONTENT_LENGTH)
  const { passages, ...view } = viewPage(page, { maxCharacters, startIndex, query })
  const content = joinPassages(passages, '\n\n')
  const { cutBy, ...shown } = page
  return { ...shown, content, ...view, totalLength: page.content.length, tokens: estimateTokens(content) }
}
