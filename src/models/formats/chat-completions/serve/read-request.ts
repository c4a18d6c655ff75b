import { isObject, objectsIn } from '../../../../core/json.ts'
import type { Message } from '../../../../core/message.ts'
import type { ResponseFormat, TurnRequest } from '../../../../core/request.ts'
import type { ServerTools, Tool, ToolChoice } from '../../../../core/tool.ts'
import { LITELLM_SEARCH } from '../../hosted-options.ts'
import { readEffort } from '../../openai-effort.ts'
import { isOpenRouterTool, OPENROUTER_SEARCH, withFetch, withOpenRouterTools } from '../../openrouter-tools.ts'
import { extrasOf, invalidField, parseRequest } from '../../parse-request.ts'
import { type ChatRequest, FORMAT, FunctionDeclaration } from '../wire.ts'

/** These add to the reply something that a multi-round turn, or another format, cannot carry. */
const PASS_THROUGH_ONLY = ['logprobs', 'audio', 'functions']
/** Domain filter fields of other APIs, which clients may put in `web_search_options`. */
const DOMAIN_RULES = ['filters', 'allowed_domains', 'blocked_domains']

const passthroughOnly = (field: string) =>
  invalidField(field, 'is served only when the request passes through to a Chat Completions model, with no search')

const SEARCHING_TOOL = /(?:web|browser|google|live)_search|web_fetch/

export const readServerTools = (wire: ChatRequest) => withFetch(withOpenRouterTools(readSearch(wire), wire.tools))

function readSearch({ tools, web_search_options: options }: ChatRequest): ServerTools {
  const declared = tools?.find((tool) => tool.function?.name === LITELLM_SEARCH)?.function
  if (!options && !declared) return {}
  const description = typeof declared?.description === 'string' ? declared.description : undefined
  const search = {
    name: declared?.name,
    description,
    contextSize: options?.search_context_size ?? undefined,
    location: options?.user_location?.approximate ?? undefined,
  }
  return { search }
}

/** The field, if any, that turns on a provider-specific search: OpenRouter, xAI, Alibaba, Groq and others. */
export function vendorSearchField({
  tools,
  plugins,
  search_parameters,
  enable_search,
}: ChatRequest): string | undefined {
  if (objectsIn(plugins).some(({ id, enabled }) => id === 'web' && enabled !== false)) return 'plugins'
  if (isObject(search_parameters) && search_parameters.mode !== 'off') return 'search_parameters'
  if (enable_search) return 'enable_search'
  return tools?.some((tool) => SEARCHING_TOOL.test(tool.type) && !isOpenRouterTool(tool)) ? 'tools' : undefined
}

export function readRequest(wire: ChatRequest, messages: Message[], serverTools: ServerTools): TurnRequest {
  const { model, messages: _, stream, stream_options, tools, tool_choice, parallel_tool_calls, ...options } = wire
  const { max_tokens, temperature, top_p, stop, n, reasoning_effort, response_format, web_search_options, ...rest } =
    options
  const refused = n && n > 1 ? 'n' : PASS_THROUGH_ONLY.find((field) => rest[field])
  if (refused) throw passthroughOnly(refused)
  if (Array.isArray(rest.modalities) && rest.modalities.some((kind) => kind !== 'text'))
    throw passthroughOnly('modalities')
  const rule = DOMAIN_RULES.find((field) => web_search_options?.[field])
  if (rule) {
    const advice = 'Chat Completions has no domain rules. Set them on the key, or use Responses or Messages'
    throw invalidField(`web_search_options.${rule}`, advice)
  }

  const maxOutputTokens = wire.max_completion_tokens ?? max_tokens ?? undefined
  if (maxOutputTokens !== undefined && maxOutputTokens < 1) {
    throw invalidField(max_tokens === maxOutputTokens ? 'max_tokens' : 'max_completion_tokens', 'must be at least 1')
  }
  const clientTools = (tools ?? []).flatMap((tool, index) =>
    tool.function?.name === LITELLM_SEARCH || isOpenRouterTool(tool) ? [] : [readTool(tool, index)],
  )
  return {
    messages,
    tools: clientTools,
    serverTools,
    toolChoice: readToolChoice(wire),
    parallelToolCalls: parallel_tool_calls ?? undefined,
    maxOutputTokens,
    temperature: temperature ?? undefined,
    topP: top_p ?? undefined,
    stop: typeof stop === 'string' ? [stop] : (stop ?? undefined),
    responseFormat: readResponseFormat(response_format),
    reasoning: readEffort(reasoning_effort),
    stream: stream ?? false,
    atRoundLimit: 'answer',
    besideClientCall: 'run',
    callIdPrefix: 'call',
    store: wire.store ?? true,
    ...extrasOf(FORMAT, rest),
  }
}

function readTool(tool: NonNullable<ChatRequest['tools']>[number], index: number): Tool {
  if (tool.type === 'custom') throw passthroughOnly(`tools[${index}].custom`)
  if (tool.type !== 'function') {
    return { type: 'foreign', format: FORMAT, name: `A tool of type ${JSON.stringify(tool.type)}`, value: tool }
  }
  const { type, function: declared, ...rest } = parseRequest(FunctionDeclaration, tool, `tools[${index}]`)
  const { name, description, parameters, strict, ...options } = declared
  return {
    type,
    name,
    description: description ?? undefined,
    parameters: parameters ?? { type: 'object', properties: {} },
    strict: strict ?? undefined,
    ...extrasOf(FORMAT, Object.keys(options).length > 0 ? { ...rest, function: options } : rest),
  }
}

function readToolChoice({ tool_choice: choice, tools }: ChatRequest): ToolChoice | undefined {
  if (!choice) return undefined
  if (typeof choice === 'string') return choice === 'any' ? 'required' : choice
  if (choice.type === OPENROUTER_SEARCH) return { server: 'web_search' }
  const name = choice.function?.name
  if (!name) throw invalidField('tool_choice', 'must be "auto", "none", "required" or name a function')
  if (name === LITELLM_SEARCH) return { server: 'web_search' }
  if (tools?.some((tool) => tool.function?.name === name)) return { name }
  if (name === 'web_search') return { server: name }
  throw invalidField('tool_choice', `names ${JSON.stringify(name)}, which is not among the tools`)
}

function readResponseFormat(format: ChatRequest['response_format']): ResponseFormat | undefined {
  if (!format || format.type === 'text') return undefined
  if (format.type === 'json_object') return { type: 'json' }
  if (format.type !== 'json_schema' || !format.json_schema) {
    throw invalidField('response_format', 'must be "text", "json_object", or "json_schema" with its json_schema')
  }
  return { type: 'json_schema', ...format.json_schema, strict: format.json_schema.strict ?? undefined }
}
