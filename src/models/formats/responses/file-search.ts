import * as z from 'zod'
import { type JsonObject, objectsIn, stringIn } from '../../../core/json.ts'
import type { Message, ServerCallPart, ServerResultPart } from '../../../core/message.ts'
import type { Citation, Source } from '../../../core/source.ts'
import type { ServerTools } from '../../../core/tool.ts'
import { withoutFragment } from '../../../core/without-fragment.ts'
import { parseRequest } from '../parse-request.ts'
import type { Item } from './wire.ts'

export const FILE_SEARCH = 'file_search'
const FILE_SEARCH_RESULTS = 'file_search_call.results'

const unsupported = 'is not supported on collections. Take it out'
const FileSearchOptions = z.object({
  vector_store_ids: z.array(z.string().min(1).max(200)).min(1).max(100),
  max_num_results: z.int().min(1).max(50).nullish(),
  filters: z.null(unsupported).optional(),
  ranking_options: z.object({ score_threshold: z.literal(0, unsupported).nullish() }).nullish(),
})

/** A `file_search` over OpenAI's own stores, whose ids start with `vs_`, stays the provider's. */
export function isOwnFileSearch({ type, vector_store_ids: ids }: JsonObject): boolean {
  const isProviders = Array.isArray(ids) && ids.length > 0 && ids.every((id) => String(id).startsWith('vs_'))
  return type === FILE_SEARCH && !isProviders
}

export function readFileSearchTools(declared: readonly { tool: JsonObject; at: string }[]): ServerTools {
  const tools = declared.flatMap(({ tool, at }) =>
    isOwnFileSearch(tool) ? parseRequest(FileSearchOptions, tool, at) : [],
  )
  if (tools.length === 0) return {}
  return {
    collections: tools.flatMap((tool) => tool.vector_store_ids),
    maxDocumentResults: tools[0]?.max_num_results ?? undefined,
  }
}

const fileOf = ({ url, title }: Pick<Source, 'url' | 'title'>) => ({
  // A file's id is its address, which `/v1/fetch` opens.
  file_id: withoutFragment(url),
  filename: title.replace(/(?: > |, (?:page \d|slide \d|sheet |row \d)).*/s, ''),
})

/** The fields of a finished `file_search_call`. It has no score that means more than its order, so `score` is 1 / rank. */
export function writeFileSearch(
  call: ServerCallPart,
  result: ServerResultPart | undefined,
  include: readonly string[],
) {
  const results = (result?.sources ?? []).map((source, index) => ({
    ...fileOf(source),
    score: 1 / (index + 1),
    text: source.passages.map(({ text }) => text).join('\n'),
    attributes: { url: source.url, title: source.title },
  }))
  return {
    status: result ? (result.error ? 'failed' : 'completed') : 'incomplete',
    queries: call.input.query ? [call.input.query] : [],
    results: include.includes(FILE_SEARCH_RESULTS) ? results : null,
    ...(result?.error && { error: result.error }),
  }
}

/** A `file_search_call` whose turn is not stored, as far as its item shows it. */
export function readFileSearch(item: Item, id: string): [ServerCallPart, ServerResultPart] {
  const tool = 'search_documents'
  const sources = objectsIn(item.results).flatMap(({ file_id, filename, text }): Source[] => {
    const url = stringIn(file_id)
    const passages = typeof text === 'string' ? [{ text }] : []
    return url ? [{ number: 0, url, title: stringIn(filename) ?? url, retrievedAt: '', passages, private: true }] : []
  })
  const error = { code: 'search_failed', message: 'No cause was given.' } as const
  const hasFailed = item.status === 'failed' || item.status === 'incomplete'
  return [
    { type: 'server_call', id, tool, input: { query: [item.queries].flat().join('; ') } },
    { type: 'server_result', callId: id, tool, sources, ...(hasFailed && { error }) },
  ]
}

/** The files that document searches have found in a conversation. A citation of one is a `file_citation`. */
export class FoundFiles {
  readonly #ids = new Set<string>()

  constructor(history: readonly Message[]) {
    for (const { parts } of history) for (const part of parts) if (part.type === 'server_result') this.add(part)
  }

  add({ tool, sources }: ServerResultPart): void {
    if (tool === 'search_documents') for (const { url } of sources) this.#ids.add(withoutFragment(url))
  }

  /** The fields that turn a link's annotation, which starts at `index`, into a `file_citation`. */
  annotationFor(citation: Citation, index: number): JsonObject | undefined {
    return this.#ids.has(withoutFragment(citation.url))
      ? { type: 'file_citation', ...fileOf(citation), index }
      : undefined
  }
}
