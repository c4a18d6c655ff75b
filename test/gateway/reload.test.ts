import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { loadConfig } from '../../src/config/load-config.ts'
import { chatModel } from '../kit/chat-model.ts'
import { serveCli } from '../kit/cli.ts'
import { clientsOf, KEY, runGateway } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'
import { researches } from '../kit/scripts.ts'
import { serve } from '../kit/serve.ts'
import { searchEngine } from '../kit/web.ts'

async function reloadable(first) {
  const dataDir = scratch()
  const base = {
    keys: { tests: { key: KEY, admin: true } },
    search: { read_pages: 0 },
    cache: { search_ttl: 0 },
    ...first,
  }
  const gateway = await runGateway(base, { dataDir })
  const reload = (changes) =>
    gateway.server.reload(() => loadConfig({ ...base, ...changes }, { DOORNOTE_DATA_DIR: dataDir }))
  return { ...gateway, reload, events: () => gateway.logs.filter(({ event }) => event) }
}

const enginesAt = ({ url }) => [{ type: 'searxng', base_url: url }]

test('SIGHUP rotates a key from .env, and a broken file changes nothing', async () => {
  const folder = scratch()
  const [file, envFile] = [join(folder, 'doornote.yaml'), join(folder, '.env')]
  writeFileSync(envFile, 'OLD=old-key\n')
  writeFileSync(file, `keys:\n  team:\n    key: \${OLD}\n`)
  const { url, child, waitFor, output } = await serveCli(['--config', file])
  const statuses = () =>
    Promise.all(['old-key', 'new-key'].map(async (key) => (await clientsOf(url, key).send('/v1/usage')).status))
  async function hangUp(key, awaited) {
    writeFileSync(file, `keys:\n  team:\n    key: ${key}\n`)
    output.stdout = ''
    child.kill('SIGHUP')
    return waitFor(awaited)
  }
  expect(await statuses()).toEqual([200, 401])
  writeFileSync(envFile, '\ufeffOLD=old-key\r\nexport NEW="new-key"\r\n')
  await hangUp(`["\${OLD}", "\${NEW}"]`, /config_reloaded/)
  expect(await statuses()).toEqual([200, 200])
  await hangUp('["secret-key', /config_not_reloaded.*doornote.yaml:\d.*\n/)
  expect(output.stdout).not.toContain('secret-key')
  expect(await statuses()).toEqual([200, 200])
  await hangUp(`\${NEW}`, /config_reloaded/)
  expect(await statuses()).toEqual([401, 200])
})

test('an open stream finishes under the old config, which is then closed', async () => {
  let release
  const slow = await serve((_, response) => {
    release = () => response.writeHead(200, { 'content-type': 'application/json' }).end('{"results":[]}')
  })
  const [model, engine] = await Promise.all([chatModel(researches()), searchEngine()])
  const { openai, send, server, reload } = await reloadable({ models: { m: model.settings }, engines: enginesAt(slow) })
  const closed = vi.spyOn(server.core, 'close')
  const messages = [{ role: 'user', content: 'What is new?' }]
  const answer = openai.chat.completions.stream({ model: 'm:online', messages }).finalChatCompletion()
  await expect.poll(() => release, { timeout: 20_000 }).toBeDefined()

  await reload({ models: {}, engines: enginesAt(engine) })
  expect((await send('/v1/chat/completions', { model: 'm', messages })).status).toBe(404)
  expect((await send('/v1/search', { query: 'news' })).status).toBe(200)
  expect(closed).not.toHaveBeenCalled()
  release()
  expect((await answer).choices[0].finish_reason).toBe('stop')
  await expect.poll(() => closed.mock.settledResults, { timeout: 20_000 }).toMatchObject([{ type: 'fulfilled' }])
  expect((await send('/v1/usage')).json.data).toMatchObject([{ searches: 2 }])
})

test("caps, metrics, unstored turns and the guard's memory outlast a reload", async () => {
  const keys = { tests: { key: KEY, admin: true, searches_per_day: 1 } }
  const { send, server, reload } = await reloadable({ keys, store: 'memory', engines: enginesAt(await searchEngine()) })
  const sessions = () => server.sessionStoreOf({ name: 'tests' }, false)
  await send('/v1/search', { query: 'one' })
  await sessions().set('turn', 'kept')
  await server.core.services.privateMemory.add('tests', [7])
  await reload({})
  expect((await send('/v1/search', { query: 'two' })).text).toContain('budget_exceeded')
  expect((await send('/metrics')).text).toMatch(/doornote_searches_total\{.*\} 1/)
  expect(await sessions().getMany(['turn'])).toEqual(['kept'])
  expect((await server.core.services.privateMemory.filterFor('tests'))([7, 8])).toEqual([7])
})

test('what needs a restart is named, and a config that lost its keys or its audit folder is refused', async () => {
  const { send, reload, events } = await reloadable({})
  await reload({ store: 'memory', server: { max_concurrent_mb: 5 } })
  await reload({ keys: {} })
  await reload({ keys: { other: { key: 'other' } }, audit: { file: join(scratch(), 'no', 'audit.jsonl') } })
  expect(events()).toMatchObject([
    { event: 'config_reloaded', needs_restart: ['store', 'server.max_concurrent_mb'] },
    { event: 'config_not_reloaded', reason: expect.stringContaining('no keys') },
    { event: 'config_not_reloaded', reason: expect.stringContaining('audit.file') },
  ])
  expect((await send('/v1/status')).json).toMatchObject({ key: { name: 'tests' }, store: { kind: 'sqlite' } })
})
