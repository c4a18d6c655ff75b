import { isObject, type JsonObject, objectIn, stringIn } from '../../../../core/json.ts'
import type { ReasoningSettings, ResponseFormat } from '../../../../core/request.ts'
import { readEffort } from '../../openai-effort.ts'
import { inCamelCase } from '../wire.ts'

/** The fields of `generationConfig`, by their names in Chat Completions. */
const FIELDS = {
  temperature: 'temperature',
  top_p: 'topP',
  top_k: 'topK',
  seed: 'seed',
  stop: 'stopSequences',
  presence_penalty: 'presencePenalty',
  frequency_penalty: 'frequencyPenalty',
  max_completion_tokens: 'maxOutputTokens',
  max_tokens: 'maxOutputTokens',
}
const WITHOUT_EFFECT = ['user', 'min_p', 'repetition_penalty', 'verbosity', 'parallel_tool_calls', 'metadata']
/** What Google's compatible endpoint gives each effort, on the models that take no level. */
const BUDGETS = new Map(Object.entries({ minimal: 1024, low: 1024, medium: 8192 }))
const HIGH_BUDGET = 24_576

export function writeThinking({ mode, budgetTokens, effort }: ReasoningSettings, model: string): JsonObject {
  if (mode === 'off') return { thinkingBudget: 0 }
  if (budgetTokens) return { includeThoughts: true, thinkingBudget: Math.min(budgetTokens, HIGH_BUDGET) }
  if (!effort) return { includeThoughts: true }
  return /gemini-2/.test(model)
    ? { includeThoughts: true, thinkingBudget: BUDGETS.get(effort) ?? HIGH_BUDGET }
    : { includeThoughts: true, thinkingLevel: BUDGETS.has(effort) ? effort.toUpperCase() : 'HIGH' }
}

export function writeResponseFormat(format: ResponseFormat | undefined): JsonObject {
  if (!format) return {}
  return {
    responseMimeType: 'application/json',
    ...(format.type === 'json_schema' && { responseJsonSchema: format.schema }),
  }
}

/**
 * Moves the fields that are spelled as on Google's compatible endpoint into `generationConfig`, under what is there.
 * They come from the config's `extra_body`, or from a Chat Completions client. `dropped` is spelled the same way.
 */
export function withUsualFields(given: JsonObject, model: string, dropped: readonly string[]): JsonObject {
  const { reasoning_effort, response_format, extra_body, ...body } = given
  const { thinking_config, ...google } = objectIn(objectIn(extra_body).google)
  const effort = readEffort(stringIn(reasoning_effort))
  const { type, json_schema } = objectIn(response_format)
  const { schema } = objectIn(json_schema)
  const format: ResponseFormat = isObject(schema) ? { type: 'json_schema', schema } : { type: 'json' }
  const config: JsonObject = {
    thinkingConfig: thinking_config ?? (effort && writeThinking(effort, model)),
    ...(type !== undefined && type !== 'text' && writeResponseFormat(format)),
  }
  for (const [name, field] of Object.entries(FIELDS)) config[field] ??= body[name] ?? undefined
  for (const own of [body.generation_config, body.generationConfig])
    for (const [field, value] of Object.entries(inCamelCase(objectIn(own)))) config[field] = value ?? config[field]
  if (typeof config.stopSequences === 'string') config.stopSequences = [config.stopSequences]
  for (const [name, field] of Object.entries(FIELDS)) if (dropped.includes(name)) config[field] = undefined
  for (const name of [...Object.keys(FIELDS), ...WITHOUT_EFFECT, 'generation_config']) body[name] = undefined
  return { ...google, ...body, generationConfig: config }
}
