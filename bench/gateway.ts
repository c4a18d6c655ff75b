// CPU and latency per request, beside a bare byte pipe, Portkey and LiteLLM. `--no-peers` leaves the last two out,
// and `--chart` draws the README's chart.
import { writeFileSync } from 'node:fs'
import { isIsolated, runIsolated } from '../test/kit/namespace.ts'
import { barChart } from './gateway/chart.ts'
import { chatJob, cpuPerRequest, drive } from './gateway/load.ts'
import { type Contender, loadPeers } from './gateway/peers.ts'
import { configFor, startDoornote, startPipe, startStandIn } from './gateway/servers.ts'
import { median, printTable, rounded } from './report.ts'

const peers = process.argv.includes('--no-peers') ? [] : loadPeers()
if (!isIsolated()) process.exit(runIsolated(process.execPath, ...process.execArgv, ...process.argv.slice(1)))

const parameters = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] }
const tools = [{ type: 'function', function: { name: 'litellm_web_search', parameters } }]
const JOBS = [
  { name: 'Plain chat', job: chatJob({ model: 'm' }, 'word19'), target: 3 },
  { name: '200-token stream', job: chatJob({ model: 'm-n200', stream: true }, 'word199'), target: 2 },
  { name: 'Search round trip', job: chatJob({ model: 'm', tools }, 'word19'), target: 15, searches: true },
]

const pipe: Contender = { name: 'Byte pipe', start: startPipe, searches: false }
const doornote: Contender = {
  name: 'Doornote',
  searches: true,
  start: (standIn) => startDoornote(configFor(standIn, 0)),
}

const standIn = await startStandIn()
const searchesSoFar = async () => ((await (await fetch(`${standIn.url}/stats`)).json()) as { search: number }).search

/** What each job takes with no gateway. A search round trip is three exchanges with the stand-in. */
const direct: number[] = []
for (const { job, searches } of JOBS) {
  const times = searches
    ? [3 * (direct[0] ?? 0)]
    : await drive(standIn, job, 32, 2).then(() => drive(standIn, job, 1, 2))
  direct.push(median(times))
}

const measured: { name: string; memory: string; jobs: ({ cpu: number; added: number } | undefined)[] }[] = []
for (const { name, start, headers, searches } of [pipe, doornote, ...peers]) {
  const server = await start(standIn.url)
  const idle = server.megabytes().now
  const jobs = []
  for (const [index, kind] of JOBS.entries()) {
    if (kind.searches && !searches) continue
    const job = { ...kind.job, headers: headers?.(standIn.url) }
    const cpu = await cpuPerRequest(server, job)
    const before = await searchesSoFar()
    const times = await drive(server, job, 1, 2)
    if ((await searchesSoFar()) - before !== (kind.searches ? times.length : 0))
      throw new Error(`${name} did not search once a request.`)
    jobs[index] = { cpu, added: median(times) - (direct[index] ?? 0) }
  }
  measured.push({ name, jobs, memory: `${idle.toFixed(0)} / ${server.megabytes().peak.toFixed(0)}` })
  server.stop()
}

const floors = measured[0]?.jobs ?? []
printTable(
  [
    'CPU ms a request (times the pipe)',
    ...JOBS.map(({ name, target }) => `${name}, target ${target}x`),
    'MB idle / peak',
  ],
  measured.map(({ name, jobs, memory }) => [
    name,
    ...JOBS.map((_, index) => {
      const cpu = jobs[index]?.cpu
      return cpu ? `${rounded(cpu)} (${rounded(cpu / ((floors[index] ?? floors[0])?.cpu ?? 0))}x)` : 'cannot'
    }),
    memory,
  ]),
)
printTable(
  ['Added latency at p50, ms', ...JOBS.map(({ name }) => name)],
  measured.map(({ name, jobs }) => [
    name,
    ...JOBS.map((_, index) => (jobs[index] ? rounded(jobs[index].added) : 'cannot')),
  ]),
)

if (process.argv.includes('--chart')) {
  const groups = JOBS.map(({ name: job }, index) => ({
    title: `${job}: CPU for one request`,
    bars: measured.slice(1).map(({ name, jobs }) => ({ name, value: jobs[index]?.cpu })),
  }))
  writeFileSync('docs/cpu.svg', barChart(groups))
}
