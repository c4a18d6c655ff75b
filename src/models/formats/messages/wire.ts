import * as z from 'zod'
import { isObject, type JsonObject } from '../../../core/json.ts'
import { DomainList, Location } from '../hosted-options.ts'

export { FORMAT } from './descriptor.ts'
/** The older of the two versions. It takes all that the newer one does, and sampling settings too. */
export const API_VERSION = '2023-06-01'

export type Block = JsonObject & { type: string }

const AnyObject = z.custom<JsonObject>(isObject, 'must be an object')
const AnyBlock = z.custom<Block>(
  (value) => isObject(value) && typeof value.type === 'string',
  'must be an object with a type',
)
const Content = z.union([z.string(), z.array(AnyBlock)])
const Name = z.string().min(1)

export const WireMessage = z.looseObject({ role: z.enum(['user', 'assistant', 'system']), content: Content })
export type WireMessage = z.output<typeof WireMessage>

export const Prompt = z.looseObject({
  model: Name,
  messages: z.array(WireMessage).min(1, 'at least one message is required'),
  system: Content.nullish(),
  tools: z.array(AnyObject).nullish(),
  tool_choice: z
    .discriminatedUnion('type', [
      z.object({ type: z.enum(['auto', 'any', 'none']), disable_parallel_tool_use: z.boolean().nullish() }),
      z.object({ type: z.literal('tool'), name: Name, disable_parallel_tool_use: z.boolean().nullish() }),
    ])
    .nullish(),
  thinking: z.looseObject({ type: z.string(), budget_tokens: z.int().positive().nullish() }).nullish(),
  output_config: z
    .looseObject({ effort: z.string().nullish(), format: z.looseObject({ schema: AnyObject }).nullish() })
    .nullish(),
  output_format: z.looseObject({ schema: AnyObject }).nullish(),
  max_tokens: z.int().min(0).optional(),
  stream: z.boolean().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  stop_sequences: z.array(z.string()).nullish(),
})
export type Prompt = z.output<typeof Prompt>

export const MessagesRequest = Prompt.extend({ max_tokens: z.int().min(0) })

export const ClientTool = z.looseObject({
  name: Name,
  description: z.string().nullish(),
  input_schema: AnyObject,
  strict: z.boolean().nullish(),
})

/** The versions of each hosted tool, oldest first. */
export const VERSIONS = {
  web_search: ['20250305', '20260209', '20260318'],
  web_fetch: ['20250910', '20260209', '20260309', '20260318'],
} as const

const HostedTool = z.object({
  max_uses: z.int().positive().nullish(),
  allowed_domains: DomainList.nullish(),
  blocked_domains: DomainList.nullish(),
  allowed_callers: z.array(z.string()).nullish(),
})
export type HostedTool = z.output<typeof HostedTool>

export const SearchTool = HostedTool.extend({ name: z.literal('web_search'), user_location: Location.nullish() })

const AllOrNone = z.object({ type: z.enum(['all', 'none']) })
export const UrlSource = z.discriminatedUnion('type', [
  AllOrNone,
  z.object({ type: z.enum(['only', 'except']), tools: z.array(z.object({ name: Name })) }),
])

export const FetchTool = HostedTool.extend({
  name: z.literal('web_fetch'),
  citations: z.object({ enabled: z.boolean().nullish() }).nullish(),
  max_content_tokens: z.int().positive().nullish(),
  use_cache: z.boolean().nullish(),
  url_sources: z
    .object({
      user_input: AllOrNone.nullish(),
      client_tool_results: UrlSource.nullish(),
      server_tool_results: UrlSource.nullish(),
    })
    .nullish(),
})

export const TextBlock = z.looseObject({ text: z.string(), citations: z.array(AnyBlock).nullish() })
export const ThinkingBlock = z.object({ thinking: z.string(), signature: z.string().nullish() })
export const RedactedBlock = z.object({ data: z.string() })
export const ToolUseBlock = z.looseObject({ id: Name, name: Name, input: AnyObject })
export const ToolResultBlock = z.looseObject({
  tool_use_id: Name,
  content: Content.nullish(),
  is_error: z.boolean().nullish(),
})
export const MediaBlock = z.object({
  title: z.string().nullish(),
  context: z.string().nullish(),
  source: z.discriminatedUnion('type', [
    z.object({ type: z.literal('base64'), media_type: z.string(), data: z.string() }),
    z.object({ type: z.literal('url'), url: z.string() }),
    z.object({ type: z.literal('text'), data: z.string() }),
    z.object({ type: z.literal('content'), content: Content }),
    z.object({ type: z.literal('file') }),
  ]),
})
export const SearchResultBlock = z.object({ source: z.string(), title: z.string(), content: z.array(TextBlock) })
export const ServerResultBlock = z.object({
  tool_use_id: Name,
  content: z.union([z.array(z.object({ url: z.string(), encrypted_content: z.string() })), AnyBlock]),
})

export const frame = (event: Block) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`

export const blocksIn = (value: unknown): Block[] =>
  Array.isArray(value) ? value.filter((item) => isObject(item) && typeof item.type === 'string') : []
