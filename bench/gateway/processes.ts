import { type ChildProcess, spawn } from 'node:child_process'
import { mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort } from '../../test/kit/free-port.ts'

export const SCRATCH = mkdtempSync(join(tmpdir(), 'doornote-bench-'))
const TICK_MS = 10
const READY_MS = 180_000

const running = new Set<ChildProcess>()
const kill = (child: ChildProcess) => running.delete(child) && process.kill(-Number(child.pid), 'SIGKILL')
process.on('SIGINT', () => process.exit(130))
process.on('exit', () => {
  for (const child of running) kill(child)
  rmSync(SCRATCH, { recursive: true, force: true })
})

export interface Server {
  url: string
  /** User and system time so far, of the process and all that it started. */
  cpuMs(): number
  /** Resident memory now, and at its highest. */
  megabytes(): { now: number; peak: number }
  signal(name: NodeJS.Signals): void
  stop(): void
}

function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    return ''
  }
}

function groupOf(leader: number | undefined) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({ pid, stat: readProc(pid, 'stat').split(') ').at(-1)?.split(' ') ?? [] }))
    .filter(({ stat }) => Number(stat[2]) === leader)
}

const sumOver = (leader: number | undefined, measure: (member: { pid: string; stat: string[] }) => number) =>
  groupOf(leader).reduce((total, member) => total + measure(member), 0)

/** The resident memory of a process group now, and each member's highest. */
export function megabytesOf(leader: number | undefined) {
  const memory = (field: string) =>
    sumOver(leader, ({ pid }) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readProc(pid, 'status'))?.[1] ?? 0))
  return { now: memory('VmRSS') / 1024, peak: memory('VmHWM') / 1024 }
}

/** Starts a server with an empty environment and its log in a file, and waits until it answers: at `readyPath`, with a success. */
export async function startServer(
  command: (port: number) => string[],
  env: Record<string, string> = {},
  readyPath?: string,
): Promise<Server> {
  const port = await freePort()
  const [program = '', ...args] = command(port)
  const logFile = join(SCRATCH, `${port}.log`)
  const log = openSync(logFile, 'w')
  const variables = { PATH: process.env.PATH, HOME: SCRATCH, ...env }
  const child = spawn(program, args, { env: variables, cwd: SCRATCH, detached: true, stdio: ['ignore', log, log] })
  running.add(child.on('exit', () => running.delete(child)))
  child.unref()
  const url = `http://127.0.0.1:${port}`
  const giveUpAt = Date.now() + READY_MS
  async function isReady() {
    const reply = await fetch(url + (readyPath ?? '/health/liveliness')).catch(() => undefined)
    return readyPath ? reply?.ok : reply !== undefined
  }
  while (!(await isReady())) {
    if (!running.has(child) || Date.now() > giveUpAt)
      throw new Error(`${program} did not start:\n${readFileSync(logFile, 'utf8').slice(-2000)}`)
    await sleep(50)
  }
  return {
    url,
    cpuMs: () => TICK_MS * sumOver(child.pid, ({ stat }) => Number(stat[11]) + Number(stat[12])),
    megabytes: () => megabytesOf(child.pid),
    signal: (name) => child.kill(name),
    stop: () => kill(child),
  }
}
