import { DoornoteError } from '../core/error.ts'
import { isObject, parseObject } from '../core/json.ts'
import type { SearchDeclaration } from '../core/tool.ts'
import { tracedToolCall } from '../runtime/tracing/trace.ts'
import { fetchUrl } from './fetch-url.ts'
import { ClientHistory } from './guard/client-history.ts'
import { PrivateTextGuard } from './guard/private-text-guard.ts'
import { renderFailure, renderForClient } from './render-sources.ts'
import type { RetrievalContext, SearchRequest } from './retrieve.ts'
import { searchDocuments } from './search-documents.ts'
import { webSearch } from './web-search.ts'

/** A tool as it is described to a model. */
export interface ToolDefinition {
  name: string
  description: string
  /** JSON Schema. */
  parameters: { type: 'object'; [keyword: string]: unknown }
}

export interface CallOptions {
  signal?: AbortSignal | null | undefined
}

/** The tools of one conversation, independent of any SDK. They remember the private text that they have returned. */
export interface Tools {
  readonly definitions: ToolDefinition[]
  has(name: string): boolean
  /** `input` is the model's arguments, as an object or as JSON. A failure is a result; only an abort rejects. */
  call(name: string, input: unknown, options?: CallOptions): Promise<{ text: string; isError: boolean }>
}

/** The tools for a model that runs in the client. Pass the same `history` to serve one model over several requests. */
export function clientTools(
  { services, caller }: RetrievalContext,
  { collections = [], domains, location }: SearchDeclaration & Pick<SearchRequest, 'collections'>,
  history = new ClientHistory(),
): Tools {
  const today = services.today(location?.timezone)
  const guard = new PrivateTextGuard(history, { services, caller })
  const context = { services, caller, guard, collections, question: '', today }
  const tools = [
    ...(caller.mayUseTool('web_search') ? [webSearch({ domains, location }, context)] : []),
    ...(caller.mayUseTool('fetch_url') ? [fetchUrl({ domains }, context)] : []),
    ...(caller.mayUseTool('search_documents') && collections.length > 0 ? [searchDocuments(collections, context)] : []),
  ]
  const find = (name: string) => tools.find(({ definition }) => definition.name === name)

  return {
    definitions: tools.map(({ definition: { name, description = '', parameters } }) => ({
      name,
      description,
      parameters: { ...parameters, type: 'object', additionalProperties: false },
    })),
    has: (name) => find(name) !== undefined,
    async call(name, given, { signal } = {}) {
      try {
        const tool = find(name)
        if (!tool) throw new DoornoteError('not_found', `There is no tool named ${JSON.stringify(name)}.`)
        const input = typeof given === 'string' ? parseObject(given) : given
        const result = await tracedToolCall(caller.trace, name, () =>
          tool.run(isObject(input) ? input : {}, signal ?? undefined),
        )
        const output = result.toOutput(Number.POSITIVE_INFINITY)
        const fromConfiguredEngine = name === 'web_search' && !services.searcher.isKeyless
        for (const source of output.sources) history.add(source, fromConfiguredEngine)
        await guard.remember(output.sources)
        return { text: renderForClient(output), isError: false }
      } catch (error) {
        if (!(error instanceof DoornoteError)) throw error
        return { text: renderFailure(error), isError: true }
      }
    },
  }
}
