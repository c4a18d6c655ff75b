import { isIP } from 'node:net'
import { portOf } from '../../runtime/proxies.ts'
import { allowHostFault, allowHostMatcher, bareHost } from './allow-hosts.ts'

export interface HostSettings {
  headers?: Record<string, string> | undefined
  robots?: boolean | undefined
}

/** `fetch.hosts`. A key is `name`, `name:port` or an origin. */
export type HostsSetting = Readonly<Record<string, HostSettings>>

const KEY = /^(?:(https?:)\/\/)?([^/]+?)(?::(\d+))?\/?$/i

function parse(key: string) {
  const [, scheme, host = '', digits] = KEY.exec(key.trim()) ?? []
  if (allowHostFault(digits ? `${host}:${digits}` : host) || !URL.canParse(`http://${host}`)) return undefined
  const protocol = scheme?.toLowerCase()
  const ports = digits ? [Number(digits)] : protocol ? [portOf({ port: '', protocol })] : [443, 80]
  return { protocol, host: bareHost(new URL(`http://${host}`).hostname), ports, hasPort: Boolean(digits) }
}

/** Why an entry of `fetch.hosts` cannot be used, or undefined if it can. */
export function hostSettingsFault(key: string, { robots }: HostSettings, allowHosts: string[]): string | undefined {
  const entry = parse(key)
  if (!entry) return 'it is not one host. Write a name, name:port or an origin, with no path or wildcard'
  if (robots !== false) return undefined
  const listed = allowHostMatcher(allowHosts)
  // Whether a name resolves to a listed address is known only when it is fetched.
  const mayResolve = !isIP(entry.host) && allowHosts.some((each) => /^[\d.:]+$|[/[]|::/.test(each))
  if (mayResolve || entry.ports.some((port) => listed(entry.host, port))) return undefined
  return 'robots: false is only for a site of your own. Add the host to fetch.allow_hosts, or remove it'
}

/** Looks hosts up in `fetch.hosts`. Keys must have passed `hostSettingsFault`. */
export function readHostSettings(hosts: HostsSetting) {
  const entries = Object.entries(hosts)
    .flatMap(([key, { headers = {}, robots }]) => {
      const entry = parse(key)
      const pairs = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const)
      return entry ? [{ ...entry, robots, headers: pairs.length > 0 ? Object.fromEntries(pairs) : undefined }] : []
    })
    .sort((a, b) => Number(b.hasPort) - Number(a.hasPort))
  const entriesOf = (host: string, port: number) =>
    entries.filter((entry) => entry.host === host && entry.ports.includes(port))

  return {
    hasHeaders: (host: string, port: number) => entriesOf(host, port).some(({ headers }) => headers),
    /** `isOwn`: the host is in `allow_hosts`. `from` is the URL that led here. */
    settingsFor(url: URL, isOwn: boolean, from: URL | undefined): { headers?: Record<string, string>; robots?: false } {
      const entry = entriesOf(bareHost(url.hostname), portOf(url)).find(
        ({ protocol = url.protocol }) => protocol === url.protocol,
      )
      if (!entry) return {}
      // Headers hold secrets, so they cross the internet unencrypted only where the key itself says http://.
      const isSafe = url.protocol === 'https:' || entry.protocol || (isOwn && from?.protocol !== 'https:')
      return {
        ...(entry.headers && isSafe && { headers: entry.headers }),
        ...(entry.robots === false && isOwn && { robots: false }),
      }
    },
  }
}
