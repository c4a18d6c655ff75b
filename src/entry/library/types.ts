import type { ConfigInput } from '../../config/schema.ts'
import type { DomainRule, UserLocation } from '../../core/tool.ts'
import type { Question } from '../../gateway/ask.ts'
import type { PendingAnswer } from '../../gateway/pending-answer.ts'
import type { SearchEngine } from '../../retrieval/search/engine.ts'
import type { SearchReply } from '../../retrieval/search/searcher.ts'
import type { Tools } from '../../tools/client-tools.ts'
import type { FetchedPage, FetchOptions } from '../../tools/fetch-content.ts'
import type { SearchRequest } from '../../tools/retrieve.ts'

/** A search of your own. Masking, the cache, domain rules, the deadline and fail-over apply to it too. */
export type OwnEngine = SearchEngine['search'] | SearchEngine

/** A config file, or the config's keys. With neither, models and engines come from their usual variables. */
export interface DoornoteOptions extends Omit<ConfigInput, 'engines'> {
  /** The path of a Doornote or LiteLLM file. Of the config's keys, only engines of your own may be given with it. */
  config?: string
  /** Tried in order. */
  engines?: readonly (NonNullable<ConfigInput['engines']>[number] | OwnEngine)[]
  /** In place of `process.env`. */
  env?: Readonly<Record<string, string | undefined>>
  /** Receives config warnings, and where keyless queries go. By default each is a line on stderr. */
  onNotice?: (notice: string) => void
}

export interface ToolsOptions {
  /** Private collections to search. */
  collections?: readonly string[]
  /** Narrows the config's own rule. */
  domains?: DomainRule
  location?: UserLocation
}

export interface SearchOptions extends ToolsOptions, Pick<SearchRequest, 'recency' | 'engine' | 'fresh' | 'signal'> {
  /** How many results: 5 by default, and at most 100. */
  topN?: number
  /** ISO 639-1. By default it is detected from the query. */
  language?: string
}

export interface AskOptions extends ToolsOptions, Omit<Question, 'text' | keyof ToolsOptions> {
  signal?: AbortSignal
}

/** Every failure is a `DoornoteError`, or the reason of the `signal` that stopped the call. */
export interface Doornote {
  /**
   * Searches the web, or `collections` instead. No page is read.
   *
   * @example const { results } = await doornote.search('서울 날씨', { topN: 3, recency: 'day' })
   */
  search(query: string, options?: SearchOptions): Promise<SearchReply>
  /**
   * Reads a page or file as Markdown. With `query`, it gives the passages that answer it.
   *
   * @example const { title, content, truncated } = await doornote.fetch('https://example.com', { query: 'price' })
   */
  fetch(url: string, options?: FetchOptions): Promise<FetchedPage>
  /**
   * Has a model search, read and answer, with citations.
   *
   * @example const { text, citations } = await doornote.ask('When is high tide?', { model: 'ollama/qwen3' })
   * @example for await (const event of doornote.ask('Why?').stream()) if (event.type === 'text') show(event.text)
   */
  ask(question: string, options?: AskOptions): PendingAnswer
  /**
   * The tools for one conversation of a model that you run yourself. The SDK adapters are made of these.
   *
   * @example const { text } = await doornote.tools().call('web_search', { query: 'tide times' })
   */
  tools(options?: ToolsOptions): Tools
  /** Ends connections, workers and the servers of `mcp` engines. */
  close(): Promise<void>
}
