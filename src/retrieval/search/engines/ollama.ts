import { bearer } from '../endpoint.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { MAX_SITE_OPERATORS, withSites } from '../query-syntax.ts'
import { readResults } from '../read-results.ts'

/** Ollama's hosted search. It has no filters, so allowed domains are only named in the query. */
export const createAdapter: AdapterFactory = (endpoint, { api_key }) => ({
  async search(query, { count, domains, signal }) {
    const allowed = domains?.allowed ?? []
    const fields = {
      query: withSites(query, allowed.length <= MAX_SITE_OPERATORS ? allowed : []),
      max_results: Math.min(count, 10),
    }
    const { results } = await endpoint.json({ method: 'POST', fields, headers: bearer(api_key), signal })
    return results === null ? [] : readResults(results, (row) => ({ ...row, snippet: row.content }))
  },
})
