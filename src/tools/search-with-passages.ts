import type { SearchResult } from '../retrieval/search/engine.ts'
import { searchAndRead } from './read-top-pages.ts'
import { joinPassages } from './render-sources.ts'
import type { RetrievalContext, SearchRequest } from './retrieve.ts'
import { selectSources } from './select-sources.ts'
import { SourceRegistry } from './source-registry.ts'

/** The results share one budget, so a page that answers well gets more than this. */
const TOKENS_PER_RESULT = 300

export interface ResultWithPassages extends Omit<SearchResult, 'snippet'> {
  /** The passages of the page that answer the query, or the engine's snippet where the page was not read. */
  content: string
}

/** A search as data for a program, with the top pages read and cut to their best passages as in the loop. */
export async function searchWithPassages(
  context: RetrievalContext,
  query: string,
  request: SearchRequest,
): Promise<ResultWithPassages[]> {
  const { reply, candidates } = await searchAndRead(context, query, request)
  const maxTokens = TOKENS_PER_RESULT * candidates.length
  const sources = selectSources(candidates, {
    query: reply.query,
    question: '',
    maxTokens,
    registry: new SourceRegistry(),
  })
  return candidates.map(({ url, requestedUrl = url, title, date }, index) => {
    const passages = joinPassages(sources[index]?.passages ?? [], '\n\n')
    // A page gets no passage where the others say the same, or say it better.
    const content = passages || (reply.results.find((result) => result.url === requestedUrl)?.snippet ?? '')
    return { url, title, date, content }
  })
}
