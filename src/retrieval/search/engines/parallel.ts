import type { SearchResult } from '../engine.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { clipQuery, since } from '../query-syntax.ts'
import { readResults } from '../read-results.ts'

/** For both lists together. */
const MAX_DOMAINS = 200
export const MAX_KEYWORD_CHARACTERS = 200

/** Parallel's Search API. It has no language option. */
export const createAdapter: AdapterFactory = (endpoint, { api_key = '' }) => ({
  async search(query, { count, recency, country, domains, signal }) {
    const allowed = domains?.allowed
    const policy = {
      after_date: since(recency)?.slice(0, 10),
      include_domains: allowed,
      exclude_domains: domains?.blocked?.slice(0, MAX_DOMAINS - (allowed?.length ?? 0)),
    }
    const fields = {
      objective: query,
      search_queries: [clipQuery(query, MAX_KEYWORD_CHARACTERS)],
      mode: 'fast',
      advanced_settings: {
        max_results: Math.min(count, 20),
        location: country?.toLowerCase(),
        source_policy: recency || domains ? policy : undefined,
      },
    }
    const reply = await endpoint.json({ method: 'POST', fields, headers: { 'x-api-key': api_key }, signal })
    return parallelResults(reply.results)
  },
})

export function parallelResults(list: unknown): SearchResult[] {
  return readResults(list, (row) => ({ ...row, snippet: row.excerpts, date: row.publish_date }))
}
