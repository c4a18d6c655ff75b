/** Late pages outlive their request, and so its share of the gateway's limits. This bounds them instead. */
export const MAX_LATE_PAGES = 64

export interface LatePages {
  /** Whether there is room for these reads to run to their end. They hold that room until then. */
  admit(reads: ReadonlySet<Promise<unknown>>): boolean
}

/** The pages that a search went on without, and that are still being read into the cache. */
export function createLatePages(): LatePages {
  let running = 0
  const release = () => running--
  return {
    admit(reads) {
      if (running + reads.size > MAX_LATE_PAGES) return false
      running += reads.size
      for (const read of reads) read.then(release, release)
      return true
    },
  }
}
