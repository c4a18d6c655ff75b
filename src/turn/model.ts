import type { EventSink, RoundEnd } from '../core/event.ts'
import type { Opaque } from '../core/message.ts'
import type { ModelRequest } from '../core/request.ts'

/** A model as the loop sees it, whatever serves it. Its limits change when a fallback takes over. */
export interface Model {
  /** Set where there is no model, and the loop only searches. */
  readonly isAbsent?: true
  /** Its size in tokens; `large` where only that much is known. */
  readonly contextWindow: number | 'large' | undefined
  readonly maxOutputTokens: number | undefined
  /** The limit for a client that sets none. */
  readonly defaultOutputTokens: number | undefined
  readonly maxRounds: number
  readonly callsTools: boolean
  readonly callsToolsUnderSchema: boolean
  /** It may write an answer where a call or a query is wanted, so such replies are streamed, to be stopped early. */
  readonly mayIgnoreInstructions?: boolean
  noteIgnoredForcing?(): void
  accepts(opaque: Opaque | undefined): boolean
  /** `write` is called for each attempt, so that the request fits the deployment that gets it. */
  call(write: () => ModelRequest, sink: EventSink, signal: AbortSignal): Promise<RoundEnd>
}
