import { usageOf } from '../../core/event.ts'
import { type LoadedPage, type LoadOptions, loadPage, loadPages } from '../../tools/load-pages.ts'
import type { RetrievalContext, SearchRequest } from '../../tools/retrieve.ts'
import { searchWithPassages } from '../../tools/search-with-passages.ts'

export type Tools = ReturnType<typeof bindTools>

/** The tools for one request, which add what they use to `usage`. */
export function bindTools(context: RetrievalContext, signal: AbortSignal) {
  const usage = usageOf()
  return {
    usage,
    signal,
    async search(query: string, request: SearchRequest) {
      const results = await searchWithPassages(context, query, { signal, ...request })
      usage.searches++
      // Clients sort by the score, and some drop results under 0.5. It gives only the order.
      return results.map((result, index) => ({ ...result, score: (100 - index) / 100 }))
    },
    async loadPage(url: string, options: LoadOptions = {}) {
      const page = await loadPage(context, url, { signal, ...options })
      usage.fetches++
      return page
    },
    async loadPages(urls: readonly string[], options: LoadOptions = {}) {
      const outcomes = await loadPages(context, urls, { signal, ...options })
      usage.fetches += outcomes.filter(({ page }) => page).length
      return outcomes
    },
  }
}

/** For an API that has no field to say what was left out. */
export const withNotice = ({ content, notice }: LoadedPage) => (notice ? `${content}\n\n[${notice}]` : content)
