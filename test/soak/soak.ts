import { setTimeout as sleep } from 'node:timers/promises'
import { MAX_WORKERS } from '../../src/runtime/worker-pool.ts'
import { startRedis } from '../kit/redis.ts'
import { auditBudgets, FETCH_PRICE } from './audit-budgets.ts'
import { createClient } from './client.ts'
import { markOf, marksIn } from './marks.ts'
import { startMockServices } from './mock-services.ts'
import { probedGateway } from './probed-gateway.ts'
import { seededRandom } from './random.ts'
import { createReloads } from './reloads.ts'
import { runSession } from './session.ts'
import { storeProxy } from './store-proxy.ts'
import { LEDGER_SEARCH, watchedFolder } from './watched-folder.ts'

const CLIENTS = 48
/** The bounded caches go on filling after the warm-up. */
const SPARE_BYTES = 8 * 2 ** 20
/** The guard keeps fingerprints of the private text that it hands out, up to 16 MB a key. */
const FINGERPRINT_BYTES_PER_REQUEST = 150
const SETTLE_TRIES = 40
const FIRST_INDEX_TRIES = 600
const MAX_EXAMPLES = 8
/** The readers, and one each for scans, indexing and the browser. */
const MAX_PROCESSES = MAX_WORKERS + 3
const MAX_REQUESTS_PER_RELOAD = 2000

/** Each cap is met about half-way through the run. */
const keysFor = (requests) => ({
  abe: { admin: true },
  bo: {},
  cal: { searches_per_day: Math.ceil(requests / 40) },
  dee: { spend_per_day: Math.ceil(requests / 20) / 1000, fetches_per_day: Math.ceil(requests / 80) },
  flo: { searches_per_day: requests, fetches_per_day: requests, requests_per_minute: 1e6 },
})

/**
 * Sends the built gateway at least `requests` mixed requests, with faults injected by `seed`. `store` is `redis` or
 * `sqlite`, and `browser` adds pages that need Chromium. Returns `findings` (the first examples of each kind of fault), `counts`, the `ledgers`, and the process's
 * memory and sockets `before` (after a warm-up of a fifth of the requests) and `after`.
 */
export async function soak({ seed, requests, store, browser = false, preloads, settleTries = SETTLE_TRIES }) {
  const counts = { requests: 0 }
  const findings = {}
  function count(what) {
    counts[what] = (counts[what] ?? 0) + 1
  }
  function find(kind, example) {
    count(kind)
    findings[kind] = [...(findings[kind] ?? []), example].slice(0, MAX_EXAMPLES)
  }

  const services = await startMockServices(seed, count)
  const proxy = store === 'redis' ? await storeProxy((await startRedis()).port) : undefined
  const keys = keysFor(requests)
  const folder = watchedFolder(seededRandom(seed, 'folder'), count)
  const keyOf = ([name, rights]) => [name, { key: `key-${name}`, collections: ['hr'], ...rights }]
  const config = {
    ...services.config,
    fetch: { ...services.config.fetch, price: FETCH_PRICE, browser: browser && { sandbox: false } },
    keys: Object.fromEntries(Object.entries({ ...keys, hal: {} }).map(keyOf)),
    collections: { hr: { paths: [folder.main, folder.extra] } },
    cache: { search_ttl: 5, page_ttl: 5 },
    ...(proxy && { store: proxy.url, secrets: ['the secret of the soak'] }),
  }
  const gateway = await probedGateway(config, preloads)
  const client = createClient(gateway.url)
  const searchLedgers = () => client.send('/v1/search', 'key-abe', LEDGER_SEARCH)
  // SQLite's driver has sockets of its own, from the first use of a collection on.
  for (let left = FIRST_INDEX_TRIES; left > 0 && (await searchLedgers()).status === 503; left--) await sleep(100)
  client.hangUp()
  const { sockets } = await gateway.held()
  const setting = { seed, keys: Object.keys(keys), client, services, folder, browser, count, find, abandoned: [] }
  const reload = createReloads({ gateway, config, folder, client, count, find })
  const faultInterval = Math.min(1000, Math.ceil(requests / 8))
  let sessions = 0

  /** Whether the index comes to hold what the folder holds. */
  async function catchesUp(tries) {
    const isCurrent = async () => folder.isCurrent((await searchLedgers()).text)
    for (let left = tries; !(await isCurrent()); left--) {
      if (left === 0) return false
      await sleep(500)
    }
    return true
  }

  /** Reloads end half-way: one frees what its config held, and would hide a leak from the last measure. */
  async function reloadUntil(total) {
    const interval = Math.min(MAX_REQUESTS_PER_RELOAD, requests / 8)
    while (counts.requests < total && gateway.child.exitCode === null) {
      const isDue = counts.requests >= ((counts.reloads ?? 0) + 1) * interval
      await (isDue ? reload() : sleep(50))
    }
  }

  async function runUntil(total) {
    const oneClient = async () => {
      while (counts.requests < total && gateway.child.exitCode === null) {
        const number = ++sessions
        if (proxy && number % faultInterval === 0)
          count(`store ${proxy.injectFault(seededRandom(seed, 'store', number))}`)
        await runSession(number, setting)
        services.forgetRequests()
      }
    }
    await Promise.all([reloadUntil(Math.min(total, requests / 2)), ...Array.from({ length: CLIENTS }, oneClient)])
    proxy?.clearFault()
    client.hangUp()
  }

  // One robots.txt that is late in the first rush would close its site for a minute.
  for (const site of services.sites)
    await client.send('/v1/fetch', 'key-abe', { url: `${site}/asked/${markOf('abe', 0)}` })
  if (browser) await runSession(++sessions, setting, 'app')
  folder.start()
  await runUntil(requests / 5)
  const before = { ...(await gateway.held()), sockets }
  await runUntil(requests)
  await folder.stop()
  if (!(await catchesUp(settleTries))) find('an index that stays behind its folder', folder.main)
  client.hangUp()

  // Idle connections to the stand-ins close by themselves after a few seconds. The stand-ins never close a stalled one.
  let after = await gateway.held()
  for (let tries = 0; after.sockets !== sockets && tries < settleTries; tries++)
    after = await sleep(500).then(gateway.held)
  if (after.sockets > sockets) find('sockets that stay open', `${sockets} before, ${after.sockets} after`)
  if (after.processes > MAX_PROCESSES) find('processes that stay', `${after.processes} at the end`)
  if (after.bytes > before.bytes + SPARE_BYTES + FINGERPRINT_BYTES_PER_REQUEST * requests)
    find('memory that stays', `${before.bytes} before, ${after.bytes} after`)

  const { data: rows } = JSON.parse((await client.send('/v1/usage', 'key-abe')).text)
  const ledgers = auditBudgets(rows, services.served, { ...keys, hal: {} }, setting.abandoned, find)
  client.hangUp()
  gateway.child.kill('SIGTERM')
  const { code, stdout, stderr } = await gateway.ended
  if (code !== 0 || stderr) find('a crash or a warning', `exit ${code}: ${stderr.slice(0, 2000)}`)
  for (const line of stdout.split('\n')) {
    if (marksIn(line).length > 0 || line.includes('key-')) find('a prompt or a key in the log', line)
    if (line.includes('"stack"')) find('an internal error', line)
  }
  return { findings, counts, ledgers, before, after }
}
