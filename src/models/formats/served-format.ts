import type { IncomingHttpHeaders } from 'node:http'
import type { DoornoteError } from '../../core/error.ts'
import type { CiteEvent, TurnEvent, TurnResult } from '../../core/event.ts'
import type { JsonObject } from '../../core/json.ts'
import type { TurnRequest } from '../../core/request.ts'
import type { ServerTools } from '../../core/tool.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import type { PassthroughRequest } from './called-format.ts'
import type { ShowsTool } from './hidden-calls.ts'

export interface ReplyChannel {
  json(text: string): void
  /** The first write sends the headers. Writes in the same tick are sent together. The default is server-sent events. */
  write(frames: string, mediaType?: string): void
  drained(): Promise<void> | undefined
}

/** A stream of JSON chunks, in the framing that the client asked for. */
export interface ChunkSink {
  send(json: string): void
  end(): void
}

export interface ServeContext {
  requestId: string
  headers: IncomingHttpHeaders
  /** The URL's path parameters, decoded, by their names in the route. */
  params: Record<string, string | undefined>
  query: Record<string, string | string[] | undefined>
  /** The seals and stored turns of the caller's key. With `store` false, state stays in memory. */
  sessionStore(store: boolean): SessionStore
  trace: boolean
}

/** Converts a turn's events to a reply. It writes nothing before the first event, so early errors set the status. */
export interface ReplyWriter {
  emit(event: TurnEvent): void
  keepAlive(): void
  /** Stores what later turns need, then writes the stream's end or the whole body. */
  finish(result: TurnResult): Promise<void>
  /** Ends a stream that has begun with the format's own error. */
  fail(error: DoornoteError): void
}

/** A request whose top-level shape is valid. Its history is converted only if it cannot pass through. */
export interface ServedRequest {
  readonly model: string
  readonly stream: boolean
  readonly serverTools: ServerTools
  /** Set when the search was declared by Chat Completions' `web_search_options`. */
  readonly byOptions?: boolean
  /** The field, if any, that turns on a provider-specific search, which we can only forward. */
  readonly vendorSearchField?: string | undefined
  /** False when it holds a seal or an id of ours, or anything else that only we can resolve. */
  readonly canPassThrough: boolean
  /** Set where the format has no place for a server call, so that no reply shows one. */
  readonly hidesServerCalls?: true
  /** Set where the format's own writer stores a turn under the ids of the client's calls. */
  readonly storesTurnsWithCalls?: true
  /** With `hidesServerCalls`: the text that the client is shown for a citation, if that is not a link. */
  readonly citeText?: ((event: CiteEvent) => string) | undefined
  /** Headers that go on to an upstream of the same format. */
  readonly headers?: Record<string, string>
  /** For a format with stored state: looks it up, and returns the request to pass through, if that is possible. */
  passthrough?(original: PassthroughRequest): Promise<PassthroughRequest | undefined>
  /** `takesAnyTool` says that the model can be given the hosted tools that we cannot run. */
  read(takesAnyTool?: boolean): Promise<TurnRequest>
  /** Whether the client recognizes this error only as a stream event, so a stream must be started for it. */
  failsInStream?(error: DoornoteError): boolean
  /** By default every tool is shown. */
  writer(channel: ReplyChannel, shows?: ShowsTool): ReplyWriter
}

/** Validates a request. Fails with `invalid_request`, naming the field. `body` no longer holds the `doornote` options. */
export type OpenRequest = (body: JsonObject, context: ServeContext) => ServedRequest
