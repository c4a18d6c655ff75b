import { isObject, type JsonObject, objectsIn, stringIn } from '../../../core/json.ts'
import type { Opaque, ServerCallPart, ServerResultPart } from '../../../core/message.ts'
import type { Source } from '../../../core/source.ts'
import { type Item, SEARCH_RESULTS, SEARCH_SOURCES } from './wire.ts'

/** Clients refuse any action but OpenAI's three, so a document search is a `search`, and a filter a `find_in_page`. */
function actionOf({ tool, input: { query, url = '', code } }: ServerCallPart, sources: readonly Source[]): JsonObject {
  if (tool === 'filter_sources') return { type: 'find_in_page', url: sources[0]?.url ?? '', pattern: code ?? '' }
  if (tool === 'fetch_url') return query ? { type: 'find_in_page', url, pattern: query } : { type: 'open_page', url }
  return { type: 'search', query: query ?? '', queries: query ? [query] : [] }
}

/** The fields of a finished `web_search_call`. One with no result was cut short. */
export function writeSearch(call: ServerCallPart, result: ServerResultPart | undefined, include: readonly string[]) {
  const sources = result?.sources ?? []
  const action = actionOf(call, sources)
  const fields: JsonObject = { status: result ? (result.error ? 'failed' : 'completed') : 'incomplete', action }
  if (action.type === 'search' && include.includes(SEARCH_SOURCES)) {
    action.sources = sources.map(({ url }) => ({ type: 'url', url }))
  }
  if (include.includes(SEARCH_RESULTS)) {
    fields.results = sources.map(({ url, title, passages }) => ({
      type: 'text_result',
      url,
      title,
      snippet: passages.map(({ text }) => text).join('\n'),
    }))
  }
  if (result?.error) fields.error = result.error
  return fields
}

export function sourcesIn(entries: readonly JsonObject[], retrievedAt = ''): Source[] {
  const sources = new Map<string, Source>()
  for (const entry of entries) {
    const url = stringIn(entry.url)
    if (!url) continue
    const known = sources.get(url)
    const text = stringIn(entry.snippet)
    const title = stringIn(entry.title) ?? known?.title ?? url
    sources.set(url, { number: 0, url, title, retrievedAt, passages: text ? [{ text }] : (known?.passages ?? []) })
  }
  return [...sources.values()]
}

export function inputOf(item: Item): Pick<ServerCallPart, 'tool' | 'input'> {
  const { type, url, pattern, query, queries } = isObject(item.action) ? item.action : ({} as JsonObject)
  // vLLM calls its `find_in_page` just `find`.
  if (type === 'open_page' || type === 'find_in_page' || type === 'find') {
    return { tool: 'fetch_url', input: { url: stringIn(url), query: stringIn(pattern) } }
  }
  return { tool: 'web_search', input: { query: stringIn(query) ?? stringIn([queries].flat().join('; ')) } }
}

/** A `web_search_call` that someone else ran, as far as its item shows it. */
export function readSearch(item: Item, id: string, opaque: Opaque | undefined, retrievedAt = '') {
  const { tool, input } = inputOf(item)
  const call: ServerCallPart = { type: 'server_call', id, tool, input, ...(opaque && { opaque }) }
  const result: ServerResultPart = { type: 'server_result', callId: id, tool, sources: [] }
  if (item.status === 'failed' || item.status === 'incomplete') {
    result.error = { code: tool === 'fetch_url' ? 'page_unreachable' : 'search_failed', message: 'No cause was given.' }
  } else {
    const listed = objectsIn(isObject(item.action) && item.action.sources)
    result.sources = sourcesIn([{ url: input.url }, ...listed, ...objectsIn(item.results)], retrievedAt)
  }
  return { call, result }
}
