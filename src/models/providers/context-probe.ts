import { isObject, type JsonObject, parseObject } from '../../core/json.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import type { Deployment } from './deployment.ts'
import { authHeaders, urlOf } from './upstream.ts'

const PROBE_TIMEOUT_MS = 1000
/** A local server may be restarted with another size, or may not have loaded the model yet. */
const PROBE_AGAIN_MS = 60_000

export interface ProbeResult {
  size?: number | undefined
  /** The model's chat template does not support tools, so the server would drop them silently. */
  lacksTools?: boolean
}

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

/** Asks a local server for the model's context size, and whether it takes tools. What it does not tell is unknown. */
export function contextProbe(deployment: Deployment, http: HttpClient): (() => Promise<ProbeResult>) | undefined {
  const probe = deployment.provider.contextProbe
  if (!probe) return undefined
  let last: { at: number; probed: Promise<ProbeResult> } | undefined
  const ask = async () => {
    const url = urlOf(deployment.baseUrl, probe.path)
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)
    const reply = await http.request({ url, headers: authHeaders(deployment), signal, timeoutMs: PROBE_TIMEOUT_MS })
    const props = parseObject(await reply.text()) ?? {}
    return { size: sizeIn(props, probe.keys, deployment.model), lacksTools: lacksTools(props) }
  }
  return () => {
    if (!last || Date.now() - last.at > PROBE_AGAIN_MS) last = { at: Date.now(), probed: ask().catch(() => ({})) }
    return last.probed
  }
}
