// CPU and latency per request, beside a bare byte pipe and other gateways. `--no-peers` leaves those out,
// `--fastest-peers` keeps only Agentic API and SMG, and `--chart` draws the README's chart.
import { writeFileSync } from 'node:fs'
import { isIsolated, runIsolated } from '../test/kit/namespace.ts'
import { barChart } from './gateway/chart.ts'
import { printFirstPages } from './gateway/first-pages.ts'
import { ROWS, type Row } from './gateway/jobs.ts'
import { cpuSideBySide, drive } from './gateway/load.ts'
import { type Contender, loadPeers } from './gateway/peers.ts'
import { configFor, startDoornote, startPipe, startStandIn } from './gateway/servers.ts'
import { median, printTable, rounded } from './report.ts'

const peers = process.argv.includes('--no-peers') ? [] : loadPeers(process.argv.includes('--fastest-peers'))
if (!isIsolated()) process.exit(runIsolated(process.execPath, ...process.execArgv, ...process.argv.slice(1)))

const WINDOW_SECONDS = 0.8
/** A paced stream takes two seconds, and CPU time is counted in steps of 10 ms. */
const PACED_WINDOW_SECONDS = 5
const WARM_SECONDS = 2
/** A search runs far more code, which takes longer to be optimised. */
const SEARCH_WARM_SECONDS = 8
const LATENCY_SECONDS = 0.5

const pipe: Contender = { name: 'Byte pipe', start: startPipe, searchesOn: [] }
const doornote: Contender = {
  name: 'Doornote',
  searchesOn: ['/v1/chat/completions', '/v1/responses'],
  start(standIn) {
    const config = configFor(standIn, 0)
    const r = { ...config.models['*'], model: 'openai/m', api: 'responses' }
    return startDoornote({ ...config, models: { r, ...config.models } })
  },
}

const standIn = await startStandIn()
const searchesSoFar = async () => ((await (await fetch(`${standIn.url}/stats`)).json()) as { search: number }).search

const contenders = []
for (const contender of [pipe, doornote, ...peers]) {
  const server = await contender.start(standIn.url)
  const results = new Map<Row, { cpu: number; added: number | undefined }>()
  contenders.push({ ...contender, server, results, idle: server.megabytes().now })
}

let plainMs = 0
for (const row of ROWS) {
  const runs = contenders
    .filter(({ searchesOn }) => !row.searches || searchesOn.includes(row.job.path))
    .map((contender) => ({ ...contender, job: { ...row.job, headers: contender.headers?.(standIn.url) } }))
  const seconds = row.isPaced ? PACED_WINDOW_SECONDS : WINDOW_SECONDS
  const cpus = await cpuSideBySide(runs, 32, seconds, row.searches ? SEARCH_WARM_SECONDS : WARM_SECONDS)
  if (row.isPaced) {
    for (const [index, { results }] of runs.entries()) results.set(row, { cpu: cpus[index], added: undefined })
    continue
  }
  // With no gateway, a search round trip is three exchanges with the stand-in.
  const directMs = row.searches ? 3 * plainMs : median(await drive(standIn, row.job, 1, LATENCY_SECONDS))
  plainMs ||= directMs
  for (const [index, { name, server, job, results }] of runs.entries()) {
    const before = await searchesSoFar()
    const times = await drive(server, job, 1, LATENCY_SECONDS)
    if ((await searchesSoFar()) - before !== (row.searches ? times.length : 0))
      throw new Error(`${name} did not search once a request.`)
    results.set(row, { cpu: cpus[index], added: median(times) - directMs })
  }
}

const names = contenders.map(({ name }) => name)
const floorOf = (row: Row) => contenders[0].results.get(row.searches ? ROWS[0] : row).cpu
printTable(
  ['CPU ms a request (times the pipe)', 'Target', ...names],
  [
    ...ROWS.map((row) => [
      row.name,
      `${row.target}x`,
      ...contenders.map(({ results }) => {
        const cpu = results.get(row)?.cpu
        return cpu ? `${rounded(cpu)} (${rounded(cpu / floorOf(row))}x)` : '-'
      }),
    ]),
    [
      'MB idle / peak',
      200,
      ...contenders.map(({ idle, server }) => `${idle.toFixed(0)} / ${server.megabytes().peak.toFixed(0)}`),
    ],
  ],
)
printTable(
  ['Added latency at p50, ms', ...names],
  ROWS.filter(({ isPaced }) => !isPaced).map((row) => [
    row.name,
    ...contenders.map(({ results }) => (results.has(row) ? rounded(results.get(row).added) : '-')),
  ]),
)
for (const { server } of contenders) server.stop()

if (process.argv.includes('--chart')) {
  const groups = ROWS.map((row) => ({
    title: `${row.name}: CPU for one request`,
    bars: contenders
      .slice(1)
      .flatMap(({ name, results }) => (results.has(row) ? { name, value: results.get(row).cpu } : [])),
  }))
  writeFileSync('docs/cpu.svg', barChart(groups))
}
await printFirstPages()
