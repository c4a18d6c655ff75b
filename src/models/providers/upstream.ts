import { unescape as decodePercents } from 'node:querystring'
import { DoornoteError } from '../../core/error.ts'
import { parseObject } from '../../core/json.ts'
import type { Format, Opaque } from '../../core/message.ts'
import { type Environment, type HttpClient, type HttpReply, retryAfterSeconds } from '../../runtime/http-client.ts'
import type { Upstream } from '../formats/called-format.ts'
import { formatOf } from '../formats/registry.ts'
import { connectionError, errorIn, upstreamError } from '../formats/upstream-errors.ts'
import type { AwsSigner } from './aws-signer.ts'
import { azureBaseUrl } from './azure.ts'
import { configuredBody, settingsIn } from './configured-body.ts'
import type { Deployment } from './deployment.ts'

/** A model may think this long before its first byte, and between two. */
export const DEFAULT_TIMEOUT_SECONDS = 600
const MAX_REFUSAL_BYTES = 1024 * 1024
const SECRET_HEADER = /auth|key|token|secret|cookie/i
/** A shorter one is a placeholder such as `none`, and hiding it would garble the message. */
const SHORTEST_SECRET = 8
const STALE_CREDENTIALS = /security token included in the request is (expired|invalid)/i

export function authHeaders(
  { apiKey, provider, settings }: Deployment,
  keyHeader = provider.keyHeader,
): Record<string, string> {
  const own = Object.entries(settings.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])
  const auth = keyHeader ? { [keyHeader]: apiKey } : { authorization: `Bearer ${apiKey}` }
  return { ...(apiKey && auth), ...Object.fromEntries(own) }
}

/** Each value in the query of a base URL may be a key. A server may echo it as it was sent, decoded, or encoded again. */
function secretsInUrl(baseUrl: string): string[] {
  const { search, password } = new URL(baseUrl)
  const values = search
    .slice(1)
    .split('&')
    .flatMap((field) => {
      const value = field.slice(field.indexOf('=') + 1)
      if (/^api.version=/i.test(field)) return []
      return value.length < SHORTEST_SECRET && SECRET_HEADER.test(field) ? field : value
    })
  return [...values, password].flatMap((value) => {
    const decoded = decodePercents(value)
    return [
      value,
      decoded,
      decodePercents(value.replaceAll('+', ' ')),
      encodeURIComponent(value),
      encodeURIComponent(decoded),
    ]
  })
}

/** Some servers echo the key that they refuse, or their URL, and the key is the operator's, not the client's. */
function withoutSecrets(text: string, headers: Record<string, string>, baseUrl: string): string {
  return Object.entries(headers)
    .flatMap(([name, value]) => (SECRET_HEADER.test(name) ? value.replace(/^(bearer|basic) +/i, '') : []))
    .concat(secretsInUrl(baseUrl))
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, secret.replaceAll('/', '\\/'), secret.replaceAll('=', '\\u003d')])
    .reduce((safe, secret) => safe.replaceAll(secret, '[key]'), text)
}

/** The base URL and the path may each have a query. */
export function urlOf(baseUrl: string, path: string): URL {
  const [base = '', query] = baseUrl.split('?')
  return new URL(`${base.replace(/\/$/, '')}${path}${query ? `${path.includes('?') ? '&' : '?'}${query}` : ''}`)
}

function baseUrlIn(format: Format, { baseUrl }: Deployment): string {
  const url = new URL(baseUrl)
  url.pathname = formatOf(format).basePathOf?.(url.pathname) ?? url.pathname
  return url.href
}

export function createUpstream(
  deployment: Deployment,
  format: Format,
  http: HttpClient,
  env: Environment,
): Omit<Upstream, 'probe' | 'noteDroppedEffort'> {
  const { providerName, provider, model, region } = deployment
  const settings = settingsIn(format, deployment)
  const issuer = `${format}:${providerName}/${model}`
  const issuers = [issuer, format, ...(formatOf(format).acceptsSignaturesOf?.(model) ?? [])]
  const baseUrl =
    providerName === 'azure'
      ? azureBaseUrl(deployment.baseUrl, settings.api_version, model, format)
      : baseUrlIn(format, deployment)
  const own: Record<string, string> = {
    'content-type': 'application/json',
    ...authHeaders(deployment, formatOf(format).keyHeader),
  }
  const signing: Promise<AwsSigner> | undefined =
    region && !own.authorization
      ? import('./aws-signer.ts').then(({ createAwsSigner }) => createAwsSigner(settings.aws ?? {}, region, env))
      : undefined
  const timeoutMs = (settings.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000
  const urls = new Map<string, URL>()
  const changesBody = settings.extra_body !== undefined || settings.drop_params !== undefined

  async function send(
    url: URL,
    plain: Record<string, string>,
    body: string | Buffer,
    signal: AbortSignal,
    isRetry = false,
  ): Promise<HttpReply> {
    const signer = signing && (await signing)
    const headers = signer ? await signer.sign(url, plain, body, signal) : plain
    const reply = await http.request({ url, method: 'POST', headers, body, signal, timeoutMs })
    if (reply.status < 300) return reply
    const error = await refusalIn(reply, providerName, (text) => withoutSecrets(text, headers, baseUrl))
    // Temporary keys in a credentials file carry no expiry, so only a refusal tells that the file must be read again.
    if (isRetry || !signer || !STALE_CREDENTIALS.test(error.message) || !signer.forget()) throw error
    return send(url, plain, body, signal, true)
  }

  return {
    provider: providerName,
    model,
    region,
    issuer,
    defaults: settings.extra_body,
    dropped: settings.drop_params,
    quirks: new Set(provider.quirks),
    takesAnyTool: provider.takesAnyTool,
    accepts: (opaque): opaque is Opaque => opaque !== undefined && issuers.includes(opaque.issuer),
    withoutSecrets: (text) => withoutSecrets(text, own, baseUrl),
    async post({ path, body, bytes, encode, headers: more, signal }) {
      const url = urls.get(path) ?? urlOf(baseUrl, path)
      urls.set(path, url)
      const configured = changesBody ? configuredBody(body, settings) : body
      const sent = bytes && !changesBody ? bytes : JSON.stringify(encode?.(configured) ?? configured)
      try {
        return await send(url, more ? Object.assign({}, more, own) : own, sent, signal)
      } catch (error) {
        throw connectionError(error, signal, url.origin)
      }
    },
  }
}

/** For a failure that came inside a 200, which `post` does not see. */
export const hidingSecrets =
  (upstream: Upstream) =>
  (error: unknown): never => {
    if (error instanceof DoornoteError) error.message = upstream.withoutSecrets(error.message)
    throw error
  }

async function refusalIn(reply: HttpReply, providerName: string, redact: (text: string) => string) {
  const text = redact(await reply.text(MAX_REFUSAL_BYTES).catch(() => ''))
  const error = errorIn(parseObject(`{"body":${text}}`)?.body)
  const words = text
    .replace(/<[^<>]*>|\s+/g, ' ')
    .trim()
    .slice(0, 300)
  const status = reply.status < 400 ? 502 : reply.status
  return upstreamError(
    status,
    error,
    `${providerName} answered ${reply.status}${words ? `: ${words}` : '.'}`,
    retryAfterSeconds(reply),
  )
}
