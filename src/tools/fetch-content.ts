import { estimateTokens } from '../evidence/estimate-tokens.ts'
import type { Page } from '../retrieval/pages/page.ts'
import { ClientHistory } from './guard/client-history.ts'
import { PrivateTextGuard } from './guard/private-text-guard.ts'
import { DEFAULT_PASSAGES_LENGTH, type PageView, viewPage } from './page-view.ts'
import { joinPassages } from './render-sources.ts'
import { fetchPage, maxPageAge, type RetrievalContext } from './retrieve.ts'

const DEFAULT_CONTENT_LENGTH = 50_000

export interface FetchOptions {
  /** In characters: 50,000 by default, and 6,000 with a `query`. */
  maxContentLength?: number | undefined
  /** Where to continue in a page that was cut. */
  startIndex?: number | undefined
  /** Gives only the passages that bear on this. Where none does, `content` is empty and `notice` says so. */
  query?: string | undefined
  /** Bypasses the cache. */
  fresh?: boolean | undefined
  signal?: AbortSignal | undefined
}

export interface FetchedPage extends Omit<Page, 'cutBy' | 'private'>, Omit<PageView, 'passages'> {
  totalLength: number
  /** An estimate, for `content`. */
  tokens: number
}

/** A page as data for a program (the library, the CLI, `/v1/fetch`). Any public URL is accepted. */
export async function fetchContent(
  context: RetrievalContext,
  url: string,
  options: FetchOptions,
): Promise<FetchedPage> {
  const { query, startIndex, signal, fresh } = options
  const { page } = await fetchPage(context, url, { maxAgeSeconds: maxPageAge(fresh, query), signal })
  const maxCharacters = options.maxContentLength ?? (query ? DEFAULT_PASSAGES_LENGTH : DEFAULT_CONTENT_LENGTH)
  const { passages, ...view } = viewPage(page, { maxCharacters, startIndex, query })
  if (page.private && context.services.documentLinks.addressesOf(page.url).length > 0) {
    await new PrivateTextGuard(new ClientHistory(), context).remember([{ ...page, number: 0, passages }])
  }
  const content = joinPassages(passages, '\n\n')
  const { cutBy, private: _, ...metadata } = page
  return { ...metadata, content, ...view, totalLength: page.content.length, tokens: estimateTokens(content) }
}
