import type { FastifyInstance, FastifyRequest } from 'fastify'
import * as z from 'zod'
import { usageOf } from '../../core/event.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import { withAndWithoutV1 } from '../../models/formats/routes.ts'
import { mergeByRank } from '../../retrieval/search/clean-results.ts'
import { fetchContent } from '../../tools/fetch-content.ts'
import { search } from '../../tools/retrieve.ts'
import type { RouteDependencies } from './request-context.ts'
import { readSearchBody } from './search-body.ts'

export const FetchBody = z.object({
  url: z.string().min(1),
  max_content_length: z.int().positive().nullish().describe('In characters: 50,000 by default, and 6,000 with a query'),
  start_index: z.int().nonnegative().nullish().describe('Where to read on in a page that was cut'),
  query: z.string().max(2000).nullish().describe('Gives the passages that answer this'),
  fresh: z.boolean().nullish().describe('Takes no copy from the cache'),
})

export function routeTools(app: FastifyInstance, { core: { services } }: RouteDependencies): void {
  async function onSearch({ body, params, context }: FastifyRequest<{ Params: { engine?: string } }>) {
    const { queries, ...asked } = readSearchBody(body)
    const options = { ...asked, engine: params.engine ?? asked.engine, signal: context.signal }
    const replies = await Promise.all(
      queries.map((query) => search({ services, caller: context.caller }, query, options)),
    )
    context.usage = usageOf({ searches: replies.length })
    const lists = replies.map(({ results }) => results)
    return {
      object: 'search',
      results: (lists.length > 1 ? mergeByRank(lists, asked.count) : lists.flat()).map((result) => ({
        ...result,
        date: result.date ?? null,
        last_updated: null,
      })),
      query: replies.map(({ query }) => query).join('\n'),
      engine: [...new Set(replies.map(({ engine }) => engine))].join('+'),
      cached: replies.every(({ cached }) => cached),
      retrieved_at: replies.map(({ retrievedAt }) => retrievedAt).sort()[0],
      notice: replies.find(({ notice }) => notice)?.notice,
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
    const { nextIndex, totalLength, retrievedAt, readBy, ...page } = await fetchContent(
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
    return { ...page, next_index: nextIndex, total_length: totalLength, read_by: readBy, retrieved_at: retrievedAt }
  })
}
