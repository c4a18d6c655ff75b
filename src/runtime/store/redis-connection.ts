import { once } from 'node:events'
import { Redis } from 'iovalkey'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { storeUnavailable } from './outage.ts'
import { createClient, REDIS_TIMEOUT_MS, type RedisClient } from './redis-client.ts'
import type { ReplicatedLocation } from './redis-location.ts'

export const MAX_COMMANDS_IN_FLIGHT = 16_384
const RESTART_DELAY_MS = 100
const SILENT_TICKS = 4

export type Script = (...args: (string | number)[]) => Promise<unknown>

export type RedisConnection = Awaited<ReturnType<typeof connectRedis>>

/** Resolves after the first try, even if the server is down, and goes on trying. Only a refused login fails. */
export async function connectRedis(location: string | ReplicatedLocation) {
  const redis = createClient(location)
  let fault = 'the connection was closed'
  let refusal: string | undefined
  let inFlight = 0
  let closing = false
  // In the state `connect`, the client waits for the replies to its handshake.
  const awaitsReply = () => inFlight > 0 || closing || redis.status === 'connect'
  // A cluster's client has a socket for each node, and a timeout for each command.
  const watching = redis instanceof Redis ? watchSilence(redis, awaitsReply) : undefined
  // Only the message is kept: a failed AUTH's error holds the password.
  function onError({ message, code }: Error & { code?: string }) {
    fault = code ?? message
    if (/(^|: )(WRONGPASS|NOAUTH)|DB index/.test(message)) refusal = message
  }
  redis.on('error', (error: Error & { lastNodeError?: Error }) => onError(error.lastNodeError ?? error))
  redis.on('node error', onError)
  // The client gives up for good when Sentinel announces a failover while it is looking for the primary.
  redis.on('end', () => setTimeout(() => closing || redis.connect().catch(() => {}), RESTART_DELAY_MS).unref())

  const connecting = redis.connect().catch(() => {})
  // The clients for several servers go on with their first try for as long as those are down.
  const ready = () => once(redis, 'ready', { signal: AbortSignal.timeout(2 * REDIS_TIMEOUT_MS) }).catch(() => {})
  await (typeof location === 'string' ? connecting : ready())
  if (refusal) {
    closing = true
    clearInterval(watching)
    redis.disconnect()
    const host = typeof location === 'string' ? new URL(location).host : location.nodes[0]?.host
    throw new DoornoteError(
      'invalid_config',
      `Redis at ${host} refused Doornote (${refusal}). Check the user, password and database in \`store\`.`,
    )
  }

  return {
    /** Fails with `store_unavailable`. `command` is called only if it can be sent at once: nothing is queued. */
    async send<T>(command: (redis: RedisClient) => Promise<T>): Promise<T> {
      if (redis.status !== 'ready') throw storeUnavailable('Redis', fault)
      if (inFlight >= MAX_COMMANDS_IN_FLIGHT) throw storeUnavailable('Redis', 'too many commands are waiting for it')
      inFlight++
      try {
        return await command(redis)
      } catch (error) {
        throw storeUnavailable('Redis', redis.status === 'ready' ? messageOf(error) : fault)
      } finally {
        inFlight--
      }
    },
    /** The script is to be called inside `send`. Where `keys` is a number, that many keys come first in each call. */
    script(name: string, keys: readonly string[] | number, lua: string): Script {
      const [numberOfKeys, fixed] = typeof keys === 'number' ? [keys, []] : [keys.length, keys]
      redis.defineCommand(name, { numberOfKeys, lua })
      const run: Script = Reflect.get(redis, name)
      return (...args) => run.call(redis, ...fixed, ...args)
    },
    onReconnect(listener: () => void) {
      redis.on('ready', listener)
    },
    async close() {
      closing = true
      // QUIT lets the commands before it finish.
      if (redis.status === 'ready') await redis.quit().catch(() => {})
      clearInterval(watching)
      redis.disconnect()
    },
  }
}

/**
 * Drops a connection that stays silent. The client's `socketTimeout` is a single timer, which on a busy event loop can
 * fire before a reply that has already arrived is read. Counting ticks avoids that: sockets are read between ticks.
 */
function watchSilence(redis: Redis, awaitsReply: () => boolean): NodeJS.Timeout {
  let [bytesRead, ticks] = [0, 0]
  return setInterval(() => {
    const { stream } = redis
    ticks = awaitsReply() && stream?.bytesRead === bytesRead ? ticks + 1 : 0
    bytesRead = stream?.bytesRead ?? 0
    if (ticks > SILENT_TICKS) stream.destroy(new Error(`it has been silent for ${REDIS_TIMEOUT_MS} ms`))
  }, REDIS_TIMEOUT_MS / SILENT_TICKS).unref()
}
