import type { JsonObject } from '../../../core/json.ts'

/** The name of Nova's own search, as a system tool and in its calls. */
export const GROUNDING = 'nova_grounding'

export interface ToolUse {
  toolUseId: string
  name: string
  input?: unknown
  type?: string
}

export interface ToolResult {
  toolUseId: string
  content?: Block[]
  status?: string
}

export interface WireCitation extends JsonObject {
  title?: string
  sourceContent?: { text?: string }[]
  location?: { web?: { url?: string; domain?: string } }
}

/** Exactly one key is set. `bytes` and `redactedContent` are base64. */
export interface Block {
  text?: string
  image?: { format: string; source: { bytes: string } }
  document?: { format: string; name: string; source: { bytes: string } }
  toolUse?: ToolUse
  toolResult?: ToolResult
  reasoningContent?: { reasoningText?: { text?: string; signature?: string }; redactedContent?: string }
  citationsContent?: { content?: { text?: string }[]; citations?: WireCitation[] }
  cachePoint?: { type: 'default'; ttl?: string }
}

export interface WireMessage {
  role: 'user' | 'assistant'
  content: Block[]
}

/** What ends a reply: the body of a whole one, or a stream's `messageStop` and `metadata`. */
export interface Ending {
  stopReason?: string
  additionalModelResponseFields?: { stop_sequence?: string | null; delta?: { stop_sequence?: string | null } }
  usage?: { inputTokens?: number; outputTokens?: number; cacheReadInputTokens?: number; cacheWriteInputTokens?: number }
}

export interface ConverseReply extends Ending {
  output?: { message?: { content?: Block[] } }
}

export interface Delta {
  text?: string
  toolUse?: { input?: string }
  reasoningContent?: { text?: string; signature?: string; redactedContent?: string }
  citation?: WireCitation
}

/** The payload of any event of a stream. The event's name says which fields it has. */
export interface StreamEvent extends Ending {
  start?: Pick<Block, 'toolUse' | 'toolResult'>
  delta?: Delta
}
