import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'

type AddressRange = ReturnType<typeof ipaddr.parseCIDR>
type AllowedHost = ({ name: string } | { range: AddressRange }) & { port?: number | undefined }

/** Whether `allow_hosts` lists a host, given as a name or as an address without brackets. */
export type HostMatcher = (host: string, port: number) => boolean

const HOST_AND_PORT = /^(\[[^\]]+\]|[^\s:/?#@\\*[\]]+)(?::(\d+))?$/
const MAX_PORT = 65_535

/** A URL's host with no brackets, and no final dot. */
export function bareHost(hostname: string): string {
  return hostname.replace(/^\[|\]$|\.$/g, '')
}

function parse(typed: string): AllowedHost | undefined {
  const entry = typed.trim()
  if (entry.includes('/')) {
    const isRange = isIP(entry.split('/', 1)[0] ?? '') && ipaddr.isValidCIDR(entry)
    return isRange ? { range: ipaddr.parseCIDR(entry) } : undefined
  }
  const [, host, digits] = HOST_AND_PORT.exec(isIP(entry) === 6 ? `[${entry}]` : entry) ?? []
  if (!host || host.startsWith('.') || !URL.canParse(`http://${host}`)) return undefined
  const port = digits === undefined ? undefined : Number(digits)
  if (port !== undefined && (port < 1 || port > MAX_PORT)) return undefined
  const name = bareHost(new URL(`http://${host}`).hostname)
  if (!isIP(name)) return /^[\w.-]+$/.test(name) ? { name, port } : undefined
  const address = ipaddr.process(name)
  return { range: [address, address.kind() === 'ipv4' ? 32 : 128], port }
}

/** Why `entry` is not valid in `fetch.allow_hosts`, or undefined if it is. */
export function allowHostFault(entry: string): string | undefined {
  if (parse(entry)) return undefined
  const quoted = JSON.stringify(entry)
  if (entry.includes('://')) return `${quoted} must not have a scheme. Give only the host, as in wiki.internal:8080`
  if (/\*|^\./.test(entry)) return `${quoted} has a wildcard. List each host, or give their range, as in 10.0.0.0/8`
  return `${quoted} is not a name, name:port, address, address:port or range such as 10.0.0.0/8`
}

/** Entries must have passed `allowHostFault`. A name does not match its subdomains. */
export function allowHostMatcher(allowHosts: readonly string[]): HostMatcher {
  const entries = allowHosts.flatMap((entry) => parse(entry) ?? [])
  if (entries.length === 0) return () => false
  return (host, port) => {
    const address = isIP(host) ? ipaddr.process(host) : undefined
    return entries.some((entry) => {
      if (entry.port !== undefined && entry.port !== port) return false
      if ('name' in entry) return entry.name === host
      return address?.kind() === entry.range[0].kind() && address.match(entry.range)
    })
  }
}
