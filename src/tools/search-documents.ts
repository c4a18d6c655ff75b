import type { SearchDeclaration } from '../core/tool.ts'
import { search } from './retrieve.ts'
import { type Candidate, listSources, type SearchHits, selectSources } from './select-sources.ts'
import { defineTool, type ServerTool, type ToolContext } from './server-tool.ts'
import { requiredQuery } from './tool-input.ts'
import { unreadNotice } from './unread-notice.ts'
import { QUERY_PROPERTY, TOKENS_BY_CONTEXT_SIZE } from './web-search.ts'

const DOCUMENT_RESULTS = 8

export function searchDocuments(
  collections: readonly string[],
  context: ToolContext,
  contextSize: SearchDeclaration['contextSize'] = 'medium',
  count = DOCUMENT_RESULTS,
): ServerTool {
  const { registry, question } = context
  const description = `Search the user's private documents (${collections.join(', ')}).`
  return {
    definition: defineTool('search_documents', description, { query: QUERY_PROPERTY }),
    preferredTokens: TOKENS_BY_CONTEXT_SIZE[contextSize],
    async run(input, signal) {
      const query = requiredQuery(input)
      const reply = await search(context, query, { collections, count, signal })
      return {
        toOutput(maxTokens) {
          const sources = registry
            ? selectSources(groupByDocument(reply), { query, question, maxTokens, registry })
            : listSources(reply, { private: true })
          const notice =
            reply.results.length === 0 ? 'No document matched. Try other words.' : unreadNotice(sources, reply.results)
          return { sources, notice: [notice, reply.notice].filter(Boolean).join(' ') || undefined }
        },
      }
    },
  }
}

/** Rows of different tables stay in different groups, so no row is shown under the wrong header. */
function groupByDocument({ results, retrievedAt }: SearchHits): Candidate[] {
  const groups = new Map<string, Candidate>()
  for (const { url, title, snippet, context, collection } of results) {
    const key = `${url}\n${context ?? ''}`
    const group = groups.get(key)
    if (group) group.text = `${group.text ?? ''}\n\n${snippet}`
    else
      groups.set(key, { url, title, snippet, context, retrievedAt, private: true, ...(collection && { collection }) })
  }
  return [...groups.values()]
}
