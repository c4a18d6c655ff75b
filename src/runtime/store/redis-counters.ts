import { randomId } from '../ids.ts'
import { MAX_COMMANDS_IN_FLIGHT, type RedisConnection } from './redis-connection.ts'
import type { CounterChange, Counters } from './store.ts'

const RECEIPT_SECONDS = 24 * 3600
const SWEEP_BATCH_SIZE = 50

/**
 * Counters are fields of one hash, with an index by name for listing and one by expiry for sweeping. None of the three
 * has an expiry in Redis, so its `volatile-*` policies never evict a budget.
 */
const PRELUDE = `
local values, names, expiries, receipts = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function isLive(key) return tonumber(redis.call('ZSCORE', expiries, key) or 0) > now end
local function noteReceipt(slot, text)
  redis.call('HSET', receipts, slot, text)
  redis.call('EXPIRE', receipts, ${RECEIPT_SECONDS})
end`

/** Takes a receipt's slot and number, and the changes. Returns the 1-based index of the change that is refused, or 0. */
const ADD = `${PRELUDE}
if redis.call('HGET', receipts, ARGV[1]) == 'undone' .. ARGV[2] then return 0 end
local changes, sums, live = cjson.decode(ARGV[3]), {}, {}
for index, change in ipairs(changes) do
  local key = change.key
  if not sums[key] then
    live[key] = isLive(key)
    sums[key] = live[key] and tonumber(redis.call('HGET', values, key)) or 0
  end
  sums[key] = sums[key] + change.amount
  if change.cap and sums[key] > change.cap then return index end
end
for _, change in ipairs(changes) do
  local key = change.key
  redis.call('HSET', values, key, sums[key])
  if not live[key] then
    live[key] = true
    redis.call('ZADD', names, 0, key)
    redis.call('ZADD', expiries, now + change.ttlSeconds * 1000, key)
  end
end
noteReceipt(ARGV[1], ARGV[2])
for _, key in ipairs(redis.call('ZRANGEBYSCORE', expiries, 0, now, 'LIMIT', 0, ${SWEEP_BATCH_SIZE})) do
  redis.call('HDEL', values, key)
  redis.call('ZREM', names, key)
  redis.call('ZREM', expiries, key)
end
return 0`

/** Takes the same arguments as ADD. Reverses it if it ran, and stops it from running if it has yet to arrive. */
const UNDO = `${PRELUDE}
if redis.call('HGET', receipts, ARGV[1]) == ARGV[2] then
  for _, change in ipairs(cjson.decode(ARGV[3])) do
    if isLive(change.key) then
      redis.call('HSET', values, change.key, (redis.call('HGET', values, change.key) or 0) - change.amount)
    end
  end
end
noteReceipt(ARGV[1], 'undone' .. ARGV[2])`

const LIST = `${PRELUDE}
local found = {}
for _, key in ipairs(redis.call('ZRANGEBYLEX', names, '[' .. ARGV[1], '(' .. ARGV[1] .. '\\255')) do
  if isLive(key) then found[#found + 1] = { key, tonumber(redis.call('HGET', values, key) or 0) } end
end
return found`

export type ChangeArguments = [slot: number, receipt: number, changes: string]

export function counterScripts(connection: RedisConnection, prefix: string) {
  const keys = ['values', 'names', 'expiries', `receipts:${randomId()}`].map((name) => `${prefix}counters:${name}`)
  const list = connection.script('listCounters', keys, LIST)
  let receipts = 0
  return {
    keys,
    add: connection.script('addToCounters', keys, ADD),
    undo: connection.script('undoCounters', keys, UNDO),
    list: async (start: string) => new Map((await connection.send(() => list(start))) as [string, number][]),
    /** Replies come in order, so a slot is used again only after its last change has been answered. */
    argumentsFor(changes: readonly CounterChange[]): ChangeArguments {
      const receipt = ++receipts
      return [receipt % MAX_COMMANDS_IN_FLIGHT, receipt, JSON.stringify(changes)]
    },
  }
}

/**
 * When a connection breaks, a change that was sent may or may not have been made. Each change records a receipt (an
 * idempotency key). One that was reported as failed is undone on reconnect, so nothing is charged or refunded twice.
 */
export function createRedisCounters(connection: RedisConnection, prefix: string): Counters {
  const { add, undo, list, argumentsFor } = counterScripts(connection, prefix)
  const unconfirmed = new Set<ChangeArguments>()

  connection.onReconnect(() => {
    for (const args of unconfirmed) {
      connection
        .send(() => undo(...args))
        .then(
          () => unconfirmed.delete(args),
          // It is retried on the next reconnect.
          () => {},
        )
    }
  })

  return {
    add: (changes) =>
      connection.send(async () => {
        const args = argumentsFor(changes)
        try {
          return changes[Number(await add(...args)) - 1]
        } catch (error) {
          const refusedByServer = error instanceof Error && error.name === 'ReplyError'
          if (!refusedByServer) unconfirmed.add(args)
          throw error
        }
      }),
    list,
  }
}
