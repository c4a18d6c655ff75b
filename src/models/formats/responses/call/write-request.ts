import { isObject, type JsonObject } from '../../../../core/json.ts'
import { textOf } from '../../../../core/message.ts'
import type { ModelRequest, ReasoningSettings, ResponseFormat } from '../../../../core/request.ts'
import type { Tool } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import { declarationOf, type ToolDeclaration } from '../flat-tools.ts'
import { ENCRYPTED_REASONING, FORMAT, SEARCH_RESULTS, SEARCH_SOURCES } from '../wire.ts'
import { isVllm, writeHosted } from './hosted-search.ts'
import { writeInput } from './write-input.ts'

/** OpenAI refuses a lower limit, and a late round may have less than this left. */
export const MIN_OUTPUT_TOKENS = 16
const MEDIUM_EFFORT_TOKENS = 4096
const HIGH_EFFORT_TOKENS = 16_384

/** The custom and namespace tools that go out as the client declared them, by their flat names. */
export function declarationsIn({ tools }: ModelRequest, upstream: Upstream): Map<string, ToolDeclaration> {
  const declarations = new Map<string, ToolDeclaration>()
  for (const tool of upstream.takesAnyTool ? tools : []) {
    const declaration = tool.type === 'function' && declarationOf(tool)
    if (declaration) declarations.set(tool.name, declaration)
  }
  return declarations
}

/** Stateless: all callers share one key upstream, so nothing is stored there and reasoning travels encrypted. */
export function writeRequest(
  request: ModelRequest,
  declarations: ReadonlyMap<string, ToolDeclaration>,
  upstream: Upstream,
) {
  const { messages, maxOutputTokens, responseFormat } = request
  if (request.stop?.length) throw cannotExpress('Stop sequences, which the Responses format lacks,', upstream)
  const extras = request.extras?.[FORMAT]
  const hosted = request.hosted && writeHosted(request.hosted, upstream)
  const tools = [...(hosted ? [hosted.tool] : []), ...writeTools(request.tools, declarations, upstream)]
  const [first] = messages
  const instructs =
    first?.role === 'system' && !first.extras?.[FORMAT] && first.parts.every((part) => part.type === 'text')
  const asked = Array.isArray(extras?.include) ? extras.include : []
  // Sources come as bare URLs. Only results have titles.
  const listed = request.hosted?.search?.listsResults && !extras ? [SEARCH_RESULTS] : []
  const include = [
    ...asked.filter((value) => (hosted && !isVllm(upstream)) || !String(value).startsWith('web_search_call')),
    ENCRYPTED_REASONING,
    ...(hosted && !isVllm(upstream) ? [SEARCH_SOURCES, ...listed] : []),
  ]
  const text = { ...(isObject(extras?.text) && extras.text), format: writeFormat(responseFormat) }
  return {
    model: upstream.model,
    ...extras,
    instructions: instructs ? textOf(first.parts, '\n\n') : undefined,
    input: writeInput(instructs ? messages.slice(1) : messages, declarations, upstream),
    ...(tools.length > 0 && {
      tools,
      tool_choice: writeToolChoice(request, declarations, hosted?.tool),
      parallel_tool_calls: request.parallelToolCalls,
      max_tool_calls: hosted?.maxCalls,
    }),
    max_output_tokens: maxOutputTokens && Math.max(MIN_OUTPUT_TOKENS, maxOutputTokens),
    temperature: request.temperature,
    top_p: request.topP,
    text: text.format || extras?.text ? text : undefined,
    reasoning: extras ? extras.reasoning : writeReasoning(request.reasoning),
    include: [...new Set(include)],
    store: false,
    stream: request.stream || undefined,
  }
}

function writeTools(
  tools: readonly Tool[],
  declarations: ReadonlyMap<string, ToolDeclaration>,
  upstream: Upstream,
): JsonObject[] {
  const written: JsonObject[] = []
  const namespaces = new Map<string, JsonObject[]>()
  for (const tool of tools) {
    if (tool.type === 'foreign') {
      if (tool.format !== FORMAT) throw cannotExpress(tool.name, upstream)
      written.push(tool.value)
      continue
    }
    const { type, name, description, parameters, strict = false } = tool
    const { declared, namespace } = declarations.get(name) ?? {}
    // OpenAI defaults to strict mode, which would make the tool's optional arguments required.
    if (!declared) written.push({ type, name, description, parameters, strict })
    else if (!namespace) written.push(declared)
    else {
      const group = namespaces.get(namespace.name) ?? []
      if (group.length === 0) written.push({ type: 'namespace', ...namespace, tools: group })
      namespaces.set(namespace.name, group)
      group.push(declared)
    }
  }
  return written
}

function writeToolChoice(
  { toolChoice: choice, tools }: ModelRequest,
  declarations: ReadonlyMap<string, ToolDeclaration>,
  search: JsonObject | undefined,
) {
  if (typeof choice !== 'object') return choice
  if ('server' in choice) return search && (tools.length === 0 ? 'required' : { type: search.type })
  const { name } = choice
  const { declared, namespace } = declarations.get(name) ?? {}
  if (declared) return { type: declared.type, name: declared.name, namespace: namespace?.name }
  return tools.some((tool) => tool.type === 'function' && tool.name === name)
    ? { type: 'function', name }
    : { type: name }
}

function writeFormat(format: ResponseFormat | undefined) {
  if (format?.type !== 'json_schema') return format && { type: 'json_object' }
  return { ...format, name: format.name ?? 'response', strict: format.strict ?? false }
}

/** For a request from another format. Without a summary, its client would see no reasoning at all. */
function writeReasoning({ mode, effort, budgetTokens }: ReasoningSettings = {}) {
  if (mode === 'off') return { effort: 'none' }
  const byBudget =
    budgetTokens &&
    (budgetTokens < MEDIUM_EFFORT_TOKENS ? 'low' : budgetTokens < HIGH_EFFORT_TOKENS ? 'medium' : 'high')
  const level = effort === 'max' ? 'xhigh' : (effort ?? (byBudget || undefined))
  return level || mode ? { effort: level, summary: mode && 'auto' } : undefined
}
