import * as z from 'zod'
import { isObject, type JsonObject } from '../../../core/json.ts'
import type { SearchDeclaration } from '../../../core/tool.ts'
import { ContextSize, DomainList, Location } from '../hosted-options.ts'

export { FORMAT } from './descriptor.ts'
export const ENCRYPTED_REASONING = 'reasoning.encrypted_content'
export const SEARCH_SOURCES = 'web_search_call.action.sources'
export const SEARCH_RESULTS = 'web_search_call.results'

export type Item = JsonObject

/** Both a message and a reference may leave their `type` out. */
export function typeOf(item: Item): string {
  if (typeof item.type === 'string') return item.type
  return item.content == null && item.id != null ? 'item_reference' : 'message'
}

/** Any version of the hosted search, one with a date that we do not know included. */
export const isSearchType = (type: unknown) => typeof type === 'string' && /^web_search(_|$)/.test(type)

/** Takes the object as it is: copying each of a long history's items would cost more than parsing it did. */
const json = z.custom<JsonObject>(isObject, 'must be an object')
const Content = z.union([z.string(), z.array(json)], 'must be a string or a list of parts')

export const MessageItem = z.object({
  role: z.enum(['user', 'assistant', 'system', 'developer']),
  content: Content,
  phase: z.string().nullish(),
})
const call = { call_id: z.string().min(1), name: z.string(), namespace: z.string().nullish() }
export const FunctionCallItem = z.object({ ...call, arguments: z.string() })
export const CustomCallItem = z.object({ ...call, input: z.string() })
export const CallOutputItem = z.object({ call_id: z.string().min(1), output: Content })
export const ReferenceItem = z.object({ id: z.string().min(1) })
export const ToolsItem = z.object({ tools: z.array(json) })

export const TextContent = z.looseObject({ text: z.string() })

export const Declaration = z.object({ type: z.string() })
export const NamedDeclaration = z.object({
  name: z.string().min(1),
  description: z.string().nullish(),
  parameters: json.nullish(),
  strict: z.boolean().nullish(),
  format: z.object({ syntax: z.string().optional(), definition: z.string().optional() }).nullish(),
})
export const NamespaceDeclaration = z.object({
  name: z.string().min(1),
  description: z.string().nullish(),
  tools: z.array(json),
})
export const SearchOptions = z
  .object({
    search_context_size: ContextSize.nullish(),
    user_location: Location.nullish(),
    filters: z.object({ allowed_domains: DomainList.nullish(), blocked_domains: DomainList.nullish() }).nullish(),
  })
  .transform(({ search_context_size: contextSize, user_location: location, filters }): SearchDeclaration => {
    const { allowed_domains: allowed, blocked_domains: blocked } = filters ?? {}
    const domains = { ...(allowed?.length && { allowed }), ...(blocked?.length && { blocked }) }
    return {
      contextSize: contextSize ?? undefined,
      location: location ?? undefined,
      domains: domains.allowed || domains.blocked ? domains : undefined,
    }
  })

const ToolPointer = z.looseObject({ type: z.string(), name: z.string().nullish(), namespace: z.string().nullish() })

/** The outline of a request. What lies deeper is checked only where we must read it. */
export const ResponsesRequest = z.looseObject({
  model: z.string().min(1),
  input: z.union([z.string(), z.array(json)], 'must be a string or a list of items').nullish(),
  instructions: z.string().nullish(),
  previous_response_id: z.string().nullish(),
  stream: z.boolean().nullish(),
  store: z.boolean().nullish(),
  include: z.array(z.string()).nullish(),
  tools: z.array(json).nullish(),
  tool_choice: z
    .union([
      z.enum(['auto', 'none', 'required']),
      ToolPointer.extend({ mode: z.enum(['auto', 'required']).optional(), tools: z.array(ToolPointer).optional() }),
    ])
    .nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  max_output_tokens: z.int().positive().nullish(),
  max_tool_calls: z.int().nonnegative().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  reasoning: z.looseObject({ effort: z.string().nullish() }).nullish(),
  text: z
    .looseObject({
      format: z
        .discriminatedUnion('type', [
          z.object({ type: z.enum(['text', 'json_object']) }),
          z.object({
            type: z.literal('json_schema'),
            name: z.string().optional(),
            description: z.string().optional(),
            schema: json,
            strict: z.boolean().nullish(),
          }),
        ])
        .nullish(),
    })
    .nullish(),
})

export type ResponsesRequest = z.output<typeof ResponsesRequest>

export const ItemsQuery = z.object({
  after: z.string().optional(),
  limit: z.coerce.number().int().min(1).max(100).default(20),
  order: z.enum(['asc', 'desc']).default('desc'),
})

/** One server-sent event. `fields` is JSON text without its braces. */
export function frame(type: string, sequence: number, fields: string): string {
  return `event: ${type}\ndata: {"type":"${type}","sequence_number":${sequence},${fields}}\n\n`
}
