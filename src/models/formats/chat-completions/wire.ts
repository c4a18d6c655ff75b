import * as z from 'zod'
import { AnyObject } from '../../../core/any-object.ts'
import type { JsonObject } from '../../../core/json.ts'
import { ContextSize, Location } from '../hosted-options.ts'

export { FORMAT } from './descriptor.ts'

const Content = z.union([z.string(), z.array(z.looseObject({ type: z.string() }))])

export const TextContent = z.looseObject({ type: z.literal('text'), text: z.string() })
export const ImageContent = z.looseObject({
  type: z.literal('image_url'),
  image_url: z.union([z.looseObject({ url: z.string() }), z.string().transform((url) => ({ url }))]),
})
export const FileContent = z.looseObject({
  type: z.literal('file'),
  file: z.looseObject({ file_data: z.string().optional(), filename: z.string().optional() }),
})

export const FunctionCall = z.looseObject({
  id: z.string(),
  type: z.literal('function').nullish(),
  function: z.object({ name: z.string(), arguments: z.union([z.string(), AnyObject]).nullish() }),
})

export const FunctionDeclaration = z.looseObject({
  type: z.literal('function'),
  function: z.looseObject({
    name: z.string().min(1),
    description: z.string().nullish(),
    parameters: AnyObject.nullish(),
    strict: z.boolean().nullish(),
  }),
})

const Message = z.discriminatedUnion('role', [
  z.looseObject({ role: z.enum(['system', 'developer', 'user']), content: Content }),
  z.looseObject({
    role: z.literal('assistant'),
    content: Content.nullish(),
    tool_calls: z.array(z.looseObject({})).nullish(),
  }),
  z.looseObject({ role: z.literal('tool'), content: Content.nullish(), tool_call_id: z.string() }),
  z.looseObject({ role: z.literal('function'), content: Content.nullish() }),
])

/** The outline of a request. What lies deeper is checked only where we must read it. */
export const ChatRequest = z.looseObject({
  model: z.string().min(1),
  messages: z.array(Message).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
  tools: z
    .array(z.looseObject({ type: z.string(), function: z.looseObject({ name: z.string() }).optional() }))
    .nullish(),
  tool_choice: z
    .union([
      z.enum(['auto', 'none', 'required', 'any']),
      z.looseObject({ type: z.string(), function: z.object({ name: z.string() }).optional() }),
    ])
    .nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  max_tokens: z.int().nullish(),
  max_completion_tokens: z.int().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  stop: z.union([z.string(), z.array(z.string())]).nullish(),
  n: z.int().positive().nullish(),
  store: z.boolean().nullish(),
  reasoning_effort: z.string().nullish(),
  response_format: z
    .looseObject({
      type: z.string(),
      json_schema: z
        .object({
          name: z.string().optional(),
          description: z.string().optional(),
          schema: AnyObject.default({}),
          strict: z.boolean().nullish(),
        })
        .optional(),
    })
    .nullish(),
  web_search_options: z
    .looseObject({
      search_context_size: ContextSize.nullish(),
      user_location: z.looseObject({ approximate: Location.nullish() }).nullish(),
    })
    .nullish(),
})

export type ChatRequest = z.output<typeof ChatRequest>
export type ChatMessage = ChatRequest['messages'][number]

/** A call, or a piece of one, as compatible servers really send it. */
export interface CallDelta {
  index?: number | null
  id?: string | null
  type?: string | null
  function?: { name?: string | null; arguments?: string | JsonObject | null } | null
  [extra: string]: unknown
}

/** A whole reply's `message`, or a chunk's `delta`. */
export interface Delta {
  role?: string | null
  content?: string | JsonObject[] | null
  refusal?: string | null
  reasoning?: unknown
  reasoning_content?: unknown
  reasoning_details?: unknown
  thinking_blocks?: unknown
  annotations?: unknown
  tool_calls?: CallDelta[] | null
}

export interface ChatUsage {
  prompt_tokens?: number
  completion_tokens?: number
  total_tokens?: number
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null
  completion_tokens_details?: { reasoning_tokens?: number } | null
}

interface Choice {
  index?: number
  delta?: Delta | null
  message?: Delta | null
  finish_reason?: string | null
  error?: unknown
}

/** A whole reply or one chunk. Replies are not validated: every field is read with care instead. */
export interface ChatReply {
  choices?: Choice[] | null
  usage?: ChatUsage | null
  x_groq?: { usage?: ChatUsage }
  error?: unknown
  [extra: string]: unknown
}
