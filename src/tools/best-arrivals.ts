export interface ArrivalRules<T> {
  wanted: number
  /** Once enough values are in, how long to wait for one of better rank. */
  graceMs: number
  /** Values with the same key count as one. */
  keyOf(value: T): string
}

/**
 * Waits for the `wanted` values of best rank, and gives each at its own index. It waits for a slow one only while too
 * few others are in, and then for the grace period. A promise that rejects or gives undefined is passed over.
 */
export function bestArrivals<T>(
  ranked: readonly Promise<T | undefined>[],
  { wanted, graceMs, keyOf }: ArrivalRules<T>,
): Promise<(T | undefined)[]> {
  const arrived = new Map<number, T | undefined>()
  let grace: NodeJS.Timeout | undefined
  let isDone = false

  function best() {
    const keys = new Set<string>()
    const values: (T | undefined)[] = []
    while (values.length < ranked.length && keys.size < wanted) {
      const value = arrived.get(values.length)
      if (value !== undefined) keys.add(keyOf(value))
      values.push(value)
    }
    return { values, isEnough: keys.size === wanted, isFinal: values.every((_, rank) => arrived.has(rank)) }
  }

  return new Promise((resolve) => {
    function finish() {
      isDone = true
      clearTimeout(grace)
      resolve(best().values)
    }
    function check() {
      const { isEnough, isFinal } = best()
      if (isFinal) finish()
      else if (isEnough) grace ??= setTimeout(finish, graceMs)
    }
    for (const [rank, promise] of ranked.entries()) {
      const onSettled = (value?: T) => {
        arrived.set(rank, value)
        if (!isDone) check()
      }
      promise.then(onSettled, () => onSettled())
    }
    check()
  })
}
