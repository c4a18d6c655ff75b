import type { SearchOptions, SearchReply } from '../retrieval/search/searcher.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { checkCollections, checkTool } from '../runtime/access/permissions.ts'
import type { Core } from './core.ts'

export interface PlainSearch extends Omit<SearchOptions, 'caller'> {
  /** Searches these private collections instead of the web. */
  collections?: readonly string[] | undefined
}

/** A search that no model asked for: titles, URLs and snippets, with no page read. */
export async function search(core: Core, caller: Caller, query: string, options: PlainSearch): Promise<SearchReply> {
  const { collections, count, signal } = options
  if (!collections?.length) {
    checkTool('web_search', caller)
    return core.services.searcher.search(query, { ...options, caller })
  }
  checkCollections(collections, caller)
  const results = await (await core.services.collections()).search(query, { collections, count, signal })
  return { query, results, engine: 'documents', cached: false, retrievedAt: new Date().toISOString(), masked: [] }
}
