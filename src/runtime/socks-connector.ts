import { connect } from 'node:net'
import { unescape as percentDecode } from 'node:querystring'
import type { buildConnector } from 'undici'
import { DoornoteError, messageOf } from '../core/error.ts'
import { portOf } from './proxies.ts'

const DEFAULT_PORT = 1080

export interface SocksOptions {
  proxy: URL
  timeoutMs: number
  /** Ends the sockets that are still connecting, which undici does not know of yet. */
  signal: AbortSignal
  /** Starts TLS over a socket that is already open. */
  startTls: buildConnector.connector
  /** What the proxy is asked to connect to. By default the name, which the proxy then resolves. */
  destinationOf?: ((host: string, port: number) => Promise<string>) | undefined
}

const withoutBrackets = (host: string) => host.replace(/^\[|\]$/g, '')

/** Opens undici's sockets through a SOCKS proxy. undici's own agent cannot be given an address that was checked. */
export function socksConnector(settings: SocksOptions): buildConnector.connector {
  const { proxy, timeoutMs, signal, startTls, destinationOf } = settings
  const address = { host: withoutBrackets(proxy.hostname), port: Number(proxy.port) || DEFAULT_PORT }
  const type = proxy.protocol.startsWith('socks4') ? 4 : 5
  const login = { userId: percentDecode(proxy.username), password: percentDecode(proxy.password) }

  async function tunnel(host: string, port: number) {
    const destination = { host: (await destinationOf?.(host, port)) ?? host, port }
    const { SocksClient } = await import('socks')
    const { socket } = await SocksClient.createConnection({
      command: 'connect',
      proxy: { ...address, ...login, type },
      destination,
      timeout: timeoutMs,
      existing_socket: connect({ ...address, signal, noDelay: true, keepAlive: true }),
    })
    return socket
  }

  return (options, done) => {
    tunnel(withoutBrackets(options.hostname), portOf(options))
      .then((socket) =>
        options.protocol === 'https:' ? startTls({ ...options, httpSocket: socket }, done) : done(null, socket),
      )
      // The library's error holds the proxy's password, so only its message is kept.
      .catch((error) =>
        done(error instanceof DoornoteError ? error : new Error(`the SOCKS proxy failed: ${messageOf(error)}`), null),
      )
  }
}
