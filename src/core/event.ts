import type { Extras, ForeignPart, Opaque, Part, ServerCallPart, ServerResultPart } from './message.ts'
import type { Citation, Source } from './source.ts'

/** Ends a claim, which is the text since the last `cite`. A sentence that cites nothing ends with no citations. */
export interface CiteEvent {
  type: 'cite'
  citations: Citation[]
  /** What the model wrote here, with the space before it. No `text` event holds it. */
  marker: string
  /** `number` is `[1]` and similar, `url` a bare address, and `link` a Markdown link. */
  markerKind: 'none' | 'number' | 'url' | 'link'
  /** Set in an answer that is JSON, which takes no link. `shown` stands in the marker's place, right after `claim`. */
  json?: { claim: string; shown: string }
}

/** How a search or fetch went, for traces. It is not part of the conversation. */
export interface CallReport {
  milliseconds: number
  engine?: string
  cached?: boolean
  /** The kinds of personal data that were masked in the query. */
  masked?: string[]
}

/**
 * What a model, and then a turn, emits. Parts never interleave: each `call_start` has its `call_end` before anything
 * else comes, and each run of `reasoning` ends with `reasoning_end`, which may also stand alone.
 */
export type TurnEvent =
  | { type: 'text'; text: string }
  /** What the text from here on carries in the upstream's own format, such as Responses' `phase`. */
  | { type: 'text_start'; extras: Extras }
  /** The model's signature on the text before it. No client is shown it. */
  | { type: 'text_signature'; opaque: Opaque }
  | CiteEvent
  | { type: 'reasoning'; text: string }
  | { type: 'reasoning_end'; opaque?: Opaque }
  | { type: 'call_start'; id: string; name: string }
  | { type: 'call_delta'; arguments: string }
  | { type: 'call_end'; opaque?: Opaque }
  | { type: 'server_call'; call: ServerCallPart }
  | { type: 'server_result'; call: ServerCallPart; result: ServerResultPart; report?: CallReport }
  /** `forClient` marks a call that the client must answer. */
  | { type: 'foreign'; part: ForeignPart; forClient?: boolean }
  | { type: 'round_end'; usage: Usage; milliseconds: number }

export interface EventSink {
  emit(event: TurnEvent): void
  /** Returns a promise while there is backpressure. Await it between reads of an upstream. */
  drained(): Promise<void> | undefined
}

export interface Usage {
  /** Includes the cached tokens, read and written. */
  inputTokens: number
  /** Includes the reasoning tokens. */
  outputTokens: number
  cacheReadTokens: number
  cacheWriteTokens: number
  reasoningTokens: number
  searches: number
  fetches: number
}

export type StopReason = 'end' | 'tool_calls' | 'length' | 'stop_sequence' | 'refusal' | 'context_window' | 'pause'

/** How one call to a model ended. */
export interface RoundEnd {
  stopReason: StopReason
  stopSequence?: string
  /** Details of a refusal, in the upstream's own format. */
  extras?: Extras
  usage: Usage
}

export interface TurnResult extends RoundEnd {
  /** The assistant's whole turn, with text as the model wrote it. */
  parts: Part[]
  /** Every source of the conversation so far. */
  sources: Source[]
}

export function usageOf(counts: Partial<Usage> = {}): Usage {
  return {
    inputTokens: counts.inputTokens ?? 0,
    outputTokens: counts.outputTokens ?? 0,
    cacheReadTokens: counts.cacheReadTokens ?? 0,
    cacheWriteTokens: counts.cacheWriteTokens ?? 0,
    reasoningTokens: counts.reasoningTokens ?? 0,
    searches: counts.searches ?? 0,
    fetches: counts.fetches ?? 0,
  }
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    reasoningTokens: a.reasoningTokens + b.reasoningTokens,
    searches: a.searches + b.searches,
    fetches: a.fetches + b.fetches,
  }
}
