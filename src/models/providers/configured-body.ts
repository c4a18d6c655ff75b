import { isObject, type JsonObject } from '../../core/json.ts'
import type { DeploymentSettings } from './deployment.ts'

/** Where Converse keeps the fields that `drop_params` knows by their usual names. */
const IN_INFERENCE_CONFIG = new Map([
  ['temperature', 'temperature'],
  ['top_p', 'topP'],
  ['stop', 'stopSequences'],
  ['max_tokens', 'maxTokens'],
])

/** The body with the defaults of `extra_body`, and without the fields of `drop_params`. */
export function configuredBody(body: JsonObject, settings: DeploymentSettings): JsonObject {
  const merged = withDefaults(settings.extra_body ?? {}, body)
  // Servers refuse stream options on a request that is not streamed, and two output limits at once.
  if (!merged.stream) merged.stream_options = body.stream_options
  if (merged.max_tokens && merged.max_completion_tokens)
    merged[body.max_tokens ? 'max_completion_tokens' : 'max_tokens'] = undefined
  for (const name of settings.drop_params ?? []) {
    merged[name] = undefined
    const inner = IN_INFERENCE_CONFIG.get(name)
    if (inner && isObject(merged.inferenceConfig))
      merged.inferenceConfig = { ...merged.inferenceConfig, [inner]: undefined }
  }
  return merged
}

/** Objects of two types have different fields, so they are not mixed: disabled thinking takes no budget. */
function withDefaults(defaults: JsonObject, given: JsonObject): JsonObject {
  const merged = { ...given }
  for (const [name, value] of Object.entries(defaults)) {
    const own = given[name]
    const mixes = isObject(own) && isObject(value) && (!own.type || !value.type || own.type === value.type)
    merged[name] = mixes ? withDefaults(value, own) : (own ?? value)
  }
  return merged
}

/** The output limit that `extra_body` sets, in any format's spelling. */
export function defaultOutputLimit({ extra_body: body = {} }: DeploymentSettings): number | undefined {
  const inConverse = isObject(body.inferenceConfig) && body.inferenceConfig.maxTokens
  return [body.max_completion_tokens, body.max_tokens, body.max_output_tokens, inConverse].find(
    (limit): limit is number => typeof limit === 'number' && limit > 0,
  )
}
