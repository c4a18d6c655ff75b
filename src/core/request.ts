import type { JsonObject } from './json.ts'
import type { Extras, Message } from './message.ts'
import type { ServerTools, Tool, ToolChoice } from './tool.ts'

export type ResponseFormat =
  { type: 'json' } | { type: 'json_schema'; schema: JsonObject; name?: string; description?: string; strict?: boolean }

export interface ReasoningSettings {
  /** `adaptive` leaves it to the model. */
  mode?: 'on' | 'off' | 'adaptive'
  budgetTokens?: number
  effort?: string
}

/** One call to a model. */
export interface ModelRequest {
  /** System text is a leading `system` message. More may follow anywhere. */
  messages: Message[]
  tools: Tool[]
  toolChoice?: ToolChoice
  parallelToolCalls?: boolean
  maxOutputTokens?: number
  temperature?: number
  topP?: number
  stop?: string[]
  responseFormat?: ResponseFormat
  reasoning?: ReasoningSettings
  /** Set only when the provider is to run these tools itself. */
  hosted?: ServerTools
  /** Whether some of `tools` are the client's. A call to any other is caught by the loop, whatever `toolChoice` says. */
  offersClientTools?: boolean
  /** Whether the client is streaming. The reply comes as events either way. */
  stream: boolean
  extras?: Extras
  /** Request headers, such as `anthropic-beta`, that go out only in the format that they came in. */
  headers?: Partial<Record<keyof Extras, Record<string, string>>>
}

/** One request of a client. It takes as many rounds with the model as its server tools need. */
export interface TurnRequest extends Omit<ModelRequest, 'hosted'> {
  serverTools: ServerTools
  /** After `max_rounds`: stop so that the client can resume, or have the model answer. */
  atRoundLimit: 'pause' | 'answer'
  /** A server call in the same round as a client's call runs at once, or when the client's result comes back. */
  besideClientCall: 'run' | 'defer'
  /** What the ids of the client's calls start with in its format: `call` or `toolu`. */
  callIdPrefix: string
  /** The client asked for no search, so one that the model does not call for itself may be left out. */
  isImplicit?: boolean
  /** The query that the request itself gives, used if the model makes no search call. */
  knownQuery?: string
  /** The pages that the user's last message links to are read first, if fetching is forced or the model calls no tools. */
  fetchesGivenUrls?: boolean
  /** The client keeps only the text, so an answer that cites nothing is followed by the passages themselves. */
  needsEvidence?: boolean
  /** False keeps the turn and its cache entries in memory only. */
  store: boolean
  /** Takes no search result older than 60 seconds. */
  fresh?: boolean
}
