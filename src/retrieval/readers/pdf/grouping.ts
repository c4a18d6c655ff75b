/** Splits a list into runs. An item stays in the current run if `continues` says so. */
export function runsOf<T>(items: readonly T[], continues: (previous: T, item: T, run: T[]) => boolean): T[][] {
  const runs: T[][] = []
  let run: T[] = []
  for (const item of items) {
    const previous = run.at(-1)
    if (previous === undefined || !continues(previous, item, run)) {
      run = []
      runs.push(run)
    }
    run.push(item)
  }
  return runs
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}

/** The value with the most characters. */
export function commonest<T extends { text: string }, K>(items: readonly T[], keyOf: (item: T) => K): K | undefined {
  const counts = new Map<K | undefined, number>()
  let best: K | undefined
  let most = -1
  let key: K | undefined
  let count = 0
  for (const item of items) {
    // Neighbours mostly share their value, so the map is used only where it changes.
    const next = keyOf(item)
    if (next !== key) {
      counts.set(key, count)
      key = next
      count = counts.get(key) ?? 0
    }
    count += item.text.length
    if (count <= most) continue
    best = key
    most = count
  }
  return best
}

export const shareOf = <T>(items: readonly T[], test: (item: T) => unknown) =>
  items.length === 0 ? 0 : items.filter(test).length / items.length

/** How many of the ascending values are at most `limit`. */
export function countUpTo(ascending: readonly number[], limit: number): number {
  let [low, high] = [0, ascending.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((ascending[middle] ?? Infinity) <= limit) low = middle + 1
    else high = middle
  }
  return low
}

/** Disjoint sets of the numbers below `size`. A set is named by its smallest member. */
export function unionFind(size: number) {
  const parents = Int32Array.from({ length: size }, (_, index) => index)
  function find(member: number): number {
    let at = member
    for (let parent = parents[at] ?? at; parent !== at; parent = parents[at] ?? at) {
      parents[at] = parents[parent] ?? parent
      at = parent
    }
    return at
  }
  function union(a: number, b: number): void {
    const [first, second] = [find(a), find(b)]
    parents[Math.max(first, second)] = Math.min(first, second)
  }
  return { find, union }
}
