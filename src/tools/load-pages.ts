import { setMaxListeners } from 'node:events'
import { DoornoteError } from '../core/error.ts'
import type { Page, PageOptions } from '../retrieval/pages/page.ts'
import { checkTool } from '../runtime/access/permissions.ts'
import { DEFAULT_PASSAGES_LENGTH, viewPage } from './page-view.ts'
import { joinPassages } from './render-sources.ts'
import { fetchPage, maxPageAge, type RetrievalContext } from './retrieve.ts'

/** In characters. A loader's client cannot ask for the next part, so this is far above what a model is given. */
const MAX_LOADED_LENGTH = 1_000_000

export interface LoadOptions extends Pick<PageOptions, 'domains' | 'maxAgeSeconds' | 'store' | 'signal'> {
  /** Gives the passages that answer this, in place of the whole page. */
  query?: string | undefined
  /** A search engine chose the URLs, not the caller. */
  fromSearch?: boolean
}

export interface LoadedPage extends Pick<Page, 'url' | 'title' | 'content' | 'language' | 'date'> {
  /** Says what was left out. */
  notice?: string | undefined
}

export type LoadOutcome = { url: string } & (
  | { page: LoadedPage; error?: never }
  | { page?: never; error: DoornoteError }
)

/** A whole page, for a program that cuts it up by itself. */
export async function loadPage(context: RetrievalContext, target: string, options: LoadOptions): Promise<LoadedPage> {
  const { query, fromSearch, maxAgeSeconds = maxPageAge(false, query), ...rest } = options
  const publicOnly = fromSearch && context.services.searcher.isKeyless
  const { page } = await fetchPage(context, target, { ...rest, maxAgeSeconds, publicOnly })
  const { passages, notice } = viewPage(page, {
    maxCharacters: query ? DEFAULT_PASSAGES_LENGTH : MAX_LOADED_LENGTH,
    query,
  })
  const { url, title, language, date } = page
  const content = joinPassages(passages, '\n\n')
  const advice = notice?.includes('start_index') ? ' Only /v1/fetch takes start_index.' : ''
  return { url, title, language, date, content, notice: notice && notice + advice }
}

/** Loads the pages at once, and gives each one's outcome in order. One that fails does not fail the others. */
export function loadPages(
  context: RetrievalContext,
  urls: readonly string[],
  options: LoadOptions,
): Promise<LoadOutcome[]> {
  checkTool('fetch_url', context.caller)
  if (options.signal) setMaxListeners(0, options.signal)
  return Promise.all(
    urls.map(async (url) => {
      try {
        return { url, page: await loadPage(context, url, options) }
      } catch (error) {
        if (error instanceof DoornoteError) return { url, error }
        throw error
      }
    }),
  )
}
