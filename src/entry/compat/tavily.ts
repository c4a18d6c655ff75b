import * as z from 'zod'
import { parseRequest } from '../../models/formats/parse-request.ts'
import type { Recency } from '../../retrieval/search/engine.ts'
import { randomId } from '../../runtime/ids.ts'
import type { LoadedPage } from '../../tools/load-pages.ts'
import { withoutLinks } from '../../tools/readable-text.ts'
import { CountryName, count, Domains, domainRule, fields, Ignored, Locale, only, Query, Url, Urls } from './fields.ts'
import { type Tools, withNotice } from './tools.ts'

const RECENCY = { d: 'day', w: 'week', m: 'month', y: 'year' } as const
const Format = z.enum(['markdown', 'text'])

const common = {
  api_key: z.string().nullish().describe('The key, where no header has it'),
  include_images: only(false, 'Doornote gives no images'),
  include_favicon: Ignored,
  include_usage: Ignored,
  chunks_per_source: Ignored,
  timeout: Ignored,
}

export const SearchBody = fields({
  ...common,
  query: Query,
  max_results: count(5),
  topic: only('general', 'Doornote searches only the general web. For recent pages, give time_range'),
  time_range: z
    .union([z.enum(Object.values(RECENCY)), z.enum(['d', 'w', 'm', 'y']).transform((short): Recency => RECENCY[short])])
    .nullish(),
  include_domains: Domains,
  include_domains_mode: only('restrict', 'Doornote cannot prefer a domain'),
  exclude_domains: Domains,
  country: CountryName,
  language: Locale,
  include_raw_content: z.union([z.boolean(), Format]).nullish(),
  include_answer: only(false, 'Doornote calls no model here. Give the results to your own'),
  // Tavily reads it only for the topic `news`, and clients send it with every topic.
  days: Ignored,
  search_depth: Ignored,
  auto_parameters: Ignored,
  use_cache: Ignored,
  cache_fallback: Ignored,
  fetch_timeout: Ignored,
})

export const ExtractBody = fields({
  ...common,
  urls: z.union([Urls, Url.transform((url) => [url])]),
  query: z.string().max(2000).nullish().describe('Gives the passages that answer this'),
  format: Format.nullish(),
  extract_depth: Ignored,
})

const contentOf = (page: LoadedPage, format: unknown) =>
  format === 'text' ? withoutLinks(withNotice(page)) : withNotice(page)
const footer = (startedAt: number) => ({ response_time: (Date.now() - startedAt) / 1000, request_id: randomId() })

export async function search(body: unknown, tools: Tools) {
  const startedAt = Date.now()
  const asked = parseRequest(SearchBody, body)
  const domains = domainRule(asked.include_domains, asked.exclude_domains)
  const found = await tools.search(asked.query, {
    count: asked.max_results,
    recency: asked.time_range ?? undefined,
    domains,
    ...asked.language,
    ...(asked.country && { location: asked.country }),
  })
  const urls = found.map(({ url }) => url)
  const pages = asked.include_raw_content ? await tools.loadPages(urls, { domains, fromSearch: true }) : []
  const results = found.map(({ date, ...result }, index) => {
    const page = pages[index]?.page
    return { ...result, published_date: date, raw_content: page ? contentOf(page, asked.include_raw_content) : null }
  })
  return { query: asked.query, answer: null, follow_up_questions: null, images: [], results, ...footer(startedAt) }
}

export async function extract(body: unknown, tools: Tools) {
  const startedAt = Date.now()
  const { urls, query, format } = parseRequest(ExtractBody, body)
  const outcomes = await tools.loadPages(urls, { query: query ?? undefined })
  return {
    results: outcomes.flatMap(({ url, page }) =>
      page ? { url, title: page.title, raw_content: contentOf(page, format), images: [] } : [],
    ),
    failed_results: outcomes.flatMap(({ url, error }) => (error ? { url, error: error.message } : [])),
    ...footer(startedAt),
  }
}
