import { CACHE_BYTES_IN_STORE, ENTRY_OVERHEAD_BYTES, PROBE_BYTES } from './limits.ts'
import { failOpen } from './outage.ts'
import { connectRedis, type RedisConnection } from './redis-connection.ts'
import { createRedisCounters } from './redis-counters.ts'
import { parseReplicatedUrl, REPLICATED_SCHEME } from './redis-location.ts'
import { openReplicatedCounters } from './redis-replicated-counters.ts'
import { createTurnWriter, toMilliseconds } from './redis-turns.ts'
import type { KeyValueStore, Store } from './store.ts'

/** The number is the version of the layout. */
const PREFIX = 'doornote:1:'
const SWEEP_BATCH_SIZE = 20

/** Redis has no memory limit by default, so the cache keeps count of its size, and drops what would expire first. */
const SET_WITHIN_SIZE = `
local sizes, expiries, total = KEYS[1], KEYS[2], KEYS[3]
local key, value, ttl, maxBytes = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local used = tonumber(redis.call('GET', total) or 0)
local function drop(old)
  used = used - (redis.call('HGET', sizes, old) or 0)
  redis.call('DEL', old)
  redis.call('HDEL', sizes, old)
  redis.call('ZREM', expiries, old)
end
for _, old in ipairs(redis.call('ZRANGEBYSCORE', expiries, 0, now, 'LIMIT', 0, ${SWEEP_BATCH_SIZE})) do drop(old) end
drop(key)
local size = #value + ${ENTRY_OVERHEAD_BYTES}
if size <= maxBytes then
  while used + size > maxBytes do
    local first = redis.call('ZRANGE', expiries, 0, 0)[1]
    if first then drop(first) else used = 0 end
  end
  redis.call('SET', key, value, 'PX', ttl)
  redis.call('HSET', sizes, key, size)
  redis.call('ZADD', expiries, now + ttl, key)
  used = used + size
end
redis.call('SET', total, used)`

/** A store in Valkey or Redis, which several nodes may share. */
export async function openRedisStore(url: string, { cacheBytes = CACHE_BYTES_IN_STORE } = {}): Promise<Store> {
  const location = REPLICATED_SCHEME.test(url) ? parseReplicatedUrl(url) : undefined
  const connection = await connectRedis(location ?? url)
  const isCluster = location?.kind === 'cluster'
  // In a cluster, the keys of one script must be in one slot, which a hash tag sees to.
  const prefixOf = (tag: string) => (isCluster ? `${PREFIX}{${tag}}:` : PREFIX)
  // They have a connection of their own, so that waiting for replicas holds up no other command.
  const replicated =
    location && (await openReplicatedCounters(await connectRedis(location), prefixOf('counters'), location.replicas))
  const turnReader = createReader(connection, `${PREFIX}turn:`)
  if (isCluster) turnReader.getMany = (keys) => Promise.all(keys.map(turnReader.get))
  return {
    kind: 'redis',
    cache: failOpen(createCacheStore(connection, prefixOf('cache'), cacheBytes)),
    turns: { ...turnReader, ...createTurnWriter(connection, PREFIX) },
    counters: replicated?.counters ?? createRedisCounters(connection, PREFIX),
    async check() {
      // A server that is out of memory, or is a replica, still answers PING.
      await connection.send((redis) => redis.set(`${PREFIX}probe`, Buffer.alloc(PROBE_BYTES), 'PX', 1000))
      await replicated?.check()
    },
    close: async () => void (await Promise.all([connection.close(), replicated?.close()])),
  }
}

function createReader({ send }: RedisConnection, prefix: string): Pick<KeyValueStore, 'get' | 'getMany'> {
  return {
    get: async (key) => (await send((redis) => redis.get(prefix + key))) ?? undefined,
    async getMany(keys) {
      if (keys.length === 0) return []
      const values = await send((redis) => redis.mget(keys.map((key) => prefix + key)))
      return values.map((value) => value ?? undefined)
    },
  }
}

function createCacheStore(connection: RedisConnection, root: string, maxBytes: number): KeyValueStore {
  const prefix = `${root}cache:`
  const index = ['sizes', 'expiries', 'total'].map((name) => `${root}cache-index:${name}`)
  const setWithinSize = connection.script('setWithinSize', index, SET_WITHIN_SIZE)
  return {
    ...createReader(connection, prefix),
    delete: async (key) => void (await connection.send((redis) => redis.del(prefix + key))),
    async set(key, value, ttlSeconds) {
      await connection.send(() => setWithinSize(prefix + key, value, toMilliseconds(ttlSeconds), maxBytes))
    },
  }
}
