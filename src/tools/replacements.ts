/**
 * Tracks which of a search's pages count among the best `wanted`, as better ones fail. A page is a replacement once
 * fewer than `wanted` pages of better rank are left that have not failed.
 */
export function createReplacements(wanted: number) {
  const isRead = new Map<number, boolean>()
  const waiting = new Set<() => void>()

  return {
    settle(rank: number, hasText: boolean): void {
      isRead.set(rank, hasText)
      for (const check of waiting) check()
    },
    /** Resolves as soon as that is known of the page at `rank`. Every better page must settle in the end. */
    isReplacement: (rank: number) =>
      new Promise<boolean>((resolve) => {
        function check() {
          const better = Array.from({ length: rank }, (_, at) => isRead.get(at))
          if (better.filter((read) => read !== false).length < wanted) resolve(true)
          else if (better.filter(Boolean).length >= wanted) resolve(false)
        }
        waiting.add(check)
        check()
      }),
  }
}
