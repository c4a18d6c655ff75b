import { unescape as percentDecode } from 'node:querystring'
import { isObject, type JsonObject, parseObject } from '../../core/json.ts'
import { type HttpClient, type HttpReply, retryAfterSeconds } from '../../runtime/http-client.ts'
import { type EngineFailure, statusFailure, unreachable, unrecognised } from './engine-failure.ts'
import type { EngineSettings, EngineType } from './engine-types.ts'

export const MAX_REPLY_BYTES = 8 * 1024 * 1024

/** Classifies a service's error reply, where the status alone would mislead. */
export type ClassifyError = (status: number, body: JsonObject) => EngineFailure | undefined

export interface Call {
  method: 'GET' | 'POST'
  /** The query string or the JSON body. The settings' `params` override them. */
  fields: JsonObject
  headers?: Record<string, string>
  classifyError?: ClassifyError
  signal: AbortSignal
}

/** One engine's address, with the operator's headers and params. Any status but a success is an `EngineFailure`. */
export type Endpoint = ReturnType<typeof createEndpoint>

export function createEndpoint(settings: EngineSettings, type: EngineType, http: HttpClient) {
  // An MCP server that is run by command has no address.
  const url = withPath(new URL(settings.base_url ?? type.origin ?? 'about:blank'), type.path)
  const headers = Object.fromEntries(
    Object.entries(settings.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
  )
  if (url.username || url.password) {
    headers.authorization ??= `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64')}`
    url.username = url.password = ''
  }
  url.hash = ''
  const prefix = url.search ? `${url.href}&` : `${url.origin}${url.pathname}?`

  async function text(call: Call) {
    const fields = settings.params ? overlay(call.fields, settings.params) : call.fields
    const posts = call.method === 'POST'
    let reply: HttpReply
    let text: string
    try {
      reply = await http.request({
        url: posts ? url : prefix + queryString(fields),
        method: call.method,
        headers: {
          accept: 'application/json',
          ...(posts && { 'content-type': 'application/json' }),
          ...call.headers,
          ...headers,
        },
        body: posts ? JSON.stringify(fields) : undefined,
        signal: call.signal,
        // The signal carries the deadline.
        timeoutMs: 0,
      })
      text = await reply.text(MAX_REPLY_BYTES)
    } catch (error) {
      call.signal.throwIfAborted()
      throw unreachable(url, error)
    }
    if (reply.status < 300) return text
    const body = parseObject(text) ?? {}
    throw (
      call.classifyError?.(reply.status, body) ??
      statusFailure(reply.status, retryAfterSeconds(reply), body, type.keyless)
    )
  }

  async function json(call: Call) {
    const body = parseObject(await text(call))
    if (!body) throw unrecognised()
    return body
  }

  return { url, headers, http, text, json }
}

export const bearer = (key: string | undefined): Record<string, string> =>
  key ? { authorization: `Bearer ${key}` } : {}

/** Completes `/res/v1` to `/res/v1/web/search`. Brave's other endpoint and a proxy's own `…/search` stay as they are. */
function withPath(url: URL, path: string | undefined): URL {
  if (!path) return url
  const base = url.pathname.replace(/\/+$/, '')
  const steps = path.split('/')
  const given = steps.findLastIndex((_, last) => base.endsWith(steps.slice(0, last + 1).join('/')))
  const whole = base.endsWith(`/${steps.at(-1)}`) || base.endsWith('/llm/context')
  url.pathname = whole ? base : [base, ...steps.slice(given + 1)].join('/')
  return url
}

function overlay(fields: JsonObject, params: JsonObject): JsonObject {
  const merged = { ...fields }
  for (const [name, value] of Object.entries(params)) {
    const under = merged[name]
    merged[name] = isObject(under) && isObject(value) ? overlay(under, value) : (value ?? undefined)
  }
  return merged
}

function queryString(fields: JsonObject): string {
  const pairs: string[] = []
  for (const name in fields) {
    const value = fields[name]
    if (value !== undefined)
      pairs.push(`${encodeURIComponent(name)}=${encodeURIComponent(String(value).toWellFormed())}`)
  }
  return pairs.join('&')
}
