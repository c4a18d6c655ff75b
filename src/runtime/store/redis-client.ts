import { Cluster, Redis, type RedisOptions } from 'iovalkey'
import { DoornoteError } from '../../core/error.ts'
import type { ReplicatedLocation } from './redis-location.ts'

/** A server that is silent for this long counts as down, and later commands fail at once until it is back. */
export const REDIS_TIMEOUT_MS = 2000
const MAX_RECONNECT_DELAY_MS = 500
const SLOTS_REFRESH_MS = 1000

export type RedisClient = Redis | Cluster

const retryStrategy = (attempt: number) => Math.min((attempt - 1) * 50, MAX_RECONNECT_DELAY_MS)

const OPTIONS = {
  lazyConnect: true,
  connectTimeout: REDIS_TIMEOUT_MS,
  disconnectTimeout: 0,
  enableOfflineQueue: false,
  // A command that is sent again could count twice.
  maxRetriesPerRequest: 0,
  autoResendUnfulfilledCommands: false,
  retryStrategy,
  // After a fail-over, the name leads to the new primary while this connection still leads to the old one.
  reconnectOnError: (error) => error.message.includes('READONLY'),
} satisfies RedisOptions

/** `location` is the URL of one server, or where several are. */
export function createClient(location: string | ReplicatedLocation): RedisClient {
  if (typeof location === 'string') return singleClient(location)
  return location.kind === 'cluster' ? clusterClient(location) : sentinelClient(location)
}

function singleClient(url: string): Redis {
  try {
    if (!/^\/?\d*$/.test(new URL(url).pathname)) throw new RangeError('The database is not a number.')
    return new Redis(url, OPTIONS)
  } catch {
    // The parser's own error quotes the URL, password and all.
    throw new DoornoteError(
      'invalid_config',
      'store is not a valid Redis URL. Write it as redis://USER:PASSWORD@HOST:6379/0, and percent-encode any ' +
        '/ ? # or % in the password.',
    )
  }
}

function sentinelClient({ nodes, name, db, username, password, sentinelPassword, tls }: ReplicatedLocation): Redis {
  return new Redis({
    ...OPTIONS,
    ...(tls && { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true }),
    sentinels: nodes,
    name,
    db,
    username,
    password,
    sentinelPassword,
    sentinelCommandTimeout: REDIS_TIMEOUT_MS,
    sentinelRetryStrategy: () => MAX_RECONNECT_DELAY_MS,
    // Leaves a primary that was replaced while it still answers.
    failoverDetector: true,
  })
}

function clusterClient({ nodes, username, password, tls }: ReplicatedLocation): Cluster {
  return new Cluster(nodes, {
    lazyConnect: true,
    enableOfflineQueue: false,
    clusterRetryStrategy: () => MAX_RECONNECT_DELAY_MS,
    // A command that is sent again could count twice.
    retryDelayOnFailover: 0,
    retryDelayOnClusterDown: 0,
    slotsRefreshInterval: SLOTS_REFRESH_MS,
    // A certificate is for the host's name, so the name is not replaced by its address.
    dnsLookup: (host, found) => found(null, host),
    redisOptions: {
      ...(tls && { tls: {} }),
      username,
      password,
      connectTimeout: REDIS_TIMEOUT_MS,
      commandTimeout: REDIS_TIMEOUT_MS,
      disconnectTimeout: 0,
    },
  })
}
