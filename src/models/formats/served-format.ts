import type { IncomingHttpHeaders } from 'node:http'
import type { DoornoteError } from '../../core/error.ts'
import type { TurnEvent, TurnResult } from '../../core/event.ts'
import type { JsonObject } from '../../core/json.ts'
import type { TurnRequest } from '../../core/request.ts'
import type { ServerTools } from '../../core/tool.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import type { PassthroughRequest } from './called-format.ts'

/** The way back to a client: one JSON body, or server-sent events. */
export interface ReplyChannel {
  json(text: string): void
  /** The first write sends the headers. Writes made in one go leave as one packet. */
  write(frames: string): void
  /** A promise while the client is behind. */
  drained(): Promise<void> | undefined
}

export interface ServeContext {
  requestId: string
  headers: IncomingHttpHeaders
  /** The URL's path parameters, decoded, by their names in the route. */
  params: Record<string, string | undefined>
  query: Record<string, string | string[] | undefined>
  /** Seals and stored turns of the caller's key. With `store` false, what is kept stays in memory. */
  sessionStore(store: boolean): SessionStore
  /** Whether the client asked to see each step of the turn. */
  trace: boolean
}

/** Turns a turn's events into a reply. It writes nothing before its first event, so an early failure keeps its status. */
export interface ReplyWriter {
  emit(event: TurnEvent): void
  /** Writes something that the format's clients take as a sign of life. */
  keepAlive(): void
  /** Keeps what later turns need, then writes the stream's end or the whole body. */
  finish(result: TurnResult): Promise<void>
  /** Ends a stream that has begun with the format's own error. */
  fail(error: DoornoteError): void
}

/** A request whose outline has been checked. Its history is converted only if it cannot pass through. */
export interface ServedRequest {
  readonly model: string
  readonly stream: boolean
  readonly serverTools: ServerTools
  /** Set when the search was declared by Chat Completions' `web_search_options`. */
  readonly byOptions?: boolean
  /** The field, if any, that switches on a provider's own search in a way that we can only hand on. */
  readonly vendorSearchField?: string | undefined
  /** False when it holds a seal or an id of ours, or anything else that only we can resolve. */
  readonly canPassThrough: boolean
  /** Headers that go on to an upstream of the same format. */
  readonly headers?: Record<string, string>
  /** For a format with stored state: the request as it may pass once that is looked up, if it still may. */
  passthrough?(original: PassthroughRequest): Promise<PassthroughRequest | undefined>
  /** `takesAnyTool` says that the model can be given the hosted tools that we cannot run. */
  read(takesAnyTool?: boolean): Promise<TurnRequest>
  /** Whether the client knows this failure only as an event, so that a stream must be begun for it. */
  failsInStream?(error: DoornoteError): boolean
  writer(channel: ReplyChannel): ReplyWriter
}

/** Validates a request. Fails with `invalid_request`, naming the field. `body` no longer holds the `doornote` options. */
export type OpenRequest = (body: JsonObject, context: ServeContext) => ServedRequest
