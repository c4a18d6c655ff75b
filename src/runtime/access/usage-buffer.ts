import type { Counters } from '../store/store.ts'
import { USAGE_TTL_SECONDS } from './usage.ts'

export const FLUSH_EVERY_MS = 1000

/** Usage counts that no cap depends on. They are summed in memory and written in a batch, off the request path. */
export type UsageBuffer = ReturnType<typeof createUsageBuffer>

export function createUsageBuffer(counters: Counters) {
  let sums = new Map<string, number>()
  let timer: NodeJS.Timeout | undefined
  let writing = Promise.resolve()
  let closed = false

  function add(counter: string, amount: number): void {
    if (amount === 0) return
    sums.set(counter, (sums.get(counter) ?? 0) + amount)
    if (!closed) timer ??= setTimeout(flush, FLUSH_EVERY_MS).unref()
  }

  async function write(): Promise<void> {
    clearTimeout(timer)
    timer = undefined
    if (sums.size === 0) return
    const changes = Array.from(sums, ([key, amount]) => ({ key, amount, ttlSeconds: USAGE_TTL_SECONDS }))
    sums = new Map()
    try {
      await counters.add(changes)
    } catch {
      for (const { key, amount } of changes) add(key, amount)
    }
  }

  /** Never fails: counts that could not be written are kept for the next flush. */
  function flush(): Promise<void> {
    writing = writing.then(write)
    return writing
  }

  return {
    add,
    flush,
    close() {
      closed = true
      return flush()
    },
  }
}
