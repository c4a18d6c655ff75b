import { parseRequest } from '../../models/formats/parse-request.ts'
import { linksIn } from '../../tools/readable-text.ts'
import { count, fields, Query, Url } from './fields.ts'
import { type Tools, withNotice } from './tools.ts'

/** Ollama's JavaScript SDK sends `maxResults`. */
export const SearchBody = fields({ query: Query, max_results: count(0), maxResults: count(5) })
export const FetchBody = fields({ url: Url })

export async function webSearch(body: unknown, tools: Tools) {
  const { query, max_results, maxResults } = parseRequest(SearchBody, body)
  const results = await tools.search(query, { count: max_results || maxResults })
  return { results: results.map(({ title, url, content }) => ({ title, url, content })) }
}

export async function webFetch(body: unknown, tools: Tools) {
  const page = await tools.loadPage(parseRequest(FetchBody, body).url)
  return { title: page.title, url: page.url, content: withNotice(page), links: linksIn(page.content) }
}
