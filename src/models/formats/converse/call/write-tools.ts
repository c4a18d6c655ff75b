import type { JsonObject } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import type { FunctionTool, Tool, ToolChoice } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import { wireName } from '../../wire-names.ts'
import { GROUNDING } from '../wire.ts'
import { cachePointFor } from './cache-points.ts'
import type { ConverseCapabilities } from './capabilities.ts'

/** For a model that takes no response schema: the input of this tool is the answer. */
export const ANSWER_TOOL = 'give_final_answer'

export interface ToolConfig {
  tools: { toolSpec?: JsonObject; systemTool?: { name: string }; cachePoint?: unknown }[]
  toolChoice?: JsonObject | undefined
}

export function writeToolConfig(
  request: ModelRequest,
  supports: ConverseCapabilities,
  upstream: Upstream,
): ToolConfig | undefined {
  const { toolChoice, hosted } = request
  const grounds = hosted !== undefined && toolChoice !== 'none'
  const offered = offeredTools(request).map((tool) => {
    if (tool.type === 'foreign') throw cannotExpress(tool.name, upstream)
    return tool
  })
  const answer = answerTool(request, supports)
  const choice = answer ? choiceWithAnswer(request, grounds) : toolChoice
  const all = answer ? [...offered, answer] : offered
  const named = typeof choice === 'object' && 'name' in choice ? choice.name : undefined
  // If one tool cannot be forced, only that tool is offered. Not for Claude, whose signatures cover the tool list.
  const narrows = named && supports.toolChoice !== 'tool' && supports.family !== 'claude'
  const tools: ToolConfig['tools'] = (narrows ? all.filter(({ name }) => name === named) : all).flatMap((tool) => [
    { toolSpec: writeSpec(tool, supports) },
    ...(supports.cachePoints === 'everywhere' ? cachePointFor(tool.extras, supports) : []),
  ])
  if (grounds) tools.push({ systemTool: { name: GROUNDING } })
  if (tools.length === 0) return undefined
  // Nova alone decides whether to search.
  if (all.length === 0 || supports.toolChoice === 'nothing' || (!named && choice !== 'required')) return { tools }
  return {
    tools,
    toolChoice: named && supports.toolChoice === 'tool' ? { tool: { name: wireName(named) } } : { any: {} },
  }
}

/**
 * Converse has no `none`, so the tools are removed instead. The loop's own tools stay once they have been used, to keep
 * caches and signatures valid. The loop handles any call to them.
 */
function offeredTools({ tools, toolChoice, offersClientTools, messages }: ModelRequest): readonly Tool[] {
  if (toolChoice !== 'none') return tools
  const wereUsed = messages.some(({ parts }) => parts.some(({ type }) => type === 'tool_call'))
  return wereUsed && !offersClientTools ? tools : []
}

export function answerTool(
  { responseFormat: format }: ModelRequest,
  supports: ConverseCapabilities,
): FunctionTool | undefined {
  if (format?.type !== 'json_schema' || supports.responseSchema) return undefined
  const description = `Always give your answer through this tool. ${format.description ?? ''}`.trim()
  return { type: 'function', name: ANSWER_TOOL, description, parameters: format.schema }
}

function choiceWithAnswer({ toolChoice, tools }: ModelRequest, grounds: boolean): ToolChoice | undefined {
  if (typeof toolChoice === 'object' && 'name' in toolChoice) return toolChoice
  if (grounds) return undefined
  return tools.length === 0 || toolChoice === 'none' ? { name: ANSWER_TOOL } : 'required'
}

function writeSpec(
  { name, description, parameters, strict }: FunctionTool,
  supports: ConverseCapabilities,
): JsonObject {
  const { $schema, title, description: _, additionalProperties, ...forNova } = parameters
  return {
    name: wireName(name),
    description: description?.trim() ? description : undefined,
    inputSchema: { json: { type: 'object', ...(supports.family === 'nova' ? forNova : parameters) } },
    strict: (strict && supports.strictTools) || undefined,
  }
}
