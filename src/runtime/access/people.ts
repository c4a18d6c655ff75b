import { LRUCache } from 'lru-cache'
import type { Counters } from '../store/store.ts'

/** For each key and day. */
export const MAX_PEOPLE = 10_000
/** Everyone past MAX_PEOPLE is counted, and capped, as this one person. */
export const OTHERS = '(others)'
const MAX_REMEMBERED = 50_000
const TTL_SECONDS = 2 * 24 * 3600

export type People = ReturnType<typeof createPeople>

/** Bounds the number of names that a key can put in the store, over all nodes. */
export function createPeople(counters: Counters, maxPeople = MAX_PEOPLE) {
  let known: LRUCache<string, Promise<string>> | undefined
  const registering = new Set<Promise<unknown>>()

  async function register(keyAndDay: string, person: string): Promise<string> {
    const change = { amount: 1, bestEffort: true, ttlSeconds: TTL_SECONDS } as const
    const seen = { key: `people:${keyAndDay}:${encodeURIComponent(person)}`, cap: 1, ...change }
    const count = { key: `people:${keyAndDay}`, cap: maxPeople, ...change }
    return (await counters.add([seen, count])) === count ? OTHERS : person
  }

  return {
    /** The name that the person is counted under. Fails while the store is down, unless the person is known. */
    countedAs(day: string, key: string, person: string): Promise<string> {
      known ??= new LRUCache({ max: MAX_REMEMBERED })
      const keyAndDay = `${day}:${encodeURIComponent(key)}`
      const id = `${keyAndDay}:${person}`
      const remembered = known.get(id)
      if (remembered) return remembered
      const name = register(keyAndDay, person)
      known.set(id, name)
      const settled = name.catch(() => known?.delete(id)).finally(() => registering.delete(settled))
      registering.add(settled)
      return name
    },
    /** Resolves when no count waits for a name. */
    settled: () => Promise.all(registering),
  }
}
