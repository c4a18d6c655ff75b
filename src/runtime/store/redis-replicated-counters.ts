import { storeUnavailable } from './outage.ts'
import { MAX_COMMANDS_IN_FLIGHT, type RedisConnection } from './redis-connection.ts'
import { type ChangeArguments, counterScripts } from './redis-counters.ts'
import type { Counters } from './store.ts'

export const REPLICA_WAIT_MS = 1000
/** A replica that has left may be the next primary, so for this long it is still waited for. */
export const REPLICA_REMEMBERED_MS = 10_000
const POLL_EVERY_MS = 1000

interface Write {
  args: ChangeArguments
  needsReplicas: boolean
  resolve(refusedIndex: number): void
  reject(error: unknown): void
}

/**
 * Counters on a primary that may fail over. Replication is asynchronous, so a charge that only the primary has can be
 * lost, and its cap passed. A capped change therefore succeeds only once the replicas have it, and is undone otherwise.
 * A primary with no replica may be cut off from the rest, so at least `minReplicas` must confirm.
 * WAIT blocks its connection, so changes are sent in batches with one WAIT each (group commit).
 */
export async function openReplicatedCounters(connection: RedisConnection, prefix: string, minReplicas: number) {
  const { keys, argumentsFor, list } = counterScripts(connection, prefix)
  const replicas = createReplicaCount(minReplicas)
  const unconfirmed = new Set<ChangeArguments>()
  let waiting: Write[] = []
  let sending: Promise<void> | undefined

  async function sendBatch(writes: Write[]): Promise<void> {
    const undone = [...unconfirmed]
    const needed = writes.some(({ needsReplicas }) => needsReplicas) ? replicas.needed() : 0
    const replies = await connection.send(async (redis) => {
      for (const { args } of writes) unconfirmed.add(args)
      return redis
        .pipeline([
          // Undoing comes first, or a refund that is tried again could count twice for a moment.
          ...undone.map((args) => ['undoCounters', ...keys, ...args]),
          ...writes.map(({ args }) => ['addToCounters', ...keys, ...args]),
          // In a cluster, the key takes the commands that have none to its primary.
          ['exists', keys[0]],
          ['info', 'replication'],
          ['wait', needed, REPLICA_WAIT_MS],
        ])
        .exec()
    })
    const replyAt = (index: number) => replies?.at(index) ?? ([new Error('it gave no reply'), null] as const)
    for (const [index, args] of undone.entries()) if (!replyAt(index)[0]) unconfirmed.delete(args)
    replicas.read(String(replyAt(-2)[1]))
    const copies = Number(replyAt(-1)[1] ?? 0)
    const shortfall = copies < needed ? `${copies} of ${needed} replicas confirmed a charge` : undefined
    for (const [index, { args, needsReplicas, resolve, reject }] of writes.entries()) {
      const [error, refusedIndex] = replyAt(undone.length + index)
      const fault = error?.message ?? (needsReplicas && refusedIndex === 0 ? shortfall : undefined)
      if (!fault || error?.name === 'ReplyError') unconfirmed.delete(args)
      if (fault) reject(storeUnavailable('Redis', fault))
      else resolve(Number(refusedIndex))
    }
  }

  async function sendWaiting(): Promise<void> {
    do {
      const writes = waiting
      waiting = []
      await sendBatch(writes).catch((error: unknown) => {
        for (const { reject } of writes) reject(error)
      })
    } while (waiting.length > 0)
    sending = undefined
  }

  /** With nothing waiting, it undoes what failed and counts the replicas. */
  const flush = () => (sending ??= sendWaiting())

  function write(args: ChangeArguments, needsReplicas: boolean): Promise<number> {
    return new Promise((resolve, reject) => {
      // The batch that is on its way, this one and their undoing must not share a receipt's slot.
      if (waiting.length >= MAX_COMMANDS_IN_FLIGHT / 4) throw storeUnavailable('Redis', 'too many commands are waiting')
      waiting.push({ args, needsReplicas, resolve, reject })
      void flush()
    })
  }

  const polling = setInterval(flush, POLL_EVERY_MS).unref()
  await flush()
  const counters: Counters = {
    async add(changes) {
      const needsReplicas = changes.some(({ cap, bestEffort }) => cap !== undefined && !bestEffort)
      return changes[(await write(argumentsFor(changes), needsReplicas)) - 1]
    },
    async list(start) {
      if (unconfirmed.size > 0) await flush()
      return list(start)
    },
  }
  return {
    counters,
    /** Fails where a capped change would. */
    check: async () => void (await write(argumentsFor([]), true)),
    async close() {
      clearInterval(polling)
      await sending
      await flush()
      await connection.close()
    },
  }
}

/** Any replica may be promoted, so all are waited for. With a minimum of 0, none is. */
function createReplicaCount(minimum: number) {
  let most = { primary: '', count: 0, seenAt: 0 }
  return {
    needed: () => minimum && Math.max(minimum, most.count),
    /** Takes the reply to INFO. A promoted replica has a new replication id. */
    read(info: string) {
      const primary = /^master_replid:(\w+)/m.exec(info)?.[1]
      if (!primary) return
      const count = info.match(/^slave\d+:.*state=online/gm)?.length ?? 0
      const now = performance.now()
      if (primary !== most.primary || count >= most.count || now - most.seenAt > REPLICA_REMEMBERED_MS)
        most = { primary, count, seenAt: now }
    },
  }
}
