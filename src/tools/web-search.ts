import type { FunctionTool, SearchDeclaration } from '../core/tool.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { readTopPages } from './read-top-pages.ts'
import { search } from './retrieve.ts'
import { listSources, selectSources } from './select-sources.ts'
import { defineTool, type ServerTool, type ToolContext } from './server-tool.ts'
import { numberArgument, requiredQuery } from './tool-input.ts'
import { unreadNotice } from './unread-notice.ts'

export const DEFAULT_RESULTS = 5
export const MAX_RESULTS = 20
export const TOKENS_BY_CONTEXT_SIZE = { low: 600, medium: 1500, high: 4000 }
export const QUERY_PROPERTY = { type: 'string', description: 'A few keywords, in the language of the pages wanted' }

/** The date has no time of day, so a prompt cache stays valid all day. */
export function searchDefinition(today: string, declared: SearchDeclaration = {}): FunctionTool {
  const { name = 'web_search', description = 'Search the web for current facts and their sources.' } = declared
  return defineTool(name, `${description} Today's date is ${today}.`, {
    query: QUERY_PROPERTY,
    top_n: { type: 'integer', description: `How many results (default ${DEFAULT_RESULTS})` },
  })
}

export function webSearch(declared: SearchDeclaration, context: ToolContext): ServerTool {
  const { registry, question, today, fresh, store } = context
  const { domains, location, recency, maxUses, maxResults, contextSize = 'medium' } = declared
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
      const request = { count, domains, location, recency, fresh, store, signal }
      const reply = await search(context, requiredQuery(input), request)
      const { query, engine, cached, masked } = reply
      const candidates = registry ? await readTopPages(context, reply, request) : []
      return {
        report: { engine, cached, masked },
        toOutput(maxTokens) {
          const sources = registry
            ? selectSources(candidates, { query, question, maxTokens, registry })
            : listSources(reply, { isSnippet: true })
          return { sources, notice: `${noticeOf(reply)} ${unreadNotice(sources, candidates)}`.trim() }
        },
      }
    },
  }
}

function noticeOf({ masked, results }: SearchReply): string {
  return [
    ...(masked.length > 0 ? [`Personal data (${masked.join(', ')}) was taken out of the query.`] : []),
    ...(results.length === 0 ? ['The search found no results. Try other words.'] : []),
  ].join(' ')
}
