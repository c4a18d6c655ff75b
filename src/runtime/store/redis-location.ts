import { DoornoteError } from '../../core/error.ts'

export const REPLICATED_SCHEME = /^rediss?\+(cluster|sentinel):\/\//i

/** A Redis Cluster, or a primary that Sentinels watch. */
export interface ReplicatedLocation {
  kind: 'cluster' | 'sentinel'
  /** Some of the cluster's nodes, or the Sentinels. */
  nodes: { host: string; port: number }[]
  tls: boolean
  username: string | undefined
  password: string | undefined
  sentinelPassword: string | undefined
  /** The Sentinels' name for the primary. */
  name: string
  db: number
  /** The fewest replicas that must have a capped charge before its work starts. */
  replicas: number
}

const DEFAULT_PORTS = { cluster: 6379, sentinel: 26379 }
const PARAMETERS = ['replicas', 'sentinel_password']

export function parseReplicatedUrl(text: string): ReplicatedLocation {
  try {
    return parse(text)
  } catch {
    // The parser's own error quotes the URL, password and all.
    throw new DoornoteError(
      'invalid_config',
      'store is not a valid URL. Write redis+cluster://:PASSWORD@HOST:6379,HOST:6379 or ' +
        'redis+sentinel://:PASSWORD@HOST:26379,HOST:26379/NAME, and percent-encode any / ? # @ or % in the password. ' +
        `Its parameters are ${PARAMETERS.join(' and ')}.`,
    )
  }
}

function parse(text: string): ReplicatedLocation {
  // A URL has one host, so the list is taken out and each host is parsed alone.
  const [, start, hosts = '', rest] = /^([^/]+\/\/(?:[^/?#]*@)?)([^/?#]+)(.*)$/.exec(text) ?? []
  const { protocol, username, password, pathname, searchParams } = new URL(`${start}host${rest}`)
  const kind = protocol.endsWith('cluster:') ? 'cluster' : 'sentinel'
  const [, name = '', db = '0'] = /^\/?([^/]*)(?:\/(\d+))?\/?$/.exec(pathname) ?? []
  const replicas = searchParams.get('replicas') ?? '1'
  const hasPath = kind === 'sentinel' ? name !== '' : /^\/?0?$/.test(pathname)
  if (!hasPath || !/^\d$/.test(replicas) || [...searchParams.keys()].some((key) => !PARAMETERS.includes(key)))
    throw new RangeError('The path or a parameter is wrong.')
  return {
    kind,
    nodes: hosts.split(',').map((host) => {
      const { hostname, port } = new URL(`redis://${host.trim()}`)
      if (!hostname) throw new RangeError('A host is empty.')
      return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || DEFAULT_PORTS[kind] }
    }),
    tls: protocol.startsWith('rediss'),
    username: decodeURIComponent(username) || undefined,
    password: decodeURIComponent(password) || undefined,
    sentinelPassword: searchParams.get('sentinel_password') ?? undefined,
    name: decodeURIComponent(name),
    db: Number(db),
    replicas: Number(replicas),
  }
}
