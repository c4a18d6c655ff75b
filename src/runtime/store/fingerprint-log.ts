import { createCipheriv, hash, hkdfSync } from 'node:crypto'
import { hashMatcher } from '../../core/hash-matcher.ts'
import { outageIn } from './session-store.ts'
import type { Store } from './store.ts'

export const FINGERPRINT_TTL_SECONDS = 30 * 24 * 3600
/** The log is a ring of this many entries. */
export const MAX_ENTRIES = 4096
export const FINGERPRINTS_PER_ENTRY = 512
const BYTES = 6
const BLOCK = 16
const DAY_MS = 24 * 3600 * 1000
/** The counter that numbers the entries must outlive them all. */
const COUNTER_TTL_SECONDS = 20 * 365 * 24 * 3600
/** How long an entry whose number another node has taken is waited for. */
const LATE_ENTRY_MS = 60_000

interface Entry {
  /** Absent until the store has given it one. */
  number?: number
  time: number
  fingerprints: Float64Array
}

function encode({ number, time, fingerprints }: Entry): string {
  const bytes = Buffer.alloc(fingerprints.length * BYTES)
  for (const [at, fingerprint] of fingerprints.entries()) bytes.writeUIntLE(fingerprint, at * BYTES, BYTES)
  return `${number} ${time} ${bytes.toString('base64')}`
}

function decode(value: string): Entry {
  const [number, time, data = ''] = value.split(' ')
  const bytes = Buffer.from(data, 'base64')
  const fingerprints = new Float64Array(Math.floor(bytes.length / BYTES)).map((_, at) =>
    bytes.readUIntLE(at * BYTES, BYTES),
  )
  return { number: Number(number), time: Number(time), fingerprints }
}

/**
 * One owner's bounded set of hashes, shared by all nodes. Each is stored as a fingerprint: encrypted under a key of the
 * owner's and cut short, so that without the secret a guess cannot be tested. Entries are only appended, under numbers
 * from an atomic counter, so no node overwrites another's. During an outage a node uses what it holds, and writes later.
 */
export class FingerprintLog {
  readonly #store: Store
  readonly #name: string
  readonly #keys: Buffer[]
  readonly #entries = new Map<number, Entry>()
  readonly #unwritten: Entry[] = []
  /** Numbers that were taken but could not be read yet, and until when to try. */
  readonly #late = new Map<number, number>()
  #count = 0
  #syncing: Promise<void> = Promise.resolve()

  /** Fingerprints are made with the first of `secrets`, and looked for with all. */
  constructor(store: Store, secrets: readonly string[], owner: string) {
    const ownerHash = hash('sha256', owner, 'hex')
    this.#store = store
    this.#name = `fingerprints:1:${ownerHash}`
    this.#keys = secrets.map((secret) =>
      Buffer.from(hkdfSync('sha256', secret, ownerHash, 'doornote fingerprint 1', 32)),
    )
  }

  get bytesInMemory(): number {
    return this.#live().reduce((sum, { fingerprints }) => sum + fingerprints.byteLength, 1000)
  }

  async isEmpty(): Promise<boolean> {
    await this.#sync()
    return this.#live().length === 0
  }

  /** Those of the hashes that were added, as of the last call of `isEmpty`. */
  filter(hashes: readonly number[]): number[] {
    return [...this.#find(hashes, this.#keys, this.#live())]
  }

  async add(hashes: readonly number[]): Promise<void> {
    await this.#sync()
    const time = Date.now()
    const recent = this.#live().filter(
      ({ number = this.#count, time: added }) => time - added < DAY_MS && this.#count - number < MAX_ENTRIES / 2,
    )
    const keys = this.#keys.slice(0, 1)
    const known = this.#find(hashes, keys, recent)
    const fresh = [...new Set(hashes)].filter((each) => !known.has(each))
    // Sorted, so that the order does not show which tokens stood together.
    const fingerprints = Float64Array.from(keys.flatMap((key) => fingerprintsOf(fresh, key))).sort()
    for (let at = 0; at < fingerprints.length; at += FINGERPRINTS_PER_ENTRY) {
      this.#unwritten.push({ time, fingerprints: fingerprints.slice(at, at + FINGERPRINTS_PER_ENTRY) })
    }
    this.#unwritten.splice(0, Math.max(0, this.#unwritten.length - MAX_ENTRIES))
    if (this.#unwritten.length > 0) await this.#sync()
  }

  #live(): Entry[] {
    const oldest = Date.now() - FINGERPRINT_TTL_SECONDS * 1000
    return [...this.#entries.values(), ...this.#unwritten].filter(({ time }) => time > oldest)
  }

  #find(hashes: readonly number[], keys: readonly Buffer[], entries: readonly Entry[]): Set<number> {
    const wanted = new Map<number, number>()
    for (const key of entries.length > 0 ? keys : []) {
      for (const [at, fingerprint] of fingerprintsOf(hashes, key).entries()) wanted.set(fingerprint, hashes[at] ?? 0)
    }
    const isWanted = hashMatcher(wanted)
    const found = new Set<number>()
    for (const { fingerprints } of entries) {
      // An iterator would box each of up to two million numbers, and take three times as long.
      for (let at = 0; at < fingerprints.length; at++) {
        const fingerprint = fingerprints[at] as number
        if (isWanted(fingerprint)) found.add(wanted.get(fingerprint) ?? 0)
      }
    }
    return found
  }

  #sync(): Promise<void> {
    const run = () =>
      this.#read()
        .then(() => this.#write())
        .catch((error) => void outageIn(error))
    this.#syncing = this.#syncing.then(run, run)
    return this.#syncing
  }

  #keyOf = (number: number) => `${this.#name}:${number % MAX_ENTRIES}`

  async #read(): Promise<void> {
    const count = (await this.#store.counters.list(this.#name)).get(this.#name) ?? 0
    const now = Date.now()
    // A lower count means that the store lost its data, so what this node holds is written again.
    if (count < this.#count) {
      this.#unwritten.push(...this.#entries.values())
      this.#entries.clear()
      this.#count = 0
    }
    for (let number = Math.max(this.#count, count - MAX_ENTRIES); number < count; number++) {
      this.#late.set(number, now + LATE_ENTRY_MS)
    }
    this.#count = count
    const late = [...this.#late]
    const values = late.length > 0 ? await this.#store.turns.getMany(late.map(([number]) => this.#keyOf(number))) : []
    for (const [at, [number, deadline]] of late.entries()) {
      const entry = decode(values[at] ?? '')
      const isThere = values[at] !== undefined && entry.number === number
      if (isThere) this.#entries.set(number % MAX_ENTRIES, entry)
      if (isThere || deadline < now) this.#late.delete(number)
    }
  }

  async #write(): Promise<void> {
    const { counters, turns } = this.#store
    while (this.#unwritten.length > 0) {
      const batch = [...this.#unwritten]
      const first = this.#count
      // The cap makes this a compare-and-swap: it fails if another node has taken a number meanwhile.
      const change = {
        key: this.#name,
        amount: batch.length,
        cap: first + batch.length,
        ttlSeconds: COUNTER_TTL_SECONDS,
      }
      if (await counters.add([change])) {
        await this.#read()
        continue
      }
      this.#count += batch.length
      const numbered = batch.map((entry, at) => ({ ...entry, number: first + at }))
      await Promise.all(
        numbered.map((entry) => turns.set(this.#keyOf(entry.number), encode(entry), FINGERPRINT_TTL_SECONDS)),
      )
      for (const entry of numbered) this.#entries.set(entry.number % MAX_ENTRIES, entry)
      this.#unwritten.splice(0, batch.length)
    }
  }
}

/** AES on single blocks is the keyed hash: one call does them all, where an HMAC would need a call for each. */
function fingerprintsOf(hashes: readonly number[], key: Buffer): number[] {
  const blocks = Buffer.alloc(hashes.length * BLOCK)
  for (const [at, each] of hashes.entries()) blocks.writeDoubleLE(each, at * BLOCK)
  const encrypted = createCipheriv('aes-256-ecb', key, null).setAutoPadding(false).update(blocks)
  return hashes.map((_, at) => encrypted.readUIntLE(at * BLOCK, BYTES))
}
