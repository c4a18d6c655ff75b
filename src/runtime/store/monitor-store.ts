import { DoornoteError } from '../../core/error.ts'
import { MEGABYTE, PROBE_BYTES } from './limits.ts'
import type { CheckOptions, Store } from './store.ts'

const RECHECK_EVERY_MS = 1000
/** A nearly full disk takes a small write and refuses a large one, so recovery is tested at the size that failed. */
const RECOVERY_BYTES = { min: MEGABYTE / 4, max: 16 * MEGABYTE }

export interface MonitoredStore extends Store {
  /** Why the store is down. Set by any failed read or write, and cleared only by a test write. */
  readonly fault: DoornoteError | undefined
  /** `listener` is called when the store goes down, and with undefined when it is back. */
  onStateChange(listener: (fault: DoornoteError | undefined) => void): void
}

export function monitorStore(store: Store): MonitoredStore {
  const { turns, counters } = store
  const listeners: Parameters<MonitoredStore['onStateChange']>[0][] = []
  let fault: DoornoteError | undefined
  let recoveryBytes = 0
  let checking: Promise<void> | undefined
  let recheck: NodeJS.Timeout | undefined
  let closed = false

  function setFault(next: DoornoteError | undefined): void {
    const changed = !next !== !fault
    fault = next
    if (!changed || closed) return
    clearInterval(recheck)
    if (next) recheck = setInterval(() => check().catch(() => {}), RECHECK_EVERY_MS).unref()
    else recoveryBytes = 0
    for (const listener of listeners) listener(next)
  }

  function watch<T>(operation: Promise<T>, written = ''): Promise<T> {
    return operation.catch((error: unknown) => {
      if (error instanceof DoornoteError && error.code === 'store_unavailable') {
        recoveryBytes = Math.min(
          Math.max(recoveryBytes, Buffer.byteLength(written), RECOVERY_BYTES.min),
          RECOVERY_BYTES.max,
        )
        setFault(error)
      }
      throw error
    })
  }

  async function probe(options: CheckOptions | undefined): Promise<void> {
    const before = fault
    await watch(store.check({ bytes: Math.max(PROBE_BYTES, recoveryBytes), ...options }))
    // A write that failed meanwhile says more than this one.
    if (fault && fault !== before) throw fault
    setFault(undefined)
  }

  function check(options?: CheckOptions): Promise<void> {
    checking ??= probe(options).finally(() => {
      checking = undefined
    })
    return checking
  }

  return {
    kind: store.kind,
    cache: store.cache,
    turns: {
      get: (key) => watch(turns.get(key)),
      getMany: (keys) => watch(turns.getMany(keys)),
      set: (key, value, ...rest) => watch(turns.set(key, value, ...rest), value),
      delete: (...args) => watch(turns.delete(...args)),
    },
    counters: { add: (changes) => watch(counters.add(changes)), list: (prefix) => watch(counters.list(prefix)) },
    get fault() {
      return fault
    },
    onStateChange: (listener) => void listeners.push(listener),
    check,
    close() {
      closed = true
      clearInterval(recheck)
      return store.close()
    },
  }
}
