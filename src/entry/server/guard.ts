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

/** An image or a link on another site's page sends a GET with no `Origin`. Another port of this host is `same-site`. */
export function checkFetchSite({ origin, 'sec-fetch-site': site }: IncomingHttpHeaders): void {
  if (origin !== undefined || (site !== 'cross-site' && site !== 'same-site')) return
  throw new DoornoteError('forbidden', `A page of another site may not search here (Sec-Fetch-Site: ${site}).`)
}

/** The password and the user name of Basic auth. Either may be the key. */
export function basicKeysIn({ authorization = '' }: IncomingHttpHeaders): string[] {
  const pair = Buffer.from(/^basic +(\S+)$/i.exec(authorization)?.[1] ?? '', 'base64').toString()
  const [user = '', ...password] = pair.split(':')
  return [password.join(':'), user].filter(Boolean)
}

/** Every key in the request. A client may send its vendor's key as well as ours. */
export function keysIn(headers: IncomingHttpHeaders, inQuery?: unknown): string[] {
  const keys = typeof inQuery === 'string' && inQuery ? [inQuery] : []
  for (const name of KEY_HEADERS) {
    const value = headers[name]
    if (typeof value === 'string' && value) keys.push(value.replace(/^bearer +/i, ''))
  }
  return keys
}
