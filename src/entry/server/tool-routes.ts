import type { FastifyInstance, FastifyRequest } from 'fastify'
import * as z from 'zod'
import { usageOf } from '../../core/event.ts'
import { CollectionNames } from '../../gateway/own-options.ts'
import { Country, DomainList, Language } from '../../models/formats/hosted-options.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import { withAndWithoutV1 } from '../../models/formats/routes.ts'
import { mergeByRank } from '../../retrieval/search/clean-results.ts'
import { fetchContent } from '../../tools/fetch-content.ts'
import { search } from '../../tools/retrieve.ts'
import { MAX_RESULTS } from '../../tools/web-search.ts'
import type { RouteDependencies } from './request-context.ts'

export const MAX_QUERIES = 5

const Query = z.string().trim().min(1)

export const SearchBody = z.object({
  query: z.union([Query, z.array(Query).min(1).max(MAX_QUERIES)]).describe('Several queries are merged by rank'),
  max_results: z.int().min(1).max(MAX_RESULTS).nullish().describe('10 by default'),
  search_tool_name: z.string().nullish().describe('Asks only the engine of this name'),
  search_domain_filter: z.array(z.string()).nullish().describe('Domains to keep, or with a leading "-" to drop'),
  country: Country.nullish(),
  language: Language.nullish(),
  recency: z.enum(['day', 'week', 'month', 'year']).nullish(),
  fresh: z.boolean().nullish().describe('Takes nothing older than 60 seconds'),
  max_age: z.int().nonnegative().nullish().describe('Takes nothing older, in seconds. 0 always asks the engine'),
  collections: CollectionNames.nullish().describe('Searches these private collections instead of the web'),
})

export const FetchBody = z.object({
  url: z.string().min(1),
  max_content_length: z.int().positive().nullish().describe('In characters: 50,000 by default, and 6,000 with a query'),
  start_index: z.int().nonnegative().nullish().describe('Where to read on in a page that was cut'),
  query: z.string().max(2000).nullish().describe('Gives the passages that answer this'),
  fresh: z.boolean().nullish().describe('Takes no copy from the cache'),
})

function domainsOf(filter: string[]) {
  const entries = parseRequest(
    DomainList,
    filter.map((entry) => entry.replace(/^-/, '')),
    'search_domain_filter',
  )
  const allowed = entries.filter((_, index) => !filter[index]?.startsWith('-'))
  return {
    allowed: allowed.length > 0 ? allowed : undefined,
    blocked: entries.filter((_, index) => filter[index]?.startsWith('-')),
  }
}

export function routeTools(app: FastifyInstance, { core: { services } }: RouteDependencies): void {
  async function onSearch({ body, params, context }: FastifyRequest<{ Params: { engine?: string } }>) {
    const asked = parseRequest(SearchBody, body)
    const count = asked.max_results ?? 10
    const options = {
      count,
      engine: params.engine ?? asked.search_tool_name ?? undefined,
      domains: asked.search_domain_filter ? domainsOf(asked.search_domain_filter) : undefined,
      location: asked.country ? { country: asked.country } : undefined,
      language: asked.language ?? undefined,
      recency: asked.recency ?? undefined,
      fresh: asked.fresh ?? undefined,
      maxAgeSeconds: asked.max_age ?? undefined,
      collections: asked.collections ?? undefined,
      signal: context.signal,
    }
    const replies = await Promise.all(
      [asked.query].flat().map((query) => search({ services, caller: context.caller }, query, options)),
    )
    context.usage = usageOf({ searches: replies.length })
    const lists = replies.map(({ results }) => results)
    return {
      object: 'search',
      results: (lists.length > 1 ? mergeByRank(lists, count) : lists.flat()).map((result) => ({
        ...result,
        date: result.date ?? null,
        last_updated: null,
      })),
      query: replies.map(({ query }) => query).join('\n'),
      engine: [...new Set(replies.map(({ engine }) => engine))].join('+'),
      cached: replies.every(({ cached }) => cached),
      retrieved_at: replies.map(({ retrievedAt }) => retrievedAt).sort()[0],
      masked: [...new Set(replies.flatMap(({ masked }) => masked))],
    }
  }
  for (const url of ['/search', '/search/:engine'].flatMap(withAndWithoutV1)) app.post(url, onSearch)

  for (const url of withAndWithoutV1('/search/tools')) {
    app.get(url, () => ({
      object: 'list',
      data: services.searcher.health().map(({ name, type }) => ({ search_tool_name: name, search_provider: type })),
    }))
  }

  app.post('/v1/fetch', async ({ body, context }) => {
    const asked = parseRequest(FetchBody, body)
    const { nextIndex, totalLength, retrievedAt, ...page } = await fetchContent(
      { services, caller: context.caller },
      asked.url,
      {
        maxContentLength: asked.max_content_length ?? undefined,
        startIndex: asked.start_index ?? undefined,
        query: asked.query ?? undefined,
        fresh: asked.fresh ?? undefined,
        signal: context.signal,
      },
    )
    context.usage = usageOf({ fetches: 1 })
    return { ...page, next_index: nextIndex, total_length: totalLength, retrieved_at: retrievedAt }
  })
}
