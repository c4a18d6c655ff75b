import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { loadConfig } from '../../src/config/load-config.ts'
import { collectionFile } from '../../src/retrieval/collections/collection-file.ts'
import { indexPaths } from '../../src/retrieval/collections/index-paths.ts'
import { runCli } from '../kit/cli.ts'
import { runGateway } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'

vi.setConfig({ testTimeout: 240_000 })
const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 200 })
const FILES = { 'open/a.txt': 'walrus', 'pay/b.txt': 'walrus salary', 'pay/all/c.txt': 'walrus', 'own/d.txt': 'walrus' }

/** A gateway that has indexed `paths`, after `doornote index` has indexed `given`. */
async function start(paths, given = []) {
  const [folder, dataDir] = [scratch(FILES), scratch()]
  const at = (path) => join(folder, path)
  const file = at('doornote.yaml')
  const env = { DOORNOTE_DATA_DIR: dataDir }
  const list = (paths) =>
    writeFileSync(file, JSON.stringify({ max_rounds: 10, collections: paths && { hr: { paths } } }))
  symlinkSync(at('own'), at('link'))
  for (const path of given) await indexPaths([at(path)], { dataDir, collection: 'hr' })
  list(paths)
  let node = await runGateway(file, { dataDir })
  await until(async () => expect((await node.send('/v1/status')).json.indexing).toMatchObject([{ progress: null }]))
  return {
    at,
    file,
    env,
    list,
    node: () => node,
    async found() {
      const { json } = await node.send('/v1/search', { query: 'walrus', collections: ['hr'] })
      return json.results.map(({ title }) => title.slice(-5, -4)).sort()
    },
    reload: () => node.server.reload(() => loadConfig(file, env)),
    async restart(config = file) {
      await node.stop()
      node = await runGateway(config, { dataDir })
    },
  }
}

test.each(['reload', 'restart'])('after a %s, a folder that left `paths` is gone, and no other', async (step) => {
  const gateway = await start(['open', 'pay'], ['own'])
  expect(await gateway.found()).toEqual(['a', 'b', 'c', 'd'])
  renameSync(gateway.at('open'), gateway.at('unmounted'))
  gateway.list(['open'])
  await gateway[step]()
  expect(await gateway.found()).toEqual(['a', 'd'])
  expect((await gateway.node().send('/v1/fetch', { url: 'doc://hr/pay/b.txt' })).status).toBe(404)
  const stored = () => readFileSync(collectionFile(gateway.env.DOORNOTE_DATA_DIR, 'hr'), 'latin1')
  await until(() => expect(stored()).not.toContain('salar'))

  gateway.list(undefined)
  await gateway[step]()
  expect(await gateway.found()).toEqual(['d'])
})

test('a folder that is narrowed keeps the part that is listed, even while its drive is away', async () => {
  const gateway = await start(['pay'])
  renameSync(gateway.at('pay'), gateway.at('unmounted'))
  for (const [paths, left] of [
    [['pay/all'], ['c']],
    [['pay'], ['c']],
    [[], []],
  ]) {
    gateway.list(paths)
    await gateway.reload()
    expect(await gateway.found()).toEqual(left)
  }
})

test('what `doornote index` added stays, though the config listed it too, and the operator is told', async () => {
  const gateway = await start(['pay', 'link'], ['pay/all', 'own'])
  gateway.list([])
  await gateway.reload()
  expect(await gateway.found()).toEqual(['c', 'd'])
  expect(gateway.node().notices.join()).toContain(`doornote index --remove hr "${gateway.at('own')}"`)
})

test('another config on the same data folder drops nothing, unless it has paths for that collection', async () => {
  const gateway = await start(['open', 'pay'])
  await gateway.restart({})
  expect(await gateway.found()).toEqual(['a', 'b', 'c'])
  await gateway.restart({ collections: { hr: { paths: [gateway.at('open')] } } })
  expect(await gateway.found()).toEqual(['a'])
})

test('the CLI follows the changed config with no gateway running', async () => {
  const { node, list, file, env } = await start(['open', 'pay'])
  await node().stop()
  list(['open'])
  const { stdout } = await runCli(['search', 'walrus', '--collection', 'hr', '--config', file], { env })
  expect(stdout.match(/\w\.txt/g)).toContain('a.txt')
  expect(stdout).not.toContain('b.txt')
})
