export const percent = (share = Number.NaN) => (100 * share).toFixed(1)

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN

/** A measured number, with no more digits than a run can be trusted for. */
export const rounded = (value: number) => Number(value.toPrecision(value < 100 ? 2 : 3))

export function printTable(header: string[], rows: (string | number)[][]): void {
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`)
  console.log()
}

/** The CPU milliseconds that `run` takes. */
export function cpuOf(run: () => void): number {
  const before = process.cpuUsage()
  run()
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}
