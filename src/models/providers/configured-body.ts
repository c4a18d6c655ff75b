import { isObject, type JsonObject } from '../../core/json.ts'
import type { Format } from '../../core/message.ts'
import { formatOf } from '../formats/registry.ts'
import type { Deployment, DeploymentSettings } from './deployment.ts'

/** Where Converse keeps the fields that `drop_params` knows by their usual names. */
const NESTED = new Map([
  ['temperature', 'inferenceConfig.temperature'],
  ['top_p', 'inferenceConfig.topP'],
  ['stop', 'inferenceConfig.stopSequences'],
  ['max_tokens', 'inferenceConfig.maxTokens'],
])

/** These have no place in some formats, and the answer does not depend on them. */
const HINTS = ['seed', 'top_k', 'min_p', 'presence_penalty', 'frequency_penalty', 'repetition_penalty']

/** `extra_body` and `drop_params` are written for the provider's usual format. This spells them as `format` does. */
export function settingsIn(format: Format, { settings, api, provider }: Deployment): DeploymentSettings {
  if (api || format === provider.api) return settings
  const { parameters, parameterPaths = {} } = formatOf(format)
  const pathOf = (name: string) => {
    const usual = name === 'max_completion_tokens' ? 'max_tokens' : name
    return Object.hasOwn(parameterPaths, usual) ? String(parameterPaths[usual]) : name
  }
  let body: JsonObject | undefined
  for (const [name, value] of Object.entries(settings.extra_body ?? {})) {
    if (HINTS.includes(name) && !parameters.includes(name)) continue
    const [key = '', inner] = pathOf(name).split('.')
    body = withDefaults({ [key]: inner ? { [inner]: value } : value }, body ?? {})
  }
  return { ...settings, extra_body: body, drop_params: settings.drop_params?.map(pathOf) }
}

/** The body with the defaults of `extra_body`, and without the fields of `drop_params`. */
export function configuredBody(body: JsonObject, settings: DeploymentSettings): JsonObject {
  const merged = withDefaults(settings.extra_body ?? {}, body)
  // Servers refuse stream options on a request that is not streamed, and two output limits at once.
  if (!merged.stream) merged.stream_options = body.stream_options
  if (merged.max_tokens && merged.max_completion_tokens)
    merged[body.max_tokens ? 'max_completion_tokens' : 'max_tokens'] = undefined
  for (const name of settings.drop_params ?? []) {
    merged[name] = undefined
    const [parent = '', inner] = (NESTED.get(name) ?? name).split('.')
    if (inner && isObject(merged[parent])) merged[parent] = { ...merged[parent], [inner]: undefined }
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
