// The same jobs through each way in, one at a time and uncached: the median milliseconds that a caller waits.
// Flags: --only=PATTERN picks jobs, --via=PATTERN picks interfaces, --seconds=N is the time for each figure, and
// --scale=N multiplies every size.
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { SCRATCH } from './gateway/processes.ts'
import { configFile, configFor, startDoornote, startUpstreams } from './gateway/servers.ts'
import { type Job, jobsAt, textOf } from './interfaces/jobs.ts'
import { WAYS, type Way } from './interfaces/ways.ts'
import { median, printTable, rounded } from './report.ts'

const MIN_RUNS = 3

const { values: flags } = parseArgs({ strict: false })
const picks = (flag: string) => (name: string) => new RegExp(String(flags[flag] ?? ''), 'i').test(name)
const ways = Object.keys(WAYS).filter(picks('via'))
const upstreams = await startUpstreams()
let serial = 0

/** The first run is not counted: it loads code, and starts the reader's process or the browser. */
async function timeOf({ name, expects, run }: Job, way: Way, size: number): Promise<number | undefined> {
  const times: number[] = []
  for (let endAt = 0; performance.now() < endAt || times.length <= MIN_RUNS; ) {
    const startedAt = performance.now()
    const result = await run(way, size, serial++)
    if (result === undefined) return undefined
    times.push(performance.now() - startedAt)
    if (!expects.test(textOf(result))) throw new Error(`${name} failed: ${textOf(result)}`)
    endAt ||= performance.now() + 1000 * Number(flags.seconds ?? 1)
  }
  return rounded(median(times.slice(1)))
}

/** A time for each interface, each newly started. */
async function timesOf(job: Job, size: number) {
  const config = {
    ...configFor(upstreams.url, 3),
    data_dir: mkdtempSync(join(SCRATCH, 'data-')),
    ...job.config?.(size),
  }
  const gateway = await startDoornote(config)
  const times: (number | undefined)[] = []
  for (const name of ways) {
    const way = await WAYS[name](configFile(config), gateway)
    times.push(await timeOf(job, way, size))
    await way.close?.()
  }
  gateway.stop()
  return times
}

const rows: string[][] = []
for (const job of jobsAt(upstreams.url).filter(({ name }) => picks('only')(name))) {
  const size = (job.size ?? 0) * Number(flags.scale ?? 1)
  const sizes = [await timesOf(job, size), ...(size ? [await timesOf(job, 10 * size)] : [])]
  rows.push([job.name, ...ways.map((_, at) => sizes.flatMap((times) => times[at] ?? []).join(' / '))])
}
printTable(['Median ms: as named / at ten times the size', ...ways], rows)
process.exit(0)
