import type { EventSink, RoundEnd, Usage } from '../../core/event.ts'
import type { JsonObject } from '../../core/json.ts'
import type { Opaque } from '../../core/message.ts'
import type { ModelRequest } from '../../core/request.ts'
import type { HttpReply } from '../../runtime/http-client.ts'
import type { ChunkSink, ReplyChannel } from './served-format.ts'

/** Where a provider departs from its format. */
export type Quirk =
  /** Chat templates that refuse any system message but a single first one. */
  | 'one_system_message'
  /** A named `tool_choice` silently becomes `auto`. */
  | 'forces_by_required'
  | 'no_tool_choice'
  /** Unknown keys on a message are refused. */
  | 'strict_messages'
  /** Mistral's fields, call ids and order of roles. */
  | 'mistral'
  | 'needs_reasoning_content'
  | 'needs_thought_signature'
  | 'max_completion_tokens'
  /** `max_completion_tokens` is ignored. */
  | 'max_tokens'
  | 'no_seed_or_frequency_penalty'
  /** Thinking is switched off by `thinking`, and not by an effort. */
  | 'thinking_switch'

/** What a local server tells about a model. What it does not tell is absent. */
export interface ModelFacts {
  /** The largest context that a request can have, in tokens. */
  size?: number | undefined
  /** The context that the model is loaded with, or would be, where a request may ask for another. */
  currentSize?: number | undefined
  /** The server can be told to refuse a prompt that does not fit, in place of truncating it. */
  refusesOverflow?: boolean
  /** The model's chat template does not support tools, so the server would drop them silently. */
  lacksTools?: boolean
}

export interface UpstreamRequest {
  /** Appended to the base URL. */
  path: string
  body: JsonObject
  /** `body` as JSON, where that is at hand. It is sent as it is unless the config changes the body. */
  bytes?: Buffer | undefined
  /** Converts `body` to what is sent, after the config has changed it. */
  encode?: (body: JsonObject) => JsonObject
  headers?: Record<string, string> | undefined
  signal: AbortSignal
}

/** One place that serves a model. */
export interface Upstream {
  readonly provider: string
  readonly model: string
  /** Set for Bedrock. */
  readonly region?: string | undefined
  /** Goes on each opaque value that this upstream hands out. */
  readonly issuer: string
  /** The config's `extra_body`, which `post` lays under each body. */
  readonly defaults?: JsonObject | undefined
  /** The config's `drop_params`, for a format whose fields have other names. */
  readonly dropped?: readonly string[] | undefined
  readonly quirks: ReadonlySet<Quirk>
  /** Whether it knows every kind of tool in the Responses format, and not only functions. */
  readonly takesAnyTool?: boolean | undefined
  accepts(opaque: Opaque | undefined): opaque is Opaque
  /** The words of a failure, less the keys that were sent here. */
  withoutSecrets(text: string): string
  /** Asks a local server about the model. It never fails. */
  probe(): Promise<ModelFacts>
  /** Tells the operator, once, that the model does not take an effort and is called without it. */
  noteDroppedEffort(effort: string): void
  /** Resolves on a 2xx. Any other status fails with the upstream's status and words, and its reply as the `cause`. */
  post(outgoing: UpstreamRequest): Promise<HttpReply>
}

/** A client's request that needs no translation. */
export interface PassthroughRequest {
  body: JsonObject
  bytes: Buffer | undefined
  headers: Record<string, string> | undefined
  /** What the client calls the model, which the reply must show. */
  modelName: string
  channel: ReplyChannel
  /** Set if the client streams, in a format whose body does not say so. */
  chunks?: ChunkSink | undefined
  signal: AbortSignal
  /** For a format that keeps its replies. It hears the whole reply before the client does, and gives the one to show. */
  onReply?(reply: JsonObject): Promise<JsonObject>
}

/** A wire format in which we are the client. */
export interface CalledFormat {
  /** One round. A reply that breaks off fails with `upstream_broken`. */
  call(request: ModelRequest, upstream: Upstream, sink: EventSink, signal: AbortSignal): Promise<RoundEnd>
  /** Hands a request in this same format on, and its reply back. */
  pass?(passthrough: PassthroughRequest, upstream: Upstream): Promise<Usage>
}
