import type { FunctionTool, SearchDeclaration } from '../core/tool.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { searchAndRead } from './read-top-pages.ts'
import { search } from './retrieve.ts'
import { FILTER_PROPERTIES, readFilters } from './search-filters.ts'
import { listSources, selectSources } from './select-sources.ts'
import { defineTool, type ServerTool, type ToolContext } from './server-tool.ts'
import { numberArgument, requiredQuery } from './tool-input.ts'
import { unreadNotice } from './unread-notice.ts'

export const DEFAULT_RESULTS = 5
export const MAX_RESULTS = 20
export const TOKENS_BY_CONTEXT_SIZE = { low: 600, medium: 1500, high: 4000 }
export const QUERY_PROPERTY = { type: 'string', description: 'A few keywords, in the language of the pages wanted' }
const LANGUAGE_ADVICE = 'Search in the language that the sources are likely written in.'

/** The date has no time of day, so a prompt cache stays valid all day. */
export function searchDefinition(today: string, declared: SearchDeclaration = {}): FunctionTool {
  const { name = 'web_search', description = 'Search the web for current facts and their sources.' } = declared
  return defineTool(name, `${description} ${LANGUAGE_ADVICE} Today's date is ${today}.`, {
    query: QUERY_PROPERTY,
    top_n: { type: 'integer', description: `How many results (default ${DEFAULT_RESULTS})` },
    ...FILTER_PROPERTIES,
  })
}

export function webSearch(declared: SearchDeclaration, context: ToolContext): ServerTool {
  const { registry, question, today, fresh, store } = context
  const { domains, location, maxUses, maxResults, contextSize = 'medium' } = declared
  return {
    definition: searchDefinition(today, declared),
    preferredTokens: TOKENS_BY_CONTEXT_SIZE[contextSize],
    maxUses,
    async run(input, signal) {
      const count = Math.min(
        numberArgument(input, 'top_n', 1) ?? maxResults ?? DEFAULT_RESULTS,
        maxResults ?? MAX_RESULTS,
        MAX_RESULTS,
      )
      const { recency, language, sites, ignored } = readFilters(input, declared.recency)
      const isFiltered = recency !== declared.recency || language !== undefined || sites.length > 0
      const request = { count, domains, sites, location, recency, language, fresh, store, signal }
      const asked = requiredQuery(input)
      const { reply, candidates } = registry
        ? await searchAndRead(context, asked, request)
        : { reply: await search(context, asked, request), candidates: [] }
      const { query, engine, cached, masked } = reply
      return {
        report: { engine, cached, masked },
        toOutput(maxTokens) {
          const sources = registry
            ? selectSources(candidates, { query, question, maxTokens, registry })
            : listSources(reply, { isSnippet: true })
          return {
            sources,
            notice: `${noticeOf(reply, isFiltered, ignored)} ${unreadNotice(sources, candidates)}`.trim(),
          }
        },
      }
    },
  }
}

function noticeOf({ masked, results }: SearchReply, isFiltered: boolean, ignored: readonly string[]): string {
  return [
    ...(masked.length > 0 ? [`Personal data (${masked.join(', ')}) was taken out of the query.`] : []),
    ...ignored.map((name) => `"${name}" could not be read, and was not applied.`),
    ...(results.length === 0
      ? [`The search found no results. Try other words${isFiltered ? ', or no filters' : ''}.`]
      : []),
  ].join(' ')
}
