import { type JsonObject, objectIn } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import type { ServerTools, ToolChoice } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotEnforce, foreignValue } from '../../upstream-errors.ts'
import { FORMAT } from '../wire.ts'
import { writeResponseFormat, writeThinking } from './generation-config.ts'
import { functionName, writeContents } from './write-contents.ts'

export function writeRequest(request: ModelRequest, upstream: Upstream): JsonObject {
  const { tools, toolChoice, hosted, reasoning, stop } = request
  const { relaxedSafety, generationConfig, toolConfig, ...extras } = request.extras?.[FORMAT] ?? {}
  const { thinkingConfig, ...hints } = objectIn(generationConfig)
  const { seed, top_k, presence_penalty, frequency_penalty, extra_body } = request.extras?.['chat-completions'] ?? {}
  const functionDeclarations = tools.flatMap((tool) => {
    if (tool.type === 'foreign') return []
    const { name, description, parameters } = tool
    return { ...tool.extras?.[FORMAT], name: functionName(name), description, parametersJsonSchema: parameters }
  })
  const builtIn = [
    ...tools.flatMap((tool) => (tool.type === 'foreign' ? foreignValue(tool, FORMAT, upstream) : [])),
    ...(hosted && toolChoice !== 'none' ? writeHosted(hosted, upstream) : []),
  ]
  const hasFunctions = functionDeclarations.length > 0
  const offered = hasFunctions ? [{ functionDeclarations }, ...builtIn] : builtIn
  const settings = {
    ...objectIn(toolConfig),
    ...(hasFunctions && { functionCallingConfig: writeToolChoice(toolChoice) }),
    ...(hasFunctions && builtIn.length > 0 && { includeServerSideToolInvocations: true }),
  }
  return {
    ...{ seed, top_k: top_k ?? request.extras?.messages?.top_k, presence_penalty, frequency_penalty, extra_body },
    safetySettings: relaxedSafety,
    ...extras,
    ...writeContents(request.messages, upstream),
    tools: offered.length > 0 ? offered : undefined,
    toolConfig: Object.values(settings).some(Boolean) ? settings : undefined,
    generationConfig: {
      ...hints,
      maxOutputTokens: request.maxOutputTokens,
      temperature: request.temperature,
      topP: request.topP,
      stopSequences: stop?.length ? stop : undefined,
      thinkingConfig: reasoning && (thinkingConfig ?? writeThinking(reasoning, upstream.model)),
      ...writeResponseFormat(request.responseFormat),
    },
  }
}

/** Gemini alone decides whether to search, so a forced search is `auto`. */
function writeToolChoice(choice: ToolChoice | undefined): JsonObject | undefined {
  if (choice === 'none') return { mode: 'NONE' }
  if (choice === 'required') return { mode: 'ANY' }
  if (typeof choice !== 'object' || !('name' in choice)) return undefined
  return { mode: 'ANY', allowedFunctionNames: [functionName(choice.name)] }
}

/** Google's terms forbid other uses of grounding's results, so it is never an engine for another model. */
function writeHosted({ search, fetch }: ServerTools, upstream: Upstream): JsonObject[] {
  if ([search?.domains, fetch?.domains].some((rule) => rule?.allowed || rule?.blocked?.length))
    throw cannotEnforce('A domain rule', upstream)
  if (search?.recency) throw cannotEnforce('A limit on the age of results', upstream)
  return [...(search ? [{ googleSearch: {} }] : []), ...(fetch ? [{ urlContext: {} }] : [])]
}
