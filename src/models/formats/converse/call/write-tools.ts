import type { JsonObject } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import type { FunctionTool, Tool, ToolChoice } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import { wireName } from '../../wire-names.ts'
import { GROUNDING } from '../wire.ts'
import { cachePointFor } from './cache-points.ts'
import type { Dialect } from './dialect.ts'

/** For a model that takes no response schema: the input of this tool is the answer. */
export const ANSWER_TOOL = 'give_final_answer'

export interface ToolConfig {
  tools: { toolSpec?: JsonObject; systemTool?: { name: string }; cachePoint?: unknown }[]
  toolChoice?: JsonObject | undefined
}

export function writeToolConfig(request: ModelRequest, dialect: Dialect, upstream: Upstream): ToolConfig | undefined {
  const { toolChoice, hosted } = request
  const grounds = hosted !== undefined && toolChoice !== 'none'
  const offered = offeredTools(request).map((tool) => asFunction(tool, upstream))
  const answer = answerTool(request, dialect)
  const choice = answer ? choiceWithAnswer(request, grounds) : toolChoice
  const all = answer ? [...offered, answer] : offered
  const named = typeof choice === 'object' && 'name' in choice ? choice.name : undefined
  // Where one tool cannot be named, offering it alone comes closest. Claude's signatures are bound to the whole list.
  const narrows = named && dialect.forces !== 'tool' && dialect.family !== 'claude'
  const tools: ToolConfig['tools'] = (narrows ? all.filter(({ name }) => name === named) : all).flatMap((tool) => [
    { toolSpec: writeSpec(tool, dialect) },
    ...(dialect.caches === 'everywhere' ? cachePointFor(tool.extras, dialect) : []),
  ])
  if (grounds) tools.push({ systemTool: { name: GROUNDING } })
  if (tools.length === 0) return undefined
  // Nova alone decides whether to search.
  if (all.length === 0 || dialect.forces === 'nothing' || (!named && choice !== 'required')) return { tools }
  return { tools, toolChoice: named && dialect.forces === 'tool' ? { tool: { name: wireName(named) } } : { any: {} } }
}

/**
 * Converse has no `none`, so only taking the tools away keeps that promise. The loop's own tools stay once they have
 * been used, for the sake of caches and signatures: it catches a call to them.
 */
function offeredTools({ tools, toolChoice, offersClientTools, messages }: ModelRequest): readonly Tool[] {
  if (toolChoice !== 'none') return tools
  const wereUsed = messages.some(({ parts }) => parts.some(({ type }) => type === 'tool_call'))
  return wereUsed && !offersClientTools ? tools : []
}

function asFunction(tool: Tool, upstream: Upstream): FunctionTool {
  if (tool.type === 'foreign') throw cannotExpress(tool.name, upstream)
  return tool
}

export function answerTool({ responseFormat: format }: ModelRequest, dialect: Dialect): FunctionTool | undefined {
  if (format?.type !== 'json_schema' || dialect.schemas) return undefined
  const description = `Always give your answer through this tool. ${format.description ?? ''}`.trim()
  return { type: 'function', name: ANSWER_TOOL, description, parameters: format.schema }
}

function choiceWithAnswer({ toolChoice, tools }: ModelRequest, grounds: boolean): ToolChoice | undefined {
  if (typeof toolChoice === 'object' && 'name' in toolChoice) return toolChoice
  if (grounds) return undefined
  return tools.length === 0 || toolChoice === 'none' ? { name: ANSWER_TOOL } : 'required'
}

function writeSpec({ name, description, parameters, strict }: FunctionTool, dialect: Dialect): JsonObject {
  const { $schema, title, description: _, additionalProperties, ...forNova } = parameters
  return {
    name: wireName(name),
    description: description?.trim() ? description : undefined,
    inputSchema: { json: { type: 'object', ...(dialect.family === 'nova' ? forNova : parameters) } },
    strict: (strict && dialect.strictTools) || undefined,
  }
}
