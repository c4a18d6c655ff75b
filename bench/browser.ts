// Real apps, read through the library in the machine's browser. Each read bypasses the cache.
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { createDoornote } from '../dist/index.js'
import { APPS, appRoutes } from '../test/kit/apps.ts'
import { median, printTable, rounded } from './report.ts'

const PAUSE_MS = 1000
const READS = 5
const routes = await appRoutes()
const server = createServer(({ url }, response) =>
  routes[url] ? routes[url](response) : response.writeHead(404).end(),
)
await once(server.listen(0, '127.0.0.1'), 'listening')
const browser = { sandbox: process.getuid?.() !== 0 }
const doornote = await createDoornote({ fetch: { allow_hosts: ['127.0.0.1'], browser, timeout: 60 } })

/** The CPU milliseconds of a process and all that it has started, on Linux. Other programs do not change it. */
function cpuOfTree(pid: string): number {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11, 15)
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    )
    return [...ticks.map((count) => 10 * Number(count)), ...children.map(cpuOfTree)].reduce((sum, ms) => sum + ms)
  } catch {
    return 0
  }
}

async function timeOf([name, path, texts]): Promise<number> {
  const startedAt = performance.now()
  const { content } = await doornote.fetch(`http://127.0.0.1:${server.address().port}${path}`, { fresh: true })
  if (!texts.every((text) => content.includes(text))) throw new Error(`${name} lacks some of its text:\n${content}`)
  return performance.now() - startedAt
}

console.log(`The first read, which starts the browser: ${rounded(await timeOf(APPS[1]))} ms\n`)
const rows = []
for (const app of APPS) {
  const times = []
  const before = cpuOfTree('self')
  for (let read = 0; read < READS; read++) {
    // Reads seldom come back to back, and the next tab opens in between.
    await sleep(PAUSE_MS)
    times.push(await timeOf(app))
  }
  const cpu = (cpuOfTree('self') - before) / READS
  rows.push([app[0], ...[median(times), Math.min(...times), Math.max(...times), cpu].map(rounded)])
}
printTable(['A warm read, ms', 'Median', 'Fastest', 'Slowest', 'CPU, with the browser'], rows)
await doornote.close()
server.close()
