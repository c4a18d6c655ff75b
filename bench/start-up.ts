// How long each command takes to be ready, beside a bare `node`. Run `npm run build` first.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { packageFile } from '../src/runtime/package-files.ts'
import { median, printTable } from './report.ts'

const RUNS = 11
const CLI = packageFile('dist/cli/main.js')
const PAGE = `<title>Tides</title><article>${'<p>High tide at the harbour is at 06:42 today.</p>'.repeat(200)}</article>`

let onRequest = () => {}
const web = createServer(({ url = '' }, response) => {
  onRequest()
  if (url.startsWith('/search')) response.end('{"results":[{"url":"https://tides.test/","title":"Tides"}]}')
  else if (url === '/page') response.setHeader('content-type', 'text/html').end(PAGE)
  else response.writeHead(404).end()
})
await once(web.listen(0, '127.0.0.1'), 'listening')
const host = `127.0.0.1:${(web.address() as AddressInfo).port}`
const dataDir = mkdtempSync(join(tmpdir(), 'doornote-bench-'))
const env = { SEARXNG_URL: `http://${host}`, DOORNOTE_ALLOW_HOSTS: host, DOORNOTE_DATA_DIR: dataDir }

const clientInfo = { name: 'bench', version: '1' }
const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo }
const INITIALIZE = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`

interface Case {
  name: string
  args: string[]
  readyAt: 'exit' | 'first request' | 'first output'
  input?: string
  target?: (bare: number) => number
}

const soon = (bare: number) => 2 * bare + 250
const library = `await import('${pathToFileURL(packageFile('dist/index.js'))}')`
const CASES: Case[] = [
  { name: 'bare node', args: ['-e', ''], readyAt: 'exit' },
  { name: '--help', args: [CLI, '--help'], readyAt: 'exit', target: (bare) => 2 * bare },
  { name: 'import the library', args: ['--input-type=module', '-e', library], readyAt: 'exit' },
  { name: 'search', args: [CLI, 'search', 'tides'], readyAt: 'first request', target: soon },
  { name: 'search', args: [CLI, 'search', 'tides'], readyAt: 'exit' },
  { name: 'fetch', args: [CLI, 'fetch', `http://${host}/page`], readyAt: 'first request', target: soon },
  { name: 'fetch', args: [CLI, 'fetch', `http://${host}/page`], readyAt: 'exit' },
  { name: 'mcp', args: [CLI, 'mcp'], readyAt: 'first output', input: INITIALIZE, target: soon },
  { name: 'serve', args: [CLI, 'serve', '--port', '0'], readyAt: 'first output', target: () => 400 },
]

/** The CPU milliseconds of all children that have ended, which other work on the machine hardly changes. Linux only. */
function childrensCpu(): number {
  if (!existsSync('/proc/self/stat')) return Number.NaN
  const fields = readFileSync('/proc/self/stat', 'utf8').replace(/.*\) /, '').split(' ')
  return (Number(fields[13]) + Number(fields[14])) * 10
}

async function timeOf({ name, args, readyAt, input }: Case): Promise<{ wall: number; cpu: number }> {
  const cpuBefore = childrensCpu()
  const startedAt = performance.now()
  const child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] })
  const closed = once(child, 'close')
  if (input) child.stdin.write(input)
  await new Promise<void>((resolve, reject) => {
    if (readyAt === 'first request') onRequest = resolve
    child.stdout.on('data', () => readyAt === 'first output' && resolve())
    child.on('exit', (code) => (code === 0 && readyAt === 'exit' ? resolve() : reject(new Error(`${name} failed.`))))
  })
  const wall = performance.now() - startedAt
  child.kill('SIGKILL')
  await closed
  return { wall, cpu: childrensCpu() - cpuBefore }
}

async function idleMegabytes(): Promise<string> {
  if (!existsSync('/proc/self/status')) return 'not measured on this system'
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0'], { env })
  await once(child.stdout, 'data')
  await sleep(3000)
  const kilobytes = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]
  child.kill('SIGKILL')
  await once(child, 'close')
  return `${Math.round(Number(kilobytes) / 1024)} MB resident`
}

// The cases take turns, so that a busy moment falls on all alike.
const rows = CASES.map((one) => ({ ...one, walls: [] as number[], cpu: 0 }))
for (let run = 0; run < RUNS; run++) {
  for (const row of rows) {
    const { wall, cpu } = await timeOf(row)
    row.walls.push(Math.round(wall))
    row.cpu += cpu / RUNS
  }
}
const bare = median(rows[0]?.walls ?? [])

printTable(
  ['Command', 'Until', `Median of ${RUNS}, ms`, 'Best, ms', 'Mean CPU, ms', 'Target, ms'],
  rows.map(({ name, readyAt, walls, cpu, target }) => [
    name,
    readyAt,
    median(walls),
    Math.min(...walls),
    Math.round(cpu),
    target?.(bare) ?? '',
  ]),
)
console.log(`An idle gateway: ${await idleMegabytes()} (target 100 MB).`)
web.close()
rmSync(dataDir, { recursive: true })
