import type { SearchDeclaration } from '../core/tool.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { DEFAULT_RESULTS, MAX_RESULTS, searchDefinition } from './definitions.ts'
import { refusePrivateText } from './private-guard.ts'
import { readTopPages } from './read-top-pages.ts'
import { selectSources } from './select-sources.ts'
import type { ServerTool, ToolContext } from './server-tool.ts'
import { numberArgument, requiredText } from './tool-input.ts'

export const TOKENS_BY_CONTEXT_SIZE = { low: 600, medium: 1500, high: 4000 }

export function webSearch(declared: SearchDeclaration, context: ToolContext): ServerTool {
  const { services, caller, request, registry, question, today } = context
  const { domains, location, recency, maxUses, contextSize = 'medium' } = declared
  return {
    definition: searchDefinition(today, declared),
    wantedTokens: TOKENS_BY_CONTEXT_SIZE[contextSize],
    maxUses,
    async gather(input, signal) {
      const asked = requiredText(input, 'query')
      refusePrivateText(asked, context)
      const count = Math.min(numberArgument(input, 'top_n', 1) ?? DEFAULT_RESULTS, MAX_RESULTS)
      const { fresh, store } = request
      const options = { caller, count, domains, location, recency, fresh, store, signal }
      const reply = await services.searcher.search(asked, options)
      const { query, engine, cached, masked } = reply
      const candidates = await readTopPages(reply, domains, context, signal)
      return {
        report: { engine, cached, masked },
        present: (maxTokens) => ({
          sources: selectSources(candidates, { query, question, maxTokens, registry }),
          notice: searchNotice(reply),
        }),
      }
    },
  }
}

/** What the model should know of a search, beside its results. */
export function searchNotice({ masked, results }: SearchReply): string {
  return [
    ...(masked.length > 0 ? [`Personal data (${masked.join(', ')}) was taken out of the query.`] : []),
    ...(results.length === 0 ? ['The search found no results. Try other words.'] : []),
  ].join(' ')
}
