import { Pool, request } from 'undici'
import { cpuOf, median } from '../report.ts'
import type { Server } from './processes.ts'
import { KEY } from './servers.ts'

export interface Job {
  path: string
  /** The n-th request's body. */
  body(n: number): string
  /** What a right reply holds. Any other stops the benchmark. */
  expects: string
  headers?: Record<string, string> | undefined
}

export const HEADERS = { 'content-type': 'application/json', authorization: `Bearer ${KEY}` }

/** One request to a server, with the key. Gives the reply's body, which the caller must read. */
export async function post({ url }: Server, path: string, body: string) {
  return (await request(url + path, { method: 'POST', headers: HEADERS, body })).body
}

/** Enough for the compiler to have optimised what is hot. A slow job has a limit of time instead. */
const WARM_REQUESTS = 20_000

let serial = 0

/** Keeps `connections` requests open for `seconds`, and gives the time that each took. */
export async function drive(
  { url }: Pick<Server, 'url'>,
  job: Job,
  connections: number,
  seconds: number,
): Promise<number[]> {
  const pool = new Pool(url, { connections })
  const times: number[] = []
  const endAt = performance.now() + seconds * 1000
  const headers = { ...HEADERS, ...job.headers }
  async function work() {
    do {
      const body = job.body(serial++)
      const startedAt = performance.now()
      const reply = await pool.request({ path: job.path, method: 'POST', headers, body })
      const bytes = Buffer.from(await reply.body.arrayBuffer())
      times.push(performance.now() - startedAt)
      if (reply.statusCode !== 200 || !bytes.includes(job.expects)) {
        throw new Error(`${job.path} answered ${reply.statusCode} without "${job.expects}": ${bytes.subarray(-400)}`)
      }
    } while (performance.now() < endAt)
  }
  await Promise.all(Array.from({ length: connections }, work))
  await pool.close()
  return times
}

/** Each server's CPU milliseconds for its job: after a warm-up, the median of three windows, which they take in turns. */
export async function cpuSideBySide(
  runs: { server: Server; job: Job }[],
  connections = 32,
  seconds = 2,
  warmSeconds = 5 * seconds,
) {
  for (const { server, job } of runs) {
    const endAt = performance.now() + 1000 * warmSeconds
    for (let sent = 0; sent < WARM_REQUESTS && performance.now() < endAt; ) {
      sent += (await drive(server, job, connections, 0.5)).length
    }
  }
  const windows = runs.map((): number[] => [])
  for (let round = 0; round < 3; round++) {
    for (const [index, { server, job }] of runs.entries()) {
      const before = server.cpuMs()
      const { length } = await drive(server, job, connections, seconds)
      windows[index]?.push((server.cpuMs() - before) / length)
    }
  }
  return windows.map(median)
}

export const cpuPerRequest = async (server: Server, job: Job, connections?: number, seconds?: number) =>
  (await cpuSideBySide([{ server, job }], connections, seconds))[0]

/** The CPU milliseconds to parse a body and write it out again: from text to text, and from bytes to bytes. */
export function jsonFloor(body: string): { text: number; bytes: number } {
  const bytes = Buffer.from(body)
  const text = bytes.toString()
  const repeats = Math.ceil(2e7 / text.length)
  function time(work: () => unknown) {
    const run = () => {
      for (let n = 0; n < repeats; n++) work()
    }
    return median([cpuOf(run), cpuOf(run), cpuOf(run)]) / repeats
  }
  return {
    text: time(() => JSON.stringify(JSON.parse(text))),
    bytes: time(() => Buffer.from(JSON.stringify(JSON.parse(bytes.toString())))),
  }
}

export const chatJob = (fields: object, expects: string): Job => ({
  path: '/v1/chat/completions',
  // Each question is new, so that no cache answers it.
  body: (n) => JSON.stringify({ messages: [{ role: 'user', content: `When is high tide at berth ${n}?` }], ...fields }),
  expects,
})
