import { documentsDefinition } from './definitions.ts'
import { selectSources } from './select-sources.ts'
import type { Candidate, ServerTool, ToolContext } from './server-tool.ts'
import { requiredText } from './tool-input.ts'
import { TOKENS_BY_CONTEXT_SIZE } from './web-search.ts'

export const DOCUMENT_RESULTS = 8
export const NO_DOCUMENTS = 'No document matched. Try other words.'

export function searchDocuments(collections: readonly string[], context: ToolContext): ServerTool {
  const { services, request, registry, question } = context
  return {
    definition: documentsDefinition(collections),
    wantedTokens: TOKENS_BY_CONTEXT_SIZE[request.serverTools.search?.contextSize ?? 'medium'],
    async gather(input, signal) {
      const query = requiredText(input, 'query')
      const results = await (await services.collections()).search(query, {
        collections,
        count: DOCUMENT_RESULTS,
        signal,
      })
      const retrievedAt = new Date().toISOString()
      const candidates = new Map<string, Candidate>()
      for (const { url, title, snippet, context: header } of results) {
        // Rows are kept apart by their table, so that none is read under another's header.
        const place = `${url}\n${header ?? ''}`
        const earlier = candidates.get(place)
        if (earlier) earlier.text = `${earlier.text ?? ''}\n\n${snippet}`
        else candidates.set(place, { url, title, snippet, context: header, retrievedAt, private: true })
      }
      return {
        present: (maxTokens) => ({
          sources: selectSources([...candidates.values()], { query, question, maxTokens, registry }),
          notice: results.length === 0 ? NO_DOCUMENTS : undefined,
        }),
      }
    },
  }
}
