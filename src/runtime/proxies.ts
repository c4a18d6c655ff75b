import { isIP } from 'node:net'
import { DoornoteError } from '../core/error.ts'

export type Environment = Readonly<Record<string, string | undefined>>

/** The proxy that a request goes through, or undefined for a direct one. */
export type ProxyChooser = (target: URL) => URL | undefined

/** Reads the proxy variables. Undefined where they name no proxy. */
export function readProxies(env: Environment): ProxyChooser | undefined {
  const [http, https] = [proxyIn(env, 'http_proxy'), proxyIn(env, 'https_proxy')]
  const all = http && https ? undefined : proxyIn(env, 'all_proxy')
  if (!http && !https && !all) return undefined
  const isExempt = noProxyMatcher(env.no_proxy || env.NO_PROXY || '')
  return (target) => {
    if (isLoopback(target.hostname) || isExempt(target)) return undefined
    return target.protocol === 'https:' ? (https ?? all ?? http) : (http ?? all)
  }
}

/** As curl reads it: with no scheme it is an HTTP proxy. Its value may hold a password, so no message shows it. */
function proxyIn(env: Environment, lowerCase: string): URL | undefined {
  const name = env[lowerCase] ? lowerCase : lowerCase.toUpperCase()
  const text = env[name]?.trim()
  if (!text) return undefined
  const url = URL.parse(text.includes('://') ? text : `http://${text}`)
  if (url?.hostname && /^(https?|socks(4a?|5h?)?):$/.test(url.protocol)) return url
  const message = `${name} is not a proxy's address. Write it as http://HOST:PORT or socks5h://HOST:PORT.`
  throw new DoornoteError('invalid_config', message)
}

function noProxyMatcher(list: string): (target: URL) => boolean {
  const entries = (list.toLowerCase().match(/[^,\s]+/g) ?? []).map((entry) => {
    const [, name = '', port] = /^(?:\*?\.)?(.*?)(?::(\d+))?$/.exec(isIP(entry) === 6 ? `[${entry}]` : entry) ?? []
    return { name, port }
  })
  return (target) =>
    entries.some(
      ({ name, port }) =>
        (!port || Number(port) === portOf(target)) && (name === '*' || `.${target.hostname}`.endsWith(`.${name}`)),
    )
}

export function portOf({ port, protocol }: { port: string; protocol: string }): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80)
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || host === '[::1]' || (isIP(host) === 4 && host.startsWith('127.'))
}
