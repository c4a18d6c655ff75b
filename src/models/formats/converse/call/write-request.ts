import type { JsonObject } from '../../../../core/json.ts'
import type { Message } from '../../../../core/message.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import type { Upstream } from '../../called-format.ts'
import { cachePointFor, limitCachePoints } from './cache-points.ts'
import type { ConverseCapabilities } from './capabilities.ts'
import { planThinking } from './plan-thinking.ts'
import { writeMessages } from './write-messages.ts'
import { writeToolConfig } from './write-tools.ts'

const MAX_TEMPERATURE = 1
const ASK_FOR_JSON: Message = {
  role: 'system',
  parts: [{ type: 'text', text: 'Answer with one JSON object and nothing else.' }],
}

/** AWS's SDK leaves out what is empty. */
function unlessEmpty(fields: JsonObject): JsonObject | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined
}

export function writeRequest(request: ModelRequest, supports: ConverseCapabilities, upstream: Upstream): JsonObject {
  const { responseFormat: format, temperature, topP, stop, extras } = request
  const toolConfig = writeToolConfig(request, supports, upstream)
  const history = format?.type === 'json' ? [ASK_FOR_JSON, ...request.messages] : request.messages
  const hasTools = toolConfig?.tools.some(({ toolSpec }) => toolSpec) ?? false
  const { system, messages } = writeMessages(history, hasTools, supports, upstream)
  messages.at(-1)?.content.push(...cachePointFor(extras, supports))
  limitCachePoints([toolConfig?.tools ?? [], system, ...messages.map(({ content }) => content)])

  const thinking = planThinking(request, messages, supports, upstream)
  const samples = !thinking.excludesSampling
  const jsonSchema = format?.type === 'json_schema' &&
    supports.responseSchema && {
      schema: JSON.stringify(format.schema),
      name: format.name,
      description: format.description,
    }
  return {
    messages,
    system: system.length > 0 ? system : undefined,
    inferenceConfig: unlessEmpty({
      maxTokens: thinking.maxTokens,
      temperature: samples && supports.temperature ? temperature && Math.min(temperature, MAX_TEMPERATURE) : undefined,
      topP: samples && supports.topP ? topP : undefined,
      stopSequences: stop?.length ? stop : undefined,
    }),
    toolConfig: thinking.excludesForcedTool && toolConfig ? { tools: toolConfig.tools } : toolConfig,
    additionalModelRequestFields: unlessEmpty({
      ...thinking.fields,
      top_k: samples && supports.family === 'claude' ? extras?.messages?.top_k : undefined,
    }),
    outputConfig: unlessEmpty({
      textFormat: jsonSchema ? { type: 'json_schema', structure: { jsonSchema } } : undefined,
      effort: thinking.effort,
    }),
  }
}
