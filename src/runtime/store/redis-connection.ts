import { Redis } from 'iovalkey'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { storeUnavailable } from './outage.ts'

/** A server that is silent for this long counts as down, and later commands fail at once until it is back. */
export const REDIS_TIMEOUT_MS = 2000
export const MAX_COMMANDS_IN_FLIGHT = 16_384
const MAX_RECONNECT_DELAY_MS = 500
const SILENT_TICKS = 4

export type Script = (...args: (string | number)[]) => Promise<unknown>

export type RedisConnection = Awaited<ReturnType<typeof connectRedis>>

/** Resolves after the first try, even if the server is down, and goes on trying. Only a refused login fails. */
export async function connectRedis(url: string) {
  const redis = createClient(url)
  let fault = 'the connection was closed'
  let refusal: string | undefined
  let inFlight = 0
  let closing = false
  // In the state `connect`, the client waits for the replies to its handshake.
  const watching = watchSilence(redis, () => inFlight > 0 || closing || redis.status === 'connect')
  // Only the message is kept: a failed AUTH's error holds the password.
  redis.on('error', ({ message, code }: Error & { code?: string }) => {
    fault = code ?? message
    if (/^(WRONGPASS|NOAUTH)|DB index/.test(message)) refusal = message
  })

  await redis.connect().catch(() => {})
  if (refusal) {
    clearInterval(watching)
    redis.disconnect()
    throw new DoornoteError(
      'invalid_config',
      `Redis at ${new URL(url).host} refused Doornote (${refusal}). Check the user, password and database in \`store\`.`,
    )
  }

  return {
    /** Fails with `store_unavailable`. `command` is called only if it can be sent at once: nothing is queued. */
    async send<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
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

function createClient(url: string): Redis {
  try {
    if (!/^\/?\d*$/.test(new URL(url).pathname)) throw new RangeError('The database is not a number.')
    return new Redis(url, {
      lazyConnect: true,
      connectTimeout: REDIS_TIMEOUT_MS,
      disconnectTimeout: 0,
      enableOfflineQueue: false,
      // A command that is sent again could count twice.
      maxRetriesPerRequest: 0,
      autoResendUnfulfilledCommands: false,
      retryStrategy: (attempt) => Math.min((attempt - 1) * 50, MAX_RECONNECT_DELAY_MS),
      // After a fail-over, the name leads to the new primary while this connection still leads to the old one.
      reconnectOnError: (error) => error.message.includes('READONLY'),
    })
  } catch {
    // The parser's own error quotes the URL, password and all.
    throw new DoornoteError(
      'invalid_config',
      'store is not a valid Redis URL. Write it as redis://USER:PASSWORD@HOST:6379/0, and percent-encode any ' +
        '/ ? # or % in the password.',
    )
  }
}
