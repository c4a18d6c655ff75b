import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'
import { DoornoteError } from '../../core/error.ts'
import type { HostMatcher } from './allow-hosts.ts'

/** `private` is what `allow_hosts` lists, or `fetch.hosts` gives headers. Any other host that is not public is refused. */
export type AddressSpace = 'public' | 'private'

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3')
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96')
const LOCAL_NAME = /^[^.]+$|\.(localhost|localdomain|local|internal|intranet|lan|home|corp|home\.arpa|svc)$/

export function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text)
  if (address.kind() === 'ipv4') return address.range() === 'unicast'
  // On an IPv6-only network every IPv4 site has such an address.
  if (address.match(NAT64)) return ipaddr.fromByteArray(address.toByteArray().slice(12)).range() === 'unicast'
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6)
}

/**
 * The address space of a host with these addresses. Throws if the host is not allowed. A name that only a proxy can
 * resolve has no addresses, and is refused if it looks like an intranet name.
 */
export function addressSpaceOf(
  host: string,
  port: number,
  addresses: readonly string[],
  listed: HostMatcher,
): AddressSpace {
  if (listed(host, port)) return 'private'
  if (addresses.length === 0 && LOCAL_NAME.test(host)) throw refusal(host, port, 'is an intranet name')
  const unlisted = addresses.filter((address) => !listed(address, port))
  const blocked = unlisted.find((address) => !isPublicAddress(address))
  if (blocked === host) throw refusal(host, port, 'is not a public address')
  if (blocked) throw refusal(host, port, `resolves to ${blocked}, which is not a public address`)
  return unlisted.length < addresses.length ? 'private' : 'public'
}

function refusal(host: string, port: number, reason: string): DoornoteError {
  const entry = isIP(host) === 6 ? `[${host}]:${port}` : `${host}:${port}`
  return new DoornoteError('address_blocked', `${host} ${reason}. To read it, add "${entry}" to fetch.allow_hosts.`)
}

export function publicToPrivateError(url: URL): DoornoteError {
  return new DoornoteError(
    'address_blocked',
    `${url.host} is a private host (fetch.allow_hosts or fetch.hosts), and a public page or result may not lead to one.`,
  )
}
