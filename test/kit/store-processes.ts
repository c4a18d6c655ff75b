import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import { createAccess } from '../../src/runtime/access/access.ts'
import { openStore } from '../../src/runtime/store/open-store.ts'

const keys = { team: { key: 'team-key', searches_per_day: 100 } }
const NOON = '2027-01-01T12:00:00Z'

const program = `
import { once } from 'node:events'
import { createAccess } from './src/runtime/access/access.ts'
import { openStore } from './src/runtime/store/open-store.ts'
const [location, count, mode] = process.argv.slice(1)
console.log('ready')
await once(process.stdin, 'data')
const store = await openStore(location)
const access = createAccess({ keys: ${JSON.stringify(keys)}, domains: {}, store, now: () => new Date('${NOON}') })
let started = 0
async function work() {
  if (++started === Number(count) && mode === 'crash') process.kill(process.pid, 'SIGKILL')
  if (mode === 'crash') await new Promise(() => {})
}
const search = () => access.identify('team-key').charge({ kind: 'search', engine: 'brave', price: 0.005 }, work)
const results = await Promise.allSettled(Array.from({ length: Number(count) }, search))
await access.close()
await store.close()
console.log(JSON.stringify(results.map((result) => result.reason?.code ?? 'done')))
`

/** Starts a process that, on `go`, opens the store and makes `count` searches at once. */
async function startSearcher(location, count, mode = 'finish') {
  const child = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', program, location, count, mode], {
    cwd: join(import.meta.dirname, '../..'),
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const exit = once(child, 'exit')
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  await lines.next()
  return async function go() {
    child.stdin.end('go')
    const { value = '[]' } = await lines.next()
    return { outcomes: JSON.parse(value), signal: (await exit)[1] }
  }
}

async function usageAt(location) {
  const store = await openStore(location)
  onTestFinished(store.close)
  return createAccess({ keys, domains: {}, store, now: () => new Date(NOON) }).usage({ days: 1 })
}

const count = (outcomes, wanted) => outcomes.filter((outcome) => outcome === wanted).length

/** What a store that processes share does. `locate()` gives the location of an empty one. */
export function sharedStoreContract(locate) {
  test('four processes that start at once admit exactly 100 of 1,000 searches', { timeout: 120_000 }, async () => {
    const location = await locate()
    const searchers = await Promise.all(Array.from({ length: 4 }, () => startSearcher(location, 250)))
    const outcomes = (await Promise.all(searchers.map((go) => go()))).flatMap((result) => result.outcomes)
    expect([count(outcomes, 'done'), count(outcomes, 'budget_exceeded')]).toEqual([100, 900])
    expect(await usageAt(location)).toMatchObject([{ searches: 100, spend: 0.5 }])
  })

  test('searches that were running at a kill -9 still count against the cap', { timeout: 120_000 }, async () => {
    const location = await locate()
    const [crash, carryOn] = await Promise.all([startSearcher(location, 60, 'crash'), startSearcher(location, 100)])
    expect((await crash()).signal).toBe('SIGKILL')
    expect(count((await carryOn()).outcomes, 'done')).toBe(40)
  })
}
