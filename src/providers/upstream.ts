import { isObject, type JsonObject, parseObject } from '../conversation/json.ts'
import type { Format, Opaque } from '../conversation/message.ts'
import type { Upstream } from '../formats/called-format.ts'
import { connectionFault, errorIn, refusal } from '../formats/upstream-faults.ts'
import { type HttpClient, type HttpReply, retryAfterSeconds } from '../platform/http-client.ts'
import type { Deployment } from './deployment.ts'

/** A model may think this long before its first byte, and between two. */
export const DEFAULT_TIMEOUT_SECONDS = 600
const MAX_REFUSAL_BYTES = 1024 * 1024

export function authHeaders({ apiKey, provider, settings }: Deployment): Record<string, string> {
  const own = Object.entries(settings.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])
  const auth = provider.keyHeader ? { [provider.keyHeader]: apiKey } : { authorization: `Bearer ${apiKey}` }
  return { ...(apiKey && auth), ...Object.fromEntries(own) }
}

export function urlOf({ baseUrl }: Deployment, path: string): URL {
  const [base = '', query] = baseUrl.split('?')
  return new URL(`${base.replace(/\/$/, '')}${path}${query ? `?${query}` : ''}`)
}

export function createUpstream(deployment: Deployment, format: Format, http: HttpClient): Upstream {
  const { providerName, provider, model, region, settings } = deployment
  const issuer = `${format}:${providerName}/${model}`
  const headers = { 'content-type': 'application/json', ...authHeaders(deployment) }
  const timeoutMs = (settings.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000
  const urls = new Map<string, URL>()
  const changesBody = settings.extra_body !== undefined || settings.drop_params !== undefined

  return {
    provider: providerName,
    model,
    region,
    issuer,
    quirks: new Set(provider.quirks),
    accepts: (opaque): opaque is Opaque => opaque?.issuer === issuer || opaque?.issuer === format,
    async post({ path, body, text, headers: more, signal }) {
      const url = urls.get(path) ?? urlOf(deployment, path)
      urls.set(path, url)
      const sent = changesBody ? JSON.stringify(configured(body, deployment)) : (text ?? JSON.stringify(body))
      try {
        const reply = await http.request({
          url,
          method: 'POST',
          headers: { ...more, ...headers },
          body: sent,
          signal,
          timeoutMs,
        })
        if (reply.status >= 300) throw await refusalIn(reply, deployment)
        return reply
      } catch (error) {
        throw connectionFault(error, signal, url.origin)
      }
    },
  }
}

/** `extra_body` lies under the request, and `drop_params` is taken off. */
function configured(body: JsonObject, { settings }: Deployment): JsonObject {
  const merged = under(settings.extra_body ?? {}, body)
  // Servers refuse stream options on a request that is not streamed, and two output limits at once.
  if (!merged.stream) merged.stream_options = body.stream_options
  if (merged.max_tokens && merged.max_completion_tokens)
    merged[body.max_tokens ? 'max_completion_tokens' : 'max_tokens'] = undefined
  for (const name of settings.drop_params ?? []) merged[name] = undefined
  return merged
}

function under(defaults: JsonObject, given: JsonObject): JsonObject {
  const merged = { ...given }
  for (const [name, value] of Object.entries(defaults)) {
    const own = given[name]
    merged[name] = isObject(own) && isObject(value) ? under(value, own) : (own ?? value)
  }
  return merged
}

async function refusalIn(reply: HttpReply, { apiKey, providerName }: Deployment) {
  const body = await reply.text(MAX_REFUSAL_BYTES).catch(() => '')
  // Some servers echo the key that they refuse, and it is the operator's, not the client's.
  const text = apiKey && apiKey.length >= 8 ? body.replaceAll(apiKey, '[key]') : body
  const error = errorIn(parseObject(`{"body":${text}}`)?.body)
  const words = text
    .replace(/<[^<>]*>|\s+/g, ' ')
    .trim()
    .slice(0, 300)
  const status = reply.status < 400 ? 502 : reply.status
  return refusal(
    status,
    error,
    `${providerName} answered ${reply.status}${words ? `: ${words}` : '.'}`,
    retryAfterSeconds(reply),
  )
}
