export interface ArrivalRules<T> {
  wanted: number
  /** Once enough values are in, how long to wait for one of better rank. */
  graceMs: number
  /** The first is waited for this long from the start, however soon the others are in. */
  firstMs: number
  /** Values with the same key count as one. */
  keyOf(value: T): string
}

/**
 * Waits for the `wanted` values of best rank, and gives each at its own index. It waits for a slow one only while too
 * few others are in, and then for the grace period. A promise that rejects or gives undefined is passed over.
 */
export function bestArrivals<T>(
  ranked: readonly Promise<T | undefined>[],
  { wanted, graceMs, firstMs, keyOf }: ArrivalRules<T>,
): Promise<(T | undefined)[]> {
  const arrived = new Map<number, T | undefined>()
  const over = { grace: false, first: false, all: false }
  let graceTimer: NodeJS.Timeout | undefined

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
    function endAfter(ms: number, period: 'grace' | 'first') {
      return setTimeout(() => {
        over[period] = true
        check()
      }, ms)
    }
    const firstTimer = endAfter(firstMs, 'first')
    function check() {
      const { values, isEnough, isFinal } = best()
      if (isEnough) graceTimer ??= endAfter(graceMs, 'grace')
      over.all = isFinal || (over.grace && (over.first || arrived.has(0)))
      if (!over.all) return
      clearTimeout(graceTimer)
      clearTimeout(firstTimer)
      resolve(values)
    }
    for (const [rank, promise] of ranked.entries()) {
      const onSettled = (value?: T) => {
        arrived.set(rank, value)
        if (!over.all) check()
      }
      promise.then(onSettled, () => onSettled())
    }
    check()
  })
}
