import type { LookupAddress } from 'node:dns'
import { lookup as systemLookup } from 'node:dns/promises'
import { isIP } from 'node:net'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { buildConnector, WebSocket } from 'undici'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import {
  CONNECT_TIMEOUT_MS,
  createHttpClient,
  type Environment,
  type HttpReply,
  type HttpRequest,
} from '../../runtime/http-client.ts'
import { userAgent } from '../../runtime/package-files.ts'
import { portOf, readProxies } from '../../runtime/proxies.ts'
import { createSemaphore } from '../../runtime/semaphore.ts'
import { type AddressSpace, addressSpaceOf } from './address-guard.ts'
import { allowHostMatcher, bareHost } from './allow-hosts.ts'
import { type HostsSetting, readHostSettings } from './host-settings.ts'

/** A URL that has passed the address guard. */
export interface CheckedUrl {
  url: URL
  space: AddressSpace
  /** From `fetch.hosts`, for this origin alone. */
  headers?: Record<string, string>
  /** False where `fetch.hosts` waives robots.txt. */
  robots?: false
}

export type GuardedClient = ReturnType<typeof createGuardedClient>

type Lookup = (name: string) => Promise<LookupAddress[]>

export interface GuardedClientOptions {
  /** Entries must have passed `allowHostFault`. */
  allowHosts: readonly string[]
  /** Keys must have passed `hostSettingsFault`. */
  hosts?: HostsSetting | undefined
  /** How a site can reach the operator. */
  contact?: string | undefined
  env: Environment
  timeoutMs: number
  /** Replaces the system's resolver. Gives every address of a name. */
  lookup?: Lookup | undefined
}

export const MAX_REQUESTS_PER_HOST = 6
export const MAX_WAITING_PER_HOST = 256
const MAX_HEADER_BYTES = 64 * 1024
const MAX_NAMES = 2000
const NAME_TTL_MS = 30_000
/** Behind a proxy the local resolver may never answer for an outside name. */
const LOOKUP_BEHIND_PROXY_MS = 1000

/** An HTTP client behind the address guard. All page requests go through it. */
export function createGuardedClient(settings: GuardedClientOptions) {
  const { allowHosts, contact, env, timeoutMs, lookup = allAddresses } = settings
  const hosts = readHostSettings(settings.hosts ?? {})
  const agent = contact ? `${userAgent()} (${contact.replace(/[()\\]/g, '\\$&')})` : userAgent()
  const listed = allowHostMatcher(allowHosts)
  const semaphore = createSemaphore({ maxRunning: MAX_REQUESTS_PER_HOST, maxWaiting: MAX_WAITING_PER_HOST })
  const resolve = cachedLookup(lookup)
  // A name that only the proxy can resolve has no addresses here.
  const deadline = { ms: LOOKUP_BEHIND_PROXY_MS, signal: undefined, timeoutError: () => new Error('no answer') }
  const resolveBehindProxy = cachedLookup((host) => withDeadline(deadline, () => resolve(host)).catch(() => []))
  const hasProxy = readProxies(env) !== undefined
  const connecting = new Set<AbortController>()
  // Each address space has its own connection pool, so a public request never reuses a socket to a private host.
  const clients = { public: clientFor('public'), private: clientFor('private') }

  /** A host that gets `fetch.hosts` headers is private whatever its address. `isOwn`: it is in `allow_hosts`. */
  function classify(host: string, port: number, resolved: LookupAddress[]): { space: AddressSpace; isOwn: boolean } {
    const addresses = resolved.map(({ address }) => address)
    const isOwn = addressSpaceOf(host, port, addresses, listed) === 'private'
    return { space: isOwn || hosts.hasHeaders(host, port) ? 'private' : 'public', isOwn }
  }

  function headersFor({ headers: own }: CheckedUrl, headers: Record<string, string>): Record<string, string> {
    const cookie = [own?.cookie, headers.cookie].filter(Boolean).join('; ')
    const { cookie: _, ...others } = headers
    return { ...others, 'user-agent': agent, ...own, ...(cookie && { cookie }) }
  }

  /** The socket uses the same addresses that were checked, which prevents DNS rebinding. */
  function clientFor(space: AddressSpace) {
    function checkSpace(host: string, port: number, resolved: LookupAddress[]) {
      if (classify(host, port, resolved).space === space) return
      throw new DoornoteError('address_blocked', `${host} changed its address between public and private.`)
    }
    /** The proxy gets the address that was checked, so the name cannot resolve to another one in between. */
    async function socksDestinationOf(host: string, port: number) {
      const resolved = await resolveBehindProxy(host)
      checkSpace(host, port, resolved)
      // Many proxies have no IPv6 route.
      return (resolved.find(({ family }) => family === 4) ?? resolved[0])?.address ?? host
    }
    const connect: buildConnector.connector = async (options, done) => {
      try {
        const host = bareHost(options.hostname)
        const resolved = await resolve(host)
        checkSpace(host, portOf(options), resolved)
        const attempt = new AbortController()
        const open = buildConnector({
          signal: attempt.signal,
          timeout: CONNECT_TIMEOUT_MS,
          maxCachedSessions: 0,
          autoSelectFamily: true,
          lookup: (_name, _options, answer) => process.nextTick(answer, null, resolved),
        })
        connecting.add(attempt)
        open(options, (...outcome) => {
          connecting.delete(attempt)
          done(...outcome)
        })
      } catch (error) {
        done(error instanceof Error ? error : new Error(messageOf(error)), null)
      }
    }
    return createHttpClient(env, { connect, socksDestinationOf, maxHeaderSize: MAX_HEADER_BYTES })
  }

  return {
    userAgent: agent,
    isListed: (url: URL) => [listed, hosts.hasHeaders].some((has) => has(bareHost(url.hostname), portOf(url))),
    /** Resolves and checks the URL's host, without connecting to it. `from` is the URL that led to it. */
    async check(url: URL, from?: URL): Promise<CheckedUrl> {
      const host = bareHost(url.hostname)
      try {
        const { space, isOwn } = classify(host, portOf(url), await (hasProxy ? resolveBehindProxy : resolve)(host))
        return { url, space, ...hosts.settingsFor(url, isOwn, from) }
      } catch (error) {
        throw unreachable(url, error)
      }
    },
    /** One request that follows no redirect. A body that `read` leaves unread stays open until `signal` aborts. */
    request<T>(
      checked: CheckedUrl,
      request: Pick<HttpRequest, 'method' | 'headers' | 'body'>,
      signal: AbortSignal,
      read: (reply: HttpReply) => Promise<T>,
    ) {
      const { url, space } = checked
      return semaphore(url.host, signal, async () => {
        try {
          const headers = headersFor(checked, { ...request.headers, 'accept-encoding': 'gzip, br' })
          const result = await read(await clients[space].request({ ...request, url, headers, signal, timeoutMs }))
          // undici frees a socket one turn of the event loop later. A page asked for sooner, as after robots.txt or a
          // redirect, would open a new connection.
          await nextTurn()
          return result
        } catch (error) {
          signal.throwIfAborted()
          throw unreachable(url, error)
        }
      })
    },
    openWebSocket(checked: CheckedUrl, origin: string, protocols: string[]): WebSocket {
      const dispatcher = clients[checked.space].dispatcherFor(checked.url)
      // No CORS keeps a page from reading another origin's socket, so that one gets no `fetch.hosts` headers.
      const own = checked.url.origin === origin ? checked : { url: checked.url, space: checked.space }
      return new WebSocket(checked.url, { protocols, dispatcher, headers: headersFor(own, { origin }) })
    },
    async close() {
      // undici leaves these to its connect time-out, which would keep the process alive.
      for (const attempt of connecting) attempt.abort()
      await Promise.all([clients.public.close(), clients.private.close()])
    },
  }
}

const allAddresses: Lookup = (name) => systemLookup(name, { all: true })

/** Failures are not cached, and an IP address needs no lookup. */
function cachedLookup(lookup: Lookup): Lookup {
  const names = new LRUCache<string, Promise<LookupAddress[]>>({
    max: MAX_NAMES,
    ttl: NAME_TTL_MS,
    memoMethod: (name) => lookup(name),
  })
  return async (host) => {
    const family = isIP(host)
    if (family) return [{ address: host, family }]
    return names.memo(host).catch((error: unknown) => {
      names.delete(host)
      throw error
    })
  }
}

function unreachable(url: URL, error: unknown): DoornoteError {
  if (error instanceof DoornoteError) return error
  const message = `Could not reach ${url.host}: ${causeOf(error)}.${httpHint(url, error)}`
  return new DoornoteError('page_unreachable', message, { cause: error })
}

/** An HTTP server answers a TLS handshake in plain text, or does not listen on port 443 at all. */
function httpHint(url: URL, error: unknown): string {
  const code = codeOf(error)
  const isPlain =
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|EPROTO/.test(code) || (code === 'ECONNREFUSED' && !url.port)
  if (url.protocol !== 'https:' || !isPlain) return ''
  return ` If it serves only HTTP, start the URL with http://${url.host} instead.`
}

const codeOf = (error: unknown) => (error instanceof Error && 'code' in error ? String(error.code) : '')

function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return causeOf(error.errors[0])
  const code = codeOf(error)
  const message = messageOf(error).trim()
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return `DNS found no address for that name (${code})`
  if (/CERT|SIGNATURE/.test(code)) {
    return `its TLS certificate was refused (${message}). A company's own authority goes in NODE_EXTRA_CA_CERTS`
  }
  return code.startsWith('ERR_SSL') ? `TLS failed (${code})` : message
}
