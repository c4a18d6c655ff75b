import { objectIn } from '../../../core/json.ts'
import { bearer, type ClassifyError } from '../endpoint.ts'
import { statusFailure } from '../engine-failure.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { clipQuery, countryName } from '../query-syntax.ts'
import { readResults } from '../read-results.ts'

/** Tavily takes a country by its English name, and refuses other spellings. It is known to accept these. */
const COUNTRIES = 'AR AT AU BE BR CA CH CN DE DK ES FI FR GB ID IN IT JP KR MX NL NO NZ PL PT SE SG TH TW US VN'.split(
  ' ',
)

export const createAdapter: AdapterFactory = (endpoint, { api_key, params }) => {
  const headers = api_key ? bearer(api_key) : { 'x-tavily-access-mode': 'keyless' }
  const takesCountry = (params?.topic ?? 'general') === 'general'
  return {
    async search(query, { count, recency, country = '', domains, signal }) {
      const fields = {
        query: clipQuery(query, 400),
        max_results: Math.min(count, 20),
        time_range: recency,
        country: takesCountry && COUNTRIES.includes(country) ? countryName(country)?.toLowerCase() : undefined,
        include_domains: domains?.allowed,
        exclude_domains: domains?.blocked?.slice(0, 150),
      }
      const reply = await endpoint.json({ method: 'POST', fields, headers, classifyError, signal })
      return readResults(reply.results, (row) => ({ ...row, snippet: row.content, date: row.published_date }))
    },
  }
}

/** The keyless limit gives its wait in the body, with no `Retry-After`. */
const classifyError: ClassifyError = (status, body) => {
  const wait = Number(objectIn(body.error).retry_after_seconds)
  return wait > 0 ? statusFailure(status, wait, body) : undefined
}
