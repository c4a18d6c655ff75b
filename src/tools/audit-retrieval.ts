import { DoornoteError } from '../core/error.ts'
import type { Page } from '../retrieval/pages/page.ts'
import type { SearchOptions, SearchReply } from '../retrieval/search/searcher.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { type Audit, type AuditEntry, auditedUrl } from './audit.ts'

/** Runs a search of the web, or of `collections`, and records it. */
export function auditSearch(
  audit: Audit,
  caller: Caller,
  collections: readonly string[] | undefined,
  search: (onAsk: SearchOptions['onAsk']) => Promise<SearchReply>,
): Promise<SearchReply> {
  const entry: AuditEntry = collections?.length
    ? { tool: 'search_documents', collections: collections.slice(0, 100).map((name) => name.slice(0, 100)), urls: [] }
    : { tool: 'web_search', urls: [] }
  return audit.around(caller, entry, async () => {
    const reply = await search((query, engine) => {
      entry.query = query
      if (engine) entry.asked = [...new Set(entry.asked).add(engine)]
    })
    entry.query = entry.collections ? audit.mask(reply.query) : reply.query
    entry.engine = reply.engine
    entry.cached = reply.cached
    entry.urls = reply.results.map(({ url }) => url)
    return reply
  })
}

/** Runs a fetch, and records it. `onAllowed` takes a URL that the guard has found no private text in. */
export function auditFetch<Fetched extends { url: string; page: Page }>(
  audit: Audit,
  caller: Caller,
  fetch: (onAllowed: (url: string) => void) => Promise<Fetched>,
): Promise<Fetched> {
  const entry: AuditEntry = { tool: 'fetch_url', urls: [] }
  let allowed: string | undefined
  return audit.around(caller, entry, async () => {
    try {
      const fetched = await fetch((url) => {
        allowed = url
      })
      entry.urls = [...new Set([fetched.url, fetched.page.url].map(auditedUrl))]
      return fetched
    } catch (error) {
      // It may not have left, so what it holds is masked.
      const isRefusedText = error instanceof DoornoteError && error.code === 'query_refused'
      const masked = allowed && !isRefusedText && audit.mask(auditedUrl(allowed))
      if (masked) entry.urls = [masked]
      throw error
    }
  })
}
