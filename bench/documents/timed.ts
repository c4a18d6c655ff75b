export async function timed<T>(work: () => T | Promise<T>) {
  const started = performance.now()
  const before = process.cpuUsage()
  const value = await work()
  const { user, system } = process.cpuUsage(before)
  return { value, ms: performance.now() - started, cpuMs: (user + system) / 1000 }
}

export const quantileOf = (timings, clock: string, share: number) =>
  timings
    .map((timing) => timing[clock])
    .sort((a, b) => a - b)
    [Math.floor(share * timings.length)].toFixed(1)
