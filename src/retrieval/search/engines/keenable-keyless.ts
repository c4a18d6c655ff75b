import type { AdapterFactory } from '../engine-types.ts'
import { since } from '../query-syntax.ts'
import { readResults } from '../read-results.ts'

/** Keenable's public endpoint. It has no language or country, and allows one site at most. */
export const createAdapter: AdapterFactory = (endpoint) => ({
  async search(query, { count, recency, domains, signal }) {
    const fields = {
      query,
      max_results: Math.min(count, 50),
      published_after: since(recency)?.slice(0, 10),
      site: domains?.allowed?.[0],
      exclude_domains: domains?.blocked?.slice(0, 20),
    }
    const reply = await endpoint.json({ method: 'POST', fields, headers: { 'x-keenable-title': 'Doornote' }, signal })
    // Its `acquired_at` is when the page was crawled, not published.
    return readResults(reply.results, (row) => ({
      ...row,
      snippet: row.snippet || row.description,
      date: row.published_at,
    }))
  },
})
