import type { ErrorCode } from './error.ts'
import type { JsonObject } from './json.ts'
import type { Citation, Source } from './source.ts'
import type { ServerToolName } from './tool.ts'

/** The name of a wire format, as its descriptor gives it. */
export type Format = string

/** Fields that the neutral types do not model. They go out only in the format that they came in. */
export type Extras = Partial<Record<Format, JsonObject>>

/** A signature or seal that only its issuer can read, and that goes back only there. */
export interface Opaque {
  /** `Upstream.issuer`, or a `Format` if the client got the value directly from that format's vendor. */
  issuer: string
  data: JsonObject
}

export interface TextPart {
  type: 'text'
  /** For an answer, the text as the model wrote it, markers included. */
  text: string
  /** Citations from a provider's own search, kept to be sent back to it. Ours are not kept here. */
  citations?: Citation[]
  opaque?: Opaque
  extras?: Extras
}

/** `data` is base64. */
export type Media = { url: string } | { mediaType: string; data: string }

export interface ImagePart {
  type: 'image'
  media: Media
  extras?: Extras
}

export interface FilePart {
  type: 'file'
  media: Media
  name?: string
  extras?: Extras
}

export interface ReasoningPart {
  type: 'reasoning'
  text: string
  opaque?: Opaque
}

export interface ToolCallPart {
  type: 'tool_call'
  id: string
  name: string
  /** JSON text, as the model wrote it. It may not parse. */
  arguments: string
  /** The id that the model gave the call, where the client was given another. */
  modelId?: string
  opaque?: Opaque
  extras?: Extras
}

export interface ToolResultPart {
  type: 'tool_result'
  callId: string
  content: ContentPart[]
  isError?: boolean
  extras?: Extras
}

/** A call that the gateway or the provider runs, not the client. */
export interface ServerCallPart {
  type: 'server_call'
  /** Letters and digits. Each format puts its own prefix in front. */
  id: string
  tool: ServerToolName
  /** `query` for a search; `url` and perhaps `query` for a fetch; `code` for a filter. */
  input: { query?: string; url?: string; code?: string }
  /** The call as the model made it. Absent when someone else ran it. */
  made?: ToolCallPart
  /** The gateway made it on the model's behalf. */
  unasked?: true
  /** The ids of all calls in its round, where there were several: not every format's history shows that. */
  round?: string[]
  /** Set when the provider ran it: what the provider needs to see it again. */
  opaque?: Opaque
}

export interface ServerResultPart {
  type: 'server_result'
  callId: string
  tool: ServerToolName
  /** Exactly what the model read. Absent if another party ran the call; then `sources` are used instead. */
  text?: string
  sources: Source[]
  error?: { code: ErrorCode; message: string }
  /** For a fetch, the page text that was handed over; for a filter, what the code printed. */
  content?: string
  opaque?: Opaque
}

/** A block that only its own format can express. Any other upstream refuses it by `name`. */
export interface ForeignPart {
  type: 'foreign'
  format: Format
  name: string
  value: JsonObject
}

export type ContentPart = TextPart | ImagePart | FilePart | ForeignPart

export type Part = ContentPart | ReasoningPart | ToolCallPart | ToolResultPart | ServerCallPart | ServerResultPart

/**
 * Tool results are parts of a `user` message. As a client sends it, an `assistant` message is a whole turn, server
 * calls and results included; as a model gets it, it is one round, and our server parts are plain calls and results.
 */
export interface Message {
  role: 'system' | 'user' | 'assistant'
  parts: Part[]
  extras?: Extras
}

export function textOf(parts: readonly Part[], separator = '\n'): string {
  const [first] = parts
  if (parts.length === 1 && first?.type === 'text') return first.text
  return parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join(separator)
}

/** A part that a client of plain messages never sees, so the turn must be stored for it. */
export const isHidden = (part: Part) => part.type === 'server_call' || ('opaque' in part && part.opaque !== undefined)
