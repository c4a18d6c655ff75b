import { parseRequest } from '../../models/formats/parse-request.ts'
import { count, fields, Query, Urls } from './fields.ts'
import { type Tools, withNotice } from './tools.ts'

export const SearchBody = fields({ query: Query, count: count(5) })
export const LoadBody = fields({ urls: Urls })

export async function search(body: unknown, tools: Tools) {
  const { query, count } = parseRequest(SearchBody, body)
  const results = await tools.search(query, { count })
  return results.map(({ url, title, content }) => ({ link: url, title, snippet: content }))
}

/** Open WebUI shows each document as a source, so a page that failed is left out. If all fail, so does the request. */
export async function load(body: unknown, tools: Tools) {
  const outcomes = await tools.loadPages(parseRequest(LoadBody, body).urls)
  if (outcomes.every(({ error }) => error)) throw outcomes[0]?.error
  // It matches `source` with the links of its search, so that is the URL before redirects.
  return outcomes.flatMap(({ url, page }) =>
    page
      ? { page_content: withNotice(page), metadata: { source: url, title: page.title, language: page.language } }
      : [],
  )
}
