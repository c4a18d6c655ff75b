import { copyFileSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'libsql'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratch } from '../../../test/kit/scratch.ts'
import { eventually, storeContract } from '../../../test/kit/store-contract.ts'
import { sharedStoreContract } from '../../../test/kit/store-processes.ts'
import { SWEEP_EVERY_MS } from './limits.ts'
import { LOCK_WAIT_MS } from './open-database.ts'
import { MAX_UNWRITTEN_CHARACTERS, openSqliteStore } from './sqlite-store.ts'

const newPath = () => join(scratch(), 'store.db')
const one = [{ key: 'n', amount: 1, ttlSeconds: 600 }]

async function open(options, path = newPath()) {
  const store = await openSqliteStore(path, options)
  onTestFinished(store.close)
  return store
}

function fake(...toFake) {
  vi.useFakeTimers({ toFake })
  onTestFinished(() => void vi.useRealTimers())
}

storeContract(open)
sharedStoreContract(newPath)

test('after closing, the one file holds everything, and the store refuses work', async () => {
  const [path, copy] = [newPath(), newPath()]
  const store = await open({}, path)
  await Promise.all([store.turns.set('a', 'turn', 600), store.counters.add(one), store.cache.set('a', 'page', 600)])
  await store.close()
  await expect(store.check()).rejects.toMatchObject({ code: 'store_unavailable' })
  expect(await store.cache.get('a')).toBeUndefined()

  copyFileSync(path, copy)
  const { cache, turns, counters } = await open({}, copy)
  expect([await cache.get('a'), await turns.get('a'), ...(await counters.list(''))]).toEqual(['page', 'turn', ['n', 1]])
})

test('a reader sees what another connection wrote since its last read', async () => {
  const path = newPath()
  const [first, second] = [await open({}, path), await open({}, path)]
  for (const value of ['1', '2']) {
    await first.turns.set('a', value, 600)
    await first.counters.add(one)
    expect(await second.turns.get('a')).toBe(value)
    expect((await second.counters.list('n')).get('n')).toBe(Number(value))
  }
})

test('the folder and its files are private', async () => {
  const folder = join(scratch(), '새 폴더')
  await open({}, join(folder, 'store #1?.db'))
  expect(statSync(folder).mode & 0o777).toBe(0o700)
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600, 0o600, 0o600])
})

test('a write waits for a lock, gives up at its deadline, and works again afterwards', async () => {
  const path = newPath()
  const { counters, turns } = await open({}, path)
  const other = new Database(path)
  other.exec('BEGIN IMMEDIATE')
  fake('Date')
  const late = counters.add(one)
  await new Promise(setImmediate)
  vi.setSystemTime(Date.now() + LOCK_WAIT_MS)
  await expect(late).rejects.toMatchObject({ code: 'store_unavailable', message: expect.stringContaining('locked') })
  expect(await turns.get('a')).toBeUndefined()

  const patient = counters.add(one)
  other.exec('COMMIT')
  await patient
  expect(await counters.list('')).toEqual(new Map([['n', 1]]))
})

test('cache entries that wait to be written are bounded', async () => {
  const { cache } = await open()
  void cache.set('first', 'x'.repeat(MAX_UNWRITTEN_CHARACTERS), 600)
  void cache.set('second', 'x', 600)
  expect((await cache.getMany(['first', 'second'])).map(Boolean)).toEqual([true, false])
})

test('expired rows are removed from the file', async () => {
  fake('Date', 'setInterval', 'clearInterval')
  const path = newPath()
  const { cache, turns, counters } = await open({}, path)
  for (let index = 0; index < 250; index++) await turns.set(`old${index}`, 'x', 1)
  await Promise.all([turns.set('new', 'x', 600), cache.set('a', 'x', 1), counters.add([{ ...one[0], ttlSeconds: 1 }])])
  const rows = new Database(path).prepare(
    'SELECT key FROM turns UNION ALL SELECT key FROM cache UNION ALL SELECT key FROM counters',
  )
  await eventually(() => expect(rows.all()).toHaveLength(253))
  vi.advanceTimersByTime(SWEEP_EVERY_MS)
  await eventually(() => expect(rows.all()).toEqual([{ key: 'new' }]))
})
