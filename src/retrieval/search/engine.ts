import type { DomainRule } from '../../core/tool.ts'

export interface SearchResult {
  title: string
  url: string
  snippet: string
  /** When it was published, as the engine gave it. */
  date?: string
}

export type Recency = 'day' | 'week' | 'month' | 'year'

export interface EngineOptions {
  count: number
  recency?: Recency
  /** ISO 639-1. */
  language?: string
  /** ISO 3166-1 alpha-2, in upper case. */
  country?: string
  /** A hint: the rule is applied again to whatever comes back. */
  domains?: DomainRule
  signal: AbortSignal
}

export interface SearchEngine {
  readonly name: string
  /** Fails rather than return nothing, unless nothing really matched. */
  search(query: string, options: EngineOptions): Promise<SearchResult[]>
}
