import type { DomainRule, ServerToolName } from '../../core/tool.ts'
import type { Trace } from '../tracing/trace.ts'

/** Something that was used and has a price, in US dollars. */
export type Use = { kind: 'search'; engine: string; price: number } | { kind: 'fetch'; price: number }

/** What a key may use. */
export interface Limits {
  requests_per_minute?: number
  searches_per_day?: number
  searches_per_person_per_day?: number
  fetches_per_day?: number
  /** In US dollars. */
  spend_per_day?: number
}

/** What is known of one request to the server, beside its key. */
export interface RequestScope {
  readonly requestId?: string
  /** Whom the key's holder says that it is for. */
  readonly person?: string | undefined
  readonly trace?: Trace | undefined
}

/** Whoever a request is for: a named key, or the one local user where there are no keys. */
export interface Caller extends RequestScope {
  readonly name: string
  readonly admin: boolean
  /** The gateway's rule and the key's own. A request can only add to them. */
  readonly domains: readonly DomainRule[]
  readonly limits: Limits
  mayUseModel(name: string): boolean
  mayUseTool(name: ServerToolName): boolean
  mayReadCollection(name: string): boolean
  /** Counts one request. Fails with `rate_limited` past the key's rate. Undefined where there is nothing to wait for. */
  admit(): Promise<void> | undefined
  /** Runs `work` if the day's caps allow the use, else fails with `budget_exceeded`. Failed work is not charged. */
  charge<T>(use: Use, work: () => Promise<T>): Promise<T>
  /** It costs nothing, and counts against no cap. */
  recordDocumentSearch(): void
  recordTokens(inputTokens: number, outputTokens: number): void
  /** This caller within one request, which is counted for its person. */
  within(scope: RequestScope): Caller
}
