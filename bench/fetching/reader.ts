// Reads one kind of page many times through the server's own cache, and sends the figures to its parent.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createFetcher } from '../../src/retrieval/pages/create-fetcher.ts'
import { createCache } from '../../src/runtime/store/cache.ts'
import { openSqliteStore } from '../../src/runtime/store/sqlite-store.ts'

const SCHEDULER_FILE = '/proc/thread-self/schedstat'
const hasScheduler = existsSync(SCHEDULER_FILE)

/** This thread's own CPU time in ms. Only Linux reports it; elsewhere wall-clock time is used. */
const threadMs = () =>
  hasScheduler ? Number.parseInt(readFileSync(SCHEDULER_FILE, 'latin1'), 10) / 1e6 : performance.now()

/** The longest gap between the ticks of a 1 ms timer, which is what another client's stream would wait. */
async function stallsDuring(work) {
  const longest = { running: 0, clock: 0 }
  let last = { at: performance.now(), running: threadMs() }
  const timer = setInterval(() => {
    const now = { at: performance.now(), running: threadMs() }
    longest.clock = Math.max(longest.clock, now.at - last.at)
    longest.running = Math.max(longest.running, now.running - last.running)
    last = now
  }, 1)
  await work()
  // Cache writes may follow the reply.
  await sleep(200)
  clearInterval(timer)
  return longest
}

async function cpuEach(count, work) {
  const before = process.cpuUsage()
  await work()
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000 / count
}

const { url, reads, atOnce } = JSON.parse(process.argv[2])
const folder = mkdtempSync(join(tmpdir(), 'doornote-bench-'))
const store = await openSqliteStore(join(folder, 'store.db'))
const settings = { allowHosts: ['127.0.0.1'], price: 0, timeoutSeconds: 100, env: {}, ttlSeconds: 900 }
const fetcher = createFetcher({ ...settings, cache: createCache(store) })

async function readAll(round) {
  const read = (index) => fetcher.fetch(`${url}?${round}-${index}`, { caller: { domains: [] }, charged: false })
  for (let done = 0; done < reads; done += atOnce) {
    await Promise.all(Array.from({ length: atOnce }, (_, index) => read(done + index)))
  }
}

if (atOnce > 1) {
  // A running server has read something before, but its workers may be cold.
  await fetcher.fetch(new URL('/article/2000', url).href, { caller: { domains: [] }, charged: false })
  process.send(await stallsDuring(() => readAll('cold').then(() => readAll('cold'))))
} else {
  const startMemory = process.memoryUsage.rss()
  const { running } = await stallsDuring(() => readAll('warm-up'))
  const cpu = await cpuEach(reads, () => readAll('timed'))
  const cachedCpu = await cpuEach(reads, () => readAll('timed'))
  process.send({ running, cpu, cachedCpu, memory: (process.resourceUsage().maxRSS * 1024 - startMemory) / 2 ** 20 })
}
await fetcher.close()
await store.close()
rmSync(folder, { recursive: true })
process.disconnect()
