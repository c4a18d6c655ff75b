import type { DomainRule, UserLocation } from '../../core/tool.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import type { Recency, SearchResult } from './engine.ts'

export interface SearchOptions {
  caller: Caller
  count: number
  recency?: Recency | undefined
  language?: string | undefined
  location?: UserLocation | undefined
  /** Narrows the caller's own rules. */
  domains?: DomainRule | undefined
  /** Host names that a model wrote. They narrow `domains`, and may hold no personal data. */
  sites?: readonly string[] | undefined
  /** Asks only the engine of this name. */
  engine?: string | undefined
  /** Takes nothing older than 60 seconds. */
  fresh?: boolean | undefined
  /** Takes nothing older than this. 0 always asks the engine. */
  maxAgeSeconds?: number | undefined
  /** False keeps the results out of any cache but this process's memory. */
  store?: boolean | undefined
  signal?: AbortSignal | undefined
  /** Hears the masked query before the cache and the caps do, and again with each engine that it goes on to. */
  onAsk?: ((query: string, engine?: string) => void) | undefined
}

export interface SearchReply {
  /** The query as it was sent, after masking. */
  query: string
  results: SearchResult[]
  /** The engine that answered; several, joined by `+`, when results were merged. */
  engine: string
  cached: boolean
  /** When the engine answered, in ISO 8601. */
  retrievedAt: string
  /** The kinds of personal data that were masked. */
  masked: string[]
  /** Says that a collection was searched by words only, and why. */
  notice?: string
  /** The answer may change within minutes, so its pages too must be fresh. */
  timeSensitive?: boolean
}

export interface EngineHealth {
  name: string
  type: string
  /** `resting` is the status API's value for a cooldown. */
  state: 'untried' | 'ok' | 'resting' | 'failing'
  /** With the state `ok` or `untried`, the engine refused the last query alone. */
  lastError?: string
  lastAnsweredAt?: string
  restingUntil?: string
}

/** Search with everything that surrounds an engine: masking, cache, budgets, fail-over and domain rules. */
export interface Searcher {
  search(query: string, options: SearchOptions): Promise<SearchReply>
  /** The query as it would be sent. One that would be refused is returned unchanged. */
  mask(query: string): string
  /** Refuses a filter that a model wrote if it holds personal data. `search` does this for its `sites`. */
  checkDomains(domains: readonly string[]): void
  /** Whether an anonymous service may answer. Its results are no more trusted than any public page. */
  readonly isKeyless: boolean
  health(): EngineHealth[]
  close(): Promise<void>
}
