import type { IncomingHttpHeaders } from 'node:http'
import { DoornoteError } from '../../core/error.ts'
import { isLoopback } from '../../runtime/proxies.ts'

export interface GuardSettings {
  /** On any other address a key is required instead, since the server cannot know its own host names. */
  onLoopback: boolean
  allowedHosts: readonly string[]
  allowedOrigins: readonly string[]
}

const KEY_HEADERS = ['x-litellm-api-key', 'x-api-key', 'authorization', 'api-key', 'x-goog-api-key']

const withoutPort = (host: string) => host.toLowerCase().replace(/:\d+$/, '')

/** A web page can reach a loopback port by a cross-origin request or by DNS rebinding. This rejects both. */
export function checkHostAndOrigin({ host = '', origin }: IncomingHttpHeaders, settings: GuardSettings): void {
  const name = withoutPort(host)
  const listed = (hosts: readonly string[]) => hosts.some((allowed) => withoutPort(allowed) === name)
  if (settings.onLoopback && !isLoopback(name) && !listed(settings.allowedHosts)) {
    throw new DoornoteError(
      'forbidden',
      `The Host ${JSON.stringify(host)} is not this gateway's. Add it to server.allowed_hosts.`,
    )
  }
  if (origin === undefined || origin.replace(/^https?:\/\//, '') === host || settings.allowedOrigins.includes(origin))
    return
  throw new DoornoteError(
    'forbidden',
    `Pages from ${JSON.stringify(origin)} may not call this gateway. Add it to server.allowed_origins.`,
  )
}

/** Every key in the request. A client may send its vendor's key as well as ours. */
export function keysIn(headers: IncomingHttpHeaders): string[] {
  const keys: string[] = []
  for (const name of KEY_HEADERS) {
    const value = headers[name]
    if (typeof value === 'string' && value) keys.push(value.replace(/^bearer +/i, ''))
  }
  return keys
}
