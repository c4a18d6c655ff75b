import { isObject, parseObject } from '../conversation/json.ts'
import type { HttpClient } from '../platform/http-client.ts'
import type { Deployment } from './deployment.ts'
import { authHeaders, urlOf } from './upstream.ts'

const PROBE_TIMEOUT_MS = 1000
/** A local server may be restarted with another size, or may not have loaded the model yet. */
const PROBE_AGAIN_MS = 60_000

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

/** Asks a local server for the model's context size. One that does not tell is simply of unknown size. */
export function contextProbe(
  deployment: Deployment,
  http: HttpClient,
): (() => Promise<number | undefined>) | undefined {
  const probe = deployment.provider.contextProbe
  if (!probe) return undefined
  let last: { at: number; size: Promise<number | undefined> } | undefined
  const ask = async () => {
    const url = urlOf(deployment.baseUrl, probe.path)
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)
    const reply = await http.request({ url, headers: authHeaders(deployment), signal, timeoutMs: PROBE_TIMEOUT_MS })
    return sizeIn(parseObject(await reply.text()), probe.keys, deployment.model)
  }
  return () => {
    if (!last || Date.now() - last.at > PROBE_AGAIN_MS) last = { at: Date.now(), size: ask().catch(() => undefined) }
    return last.size
  }
}
