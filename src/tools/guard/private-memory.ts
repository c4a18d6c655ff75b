import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { randomId } from '../../runtime/ids.ts'
import { FingerprintLog } from '../../runtime/store/fingerprint-log.ts'
import { createMemoryStore } from '../../runtime/store/memory-store.ts'
import { nodeSecret } from '../../runtime/store/node-secret.ts'
import { openStore } from '../../runtime/store/open-store.ts'
import type { Store } from '../../runtime/store/store.ts'

const MAX_BYTES_IN_MEMORY = 64 * 1024 * 1024

/** The hashes of the private text that each key was handed, by the key's name. They are kept with `store: false` too. */
export interface PrivateMemory {
  add(owner: string, hashes: readonly number[]): Promise<void>
  /** A function that keeps the hashes which the key was handed, or undefined if it was handed none. */
  filterFor(owner: string): Promise<((hashes: readonly number[]) => number[]) | undefined>
}

export interface MemoryLocation {
  /** False where nothing can have been stored yet, so that a look-up creates no file. */
  exists(): boolean
  open(): Promise<{ store: Store; secrets: readonly string[] }>
}

/**
 * Opens `hashFile` if there is one, and otherwise uses `store`. Where the data folder cannot be written, the hashes last
 * only as long as the process.
 */
export async function openHashStore(where: {
  store: Store
  hashFile: string | undefined
  dataDir: string
  secrets: readonly string[]
}) {
  const { store, hashFile, dataDir } = where
  const inMemory = () => ({ store: createMemoryStore(), secrets: [randomId()] })
  if (store.kind === 'memory' && !hashFile) return inMemory()
  try {
    const secrets = where.secrets.length > 0 ? where.secrets : [await nodeSecret(dataDir)]
    const own = hashFile ? await openStore(hashFile) : undefined
    return { store: own ?? store, secrets, close: async () => own?.close() }
  } catch (error) {
    if (!(error instanceof DoornoteError)) throw error
    return inMemory()
  }
}

export function createPrivateMemory(location: MemoryLocation): PrivateMemory {
  const logs = new LRUCache<string, FingerprintLog>({
    maxSize: MAX_BYTES_IN_MEMORY,
    sizeCalculation: (log) => log.bytesInMemory,
  })

  async function withLog<T>(owner: string, work: (log: FingerprintLog) => Promise<T>): Promise<T> {
    const { store, secrets } = await location.open()
    const log = logs.get(owner) ?? new FingerprintLog(store, secrets, owner)
    if (!logs.has(owner)) logs.set(owner, log)
    const result = await work(log)
    // The cache measures an entry only when it is new.
    logs.delete(owner)
    logs.set(owner, log)
    return result
  }

  return {
    async add(owner, hashes) {
      if (hashes.length > 0) await withLog(owner, (log) => log.add(hashes))
    },
    async filterFor(owner) {
      if (!logs.has(owner) && !location.exists()) return undefined
      return withLog(owner, async (log) => ((await log.isEmpty()) ? undefined : (hashes) => log.filter(hashes)))
    },
  }
}
