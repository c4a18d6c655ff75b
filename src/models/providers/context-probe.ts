import { countIn, isObject, type JsonObject, objectIn, parseObject } from '../../core/json.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import type { ModelFacts } from '../formats/called-format.ts'
import type { Deployment } from './deployment.ts'
import { authHeaders, urlOf } from './upstream.ts'

const PROBE_TIMEOUT_MS = 1000
/** A local server may be restarted with another size. */
const PROBE_AGAIN_MS = 60_000

/** From llama.cpp's `/props`. A model may have a second template that it uses for tools. */
function lacksTools({ chat_template_caps: caps, chat_template_tool_use: forTools }: JsonObject): boolean {
  return isObject(caps) && caps.supports_tools === false && !forTools
}

function sizeIn(value: unknown, keys: readonly string[], model: string): number | undefined {
  if (Array.isArray(value)) {
    const named = value.find(
      (entry) => isObject(entry) && [model, `${model}:latest`].includes(String(entry.id ?? entry.name)),
    )
    return sizeIn(named, keys, model)
  }
  if (!isObject(value)) return undefined
  const own = keys.map((key) => value[key]).find((size) => typeof size === 'number' && size > 0)
  return typeof own === 'number'
    ? own
    : Object.values(value)
        .map((inner) => sizeIn(inner, keys, model))
        .find(Boolean)
}

/** Asks a local server for the model's context size, and whether it takes tools. `configured` is `context_window`. */
export function contextProbe(
  deployment: Deployment,
  configured: number | undefined,
  http: HttpClient,
): () => Promise<ModelFacts> {
  const probe = deployment.provider.contextProbe
  const ask = async (path: string, body?: JsonObject): Promise<JsonObject> => {
    const request = {
      url: urlOf(deployment.baseUrl, path),
      headers: { ...(body && { 'content-type': 'application/json' }), ...authHeaders(deployment) },
      ...(body && { method: 'POST' as const, body: JSON.stringify(body) }),
      signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
      timeoutMs: PROBE_TIMEOUT_MS,
    }
    const text = await http
      .request(request)
      .then((reply) => reply.text())
      .catch(() => '')
    return parseObject(text) ?? {}
  }
  if (probe === 'ollama') {
    const { model, settings } = deployment
    const fixed = countIn(objectIn(settings.extra_body?.options).num_ctx) || undefined
    const describe = cached(
      () => Promise.all([ask('/../api/show', { model }), ask('/../api/version')]),
      ([shown]) => shown.model_info !== undefined,
    )
    return async () => {
      // Any client may load the model with another size at any time, so this answer is not kept.
      const [[shown, { version }], running] = await Promise.all([describe(), ask('/../api/ps')])
      const currentSize = fixed ?? sizeIn(running, ['context_length'], model)
      return ollamaFacts(shown, String(version), fixed ?? configured, currentSize)
    }
  }
  if (!probe || (configured !== undefined && !probe.tellsTools)) return async () => ({ size: configured })
  const facts = async () => {
    const props = await ask(probe.path)
    const size = configured ?? sizeIn(props, probe.keys, deployment.model)
    // A list of models without a size is from a server that has yet to load this one.
    return { size, lacksTools: lacksTools(props), isLoading: size === undefined && Array.isArray(props.data) }
  }
  return cached(facts, ({ isLoading }) => !isLoading)
}

function cached<Value>(ask: () => Promise<Value>, isComplete: (value: Value) => boolean): () => Promise<Value> {
  let last: { at: number; value: Promise<Value> } | undefined
  return async () => {
    if (!last || Date.now() - last.at > PROBE_AGAIN_MS) last = { at: Date.now(), value: ask() }
    const value = await last.value
    if (!isComplete(value)) last = undefined
    return value
  }
}

/** From `/api/show`, which answers for a model that is not loaded. Versions before 0.13 may ignore `truncate`. */
function ollamaFacts(
  shown: JsonObject,
  version: string,
  limit: number | undefined,
  loaded: number | undefined,
): ModelFacts {
  const info = objectIn(shown.model_info)
  const key = Object.keys(info).find((name) => /^[^.]+\.context_length$/.test(name))
  const sizes = [countIn(key && info[key]), limit ?? 0].filter(Boolean)
  const inModelfile = Number(/^num_ctx +(\d+)/m.exec(String(shown.parameters))?.[1]) || undefined
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return {
    size: sizes.length > 0 ? Math.min(...sizes) : undefined,
    currentSize: loaded ?? inModelfile,
    refusesOverflow: major > 0 || minor >= 13,
    lacksTools: Array.isArray(shown.capabilities) && !shown.capabilities.includes('tools'),
  }
}
