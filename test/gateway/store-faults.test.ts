import { closeSync, openSync, readdirSync, readFileSync, writeSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Libsql from 'libsql'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { openDatabase } from '../../src/runtime/store/open-database.ts'
import { STORE_FORMAT } from '../../src/runtime/store/sqlite-format.ts'
import { openSqliteStore } from '../../src/runtime/store/sqlite-store.ts'
import { runCli } from '../kit/cli.ts'
import { startGateway } from '../kit/gateway.ts'
import { asking } from '../kit/responses.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { scratch } from '../kit/scratch.ts'
import { answers } from '../kit/scripts.ts'
import { eventually } from '../kit/store-contract.ts'
import { storedResponsesContract } from '../kit/stored-responses-contract.ts'

const newFile = () => join(scratch(), 'doornote.db')
/** The file with its write-ahead log. Closing a handle drops this process's locks, so no other may use the file. */
const bytesBeside = (file) =>
  readdirSync(dirname(file))
    .map((name) => readFileSync(join(dirname(file), name), 'latin1'))
    .join('')

describe('in memory', () => storedResponsesContract(() => 'memory'))
describe('in SQLite', () => storedResponsesContract(newFile))

/** Starts a gateway whose SQLite file can be held to its present size, as on a full disk. */
async function startWithPageLimit(options) {
  const exec = vi.spyOn(Libsql.prototype, 'exec')
  const gateway = await startGateway({ model: answers('Yes.'), ...options })
  const [database] = exec.mock.contexts
  exec.mockRestore()
  return { ...gateway, limitPages: (count) => database.exec(`PRAGMA max_page_count = ${count}`) }
}

test.each([
  ['converted', false, undefined],
  ['converted', true, undefined],
  ['passed through', false, responsesModel],
  ['passed through', true, responsesModel],
])('a full store is down, and no response claims to be in it (%s, stream: %s)', async (_, stream, upstream) => {
  const { openai, send, logs, limitPages, restart } = await startWithPageLimit({ upstream })
  // This leaves room for a small write, which must not pass for recovery.
  limitPages(40)
  const reply = await asking(stream)(openai, { model: 'm', input: 'tide '.repeat(60_000) })
  expect(reply).toMatchObject({ store: false, doornote: { not_stored: { code: 'store_unavailable' } } })
  expect((await send('/health/readiness')).json).toEqual({ status: 'degraded', db: 'Not connected' })
  expect((await send('/v1/status')).json.store).toMatchObject({
    connected: false,
    error: expect.stringMatching(/full/),
  })
  expect((await send('/metrics')).text).toContain('doornote_store_up 0')
  expect(logs.filter(({ event }) => event)).toMatchObject([{ level: 50, event: 'store_down' }])

  limitPages(100_000)
  await eventually(() => expect(logs.map(({ event }) => event)).toContain('store_up'))
  const next = await openai.responses.create({ model: 'm', input: 'And?', previous_response_id: reply.id })
  expect(next.store).not.toBe(false)
  const after = await restart()
  expect((await after.openai.responses.inputItems.list(next.id)).data).toHaveLength(3)
})

test('a store with a damaged page is down, for readiness, status and doctor', async () => {
  const store = newFile()
  const first = await startGateway({ config: { store } })
  await first.openai.responses.create({ model: 'm', input: 'tide '.repeat(40_000) })
  await first.stop()
  const file = openSync(store, 'r+')
  writeSync(file, Buffer.alloc(4096, 0xff), 0, 4096, 40 * 4096)
  closeSync(file)

  const folder = scratch({ 'doornote.yaml': JSON.stringify({ store }) })
  const { stdout } = await runCli(['doctor', '--config', join(folder, 'doornote.yaml')])
  expect(stdout).toMatch(/store.*damaged/)
  const { send } = await startGateway({ config: { store } })
  expect((await send('/health/readiness')).json.db).toBe('Not connected')
  expect((await send('/v1/status')).json.store.error).toContain('damaged')
})

test('a deleted response is erased from the files, with its last continuation', async () => {
  const store = newFile()
  const { openai } = await startGateway({ config: { store } })
  const parent = await openai.responses.create({ model: 'm', input: 'ZX-4471 '.repeat(2000) })
  const child = await openai.responses.create({ model: 'm', input: 'ZX-9902', previous_response_id: parent.id })
  await openai.responses.create({ model: 'm', input: 'KEPT-1' })
  for (const { id } of [parent, child]) await openai.responses.delete(id)
  expect(new Set(bytesBeside(store).match(/ZX-\d+|KEPT-1/g))).toEqual(new Set(['KEPT-1']))
})

test('a store of format 1 opens whole, and what was deleted from it is erased', async () => {
  const path = newFile()
  const old = await openDatabase(path, { ...STORE_FORMAT, migrations: STORE_FORMAT.migrations.slice(0, 1) })
  const [long, later] = ['서울 '.repeat(5000), Date.now() + 600_000]
  const insert = old.prepare(`INSERT INTO turns VALUES (?, ${later}, ?)`)
  for (const row of [
    ['long', long],
    ['short', 'id'],
    ['gone', 'ZX-4471 '.repeat(20_000)],
  ])
    insert.run(row)
  old.exec(`PRAGMA secure_delete = OFF; DELETE FROM turns WHERE key = 'gone';
    INSERT INTO counters VALUES ('used', ${later}, 7); INSERT INTO cache VALUES ('page', ${later}, 204, 'text')`)
  old.close()
  expect(bytesBeside(path)).toContain('ZX-4471')

  const { turns, counters, cache, close } = await openSqliteStore(path)
  onTestFinished(close)
  expect(await turns.getMany(['long', 'short', 'gone'])).toEqual([long, 'id', undefined])
  expect([await cache.get('page'), ...(await counters.list(''))]).toEqual(['text', ['used', 7]])
  expect(bytesBeside(path)).not.toContain('ZX-4471')
  expect(await turns.set('long', 'new', 600, { quota: { owner: 'a', maxBytes: 1000 }, expected: long })).toBe('done')
})
