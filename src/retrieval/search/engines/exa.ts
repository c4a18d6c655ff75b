import type { AdapterFactory } from '../engine-types.ts'
import { since } from '../query-syntax.ts'
import { readResults, textOf } from '../read-results.ts'

const MAX_BLOCKED_SITES = 300

/** Exa. It has no language option, and gives no snippet unless `contents` asks for one. */
export const createAdapter: AdapterFactory = (endpoint, { api_key = '' }) => ({
  async search(query, { count, recency, country, domains, signal }) {
    const includeDomains = domains?.allowed
    const fields = {
      query,
      type: 'auto',
      numResults: Math.min(count, 100),
      contents: { highlights: true },
      startPublishedDate: since(recency),
      userLocation: country,
      includeDomains,
      excludeDomains: includeDomains ? undefined : domains?.blocked?.slice(0, MAX_BLOCKED_SITES),
    }
    const reply = await endpoint.json({ method: 'POST', fields, headers: { 'x-api-key': api_key }, signal })
    return readResults(reply.results, (row) => ({
      ...row,
      snippet: textOf(row.highlights) || row.text,
      date: row.publishedDate,
    }))
  },
})
