import { hash } from 'node:crypto'
import { ENTRY_OVERHEAD_BYTES } from './limits.ts'
import type { RedisConnection } from './redis-connection.ts'
import type { Quota, TurnStore, WriteConditions } from './store.ts'

const SWEEP_BATCH_SIZE = 100
const OVER_QUOTA = -1

/**
 * Records the size of an owner's turn, or with a size of 0 forgets it. Returns its earlier size, or OVER_QUOTA. The
 * owner's total is the field "" of the hash. Both keys last as long as the owner's last turn.
 */
const ACCOUNT = `
local sizes, expiries = KEYS[1], KEYS[2]
local key, size, ttl, maxBytes = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function sizeOf(field) return tonumber(redis.call('HGET', sizes, field) or 0) end
local function drop(old)
  local freed = sizeOf(old)
  redis.call('ZREM', expiries, old)
  if redis.call('HDEL', sizes, old) == 1 then redis.call('HINCRBY', sizes, '', -freed) end
end
for _, old in ipairs(redis.call('ZRANGEBYSCORE', expiries, 0, now, 'LIMIT', 0, ${SWEEP_BATCH_SIZE})) do drop(old) end
local earlier = sizeOf(key)
if size > earlier and sizeOf('') - earlier + size > maxBytes then return ${OVER_QUOTA} end
drop(key)
if size > 0 then
  redis.call('HSET', sizes, key, size)
  redis.call('HINCRBY', sizes, '', size)
  redis.call('ZADD', expiries, now + ttl, key)
  for _, name in ipairs(KEYS) do
    if redis.call('PTTL', name) < ttl then redis.call('PEXPIRE', name, ttl) end
  end
end
return earlier`

/** Takes the SHA-1 of the expected value ("" for none), then the new value and its lifetime, or nothing to delete it. */
const COMPARE_AND_SWAP = `
local current = redis.call('GET', KEYS[1])
if (current and redis.sha1hex(current) or '') ~= ARGV[1] then return 0 end
if ARGV[2] then redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) else redis.call('DEL', KEYS[1]) end
return 1`

export const toMilliseconds = (seconds: number) => Math.max(1, Math.ceil(seconds * 1000))

/** An owner's sizes are kept apart from its turns, so that each script's keys are in one hash slot. */
export function createTurnWriter(connection: RedisConnection, prefix: string): Pick<TurnStore, 'set' | 'delete'> {
  const { send } = connection
  const accountScript = connection.script('accountTurn', 2, ACCOUNT)
  const compareAndSwap = connection.script('compareAndSwap', 1, COMPARE_AND_SWAP)

  async function account({ owner, maxBytes }: Quota, key: string, size: number, ttl: number): Promise<number> {
    const index = `${prefix}turn-index:{${hash('sha256', owner, 'base64url')}}`
    const limit = Math.min(maxBytes, Number.MAX_SAFE_INTEGER)
    return Number(await send(() => accountScript(`${index}:sizes`, `${index}:expiries`, key, size, ttl, limit)))
  }

  /** Deletes the key if there is no `value`. Resolves to false on a conflict. */
  async function write(key: string, expected: WriteConditions['expected'], ...value: [string, number] | []) {
    const name = `${prefix}turn:${key}`
    if (expected !== undefined) {
      const digest = expected === null ? '' : hash('sha1', expected)
      return (await send(() => compareAndSwap(name, digest, ...value))) === 1
    }
    await send<unknown>((redis) => (value.length === 2 ? redis.set(name, value[0], 'PX', value[1]) : redis.del(name)))
    return true
  }

  return {
    async set(key, value, ttlSeconds, { quota, expected } = {}) {
      const ttl = toMilliseconds(ttlSeconds)
      const earlier = quota ? await account(quota, key, Buffer.byteLength(value) + ENTRY_OVERHEAD_BYTES, ttl) : 0
      if (earlier === OVER_QUOTA) return 'over_quota'
      let written = false
      try {
        written = await write(key, expected, value, ttl)
        return written ? 'done' : 'conflict'
      } finally {
        // If this fails too, the size counts until the turn would have expired.
        if (quota && !written) await account({ ...quota, maxBytes: Infinity }, key, earlier, ttl).catch(() => {})
      }
    },
    async delete(key, { quota, expected } = {}) {
      if (!(await write(key, expected))) return 'conflict'
      if (quota) await account(quota, key, 0, 0).catch(() => {})
      return 'done'
    },
  }
}
