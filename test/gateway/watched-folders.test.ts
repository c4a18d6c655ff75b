import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { runCli, startCli } from '../kit/cli.ts'
import { runGateway } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'

vi.setConfig({ testTimeout: 240_000 })
const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 200 })

async function watch(folder, dataDir = scratch()) {
  const gateway = await runGateway({ collections: { hr: { paths: [folder] } } }, { dataDir })
  const found = async (query) =>
    (await gateway.send('/v1/search', { query, collections: ['hr'] })).json.results?.map(({ title }) => title)
  return {
    ...gateway,
    found,
    finds: (query, titles) => until(async () => expect(await found(query)).toEqual(titles)),
    shows: (status) =>
      until(async () => expect((await gateway.send('/v1/status')).json.indexing).toMatchObject([status])),
  }
}

test('two nodes on one data folder show a new, a changed and a deleted file, and name an unread one', async () => {
  const folder = join(scratch({ 'd/a.txt': 'walrus', 'd/b.txt': 'badger', 'd/cut.pdf': '%PDF-1.4 and no more' }), 'd')
  const dataDir = scratch()
  const [one, two] = await Promise.all([watch(folder, dataDir), watch(folder, dataDir)])
  await one.finds('walrus', ['d/a.txt'])
  writeFileSync(join(folder, 'a.txt'), 'otter')
  writeFileSync(join(folder, 'c.txt'), 'heron')
  rmSync(join(folder, 'b.txt'))
  await two.finds('heron', ['d/c.txt'])
  await two.finds('otter', ['d/a.txt'])
  await two.finds('walrus badger', [])
  for (const node of [one, two]) await node.shows({ watched: true, files: 2, unread_files: 1, progress: null })
})

test('a drive that is missing, or is an empty folder, empties nothing, but deleting every file does', async () => {
  const folder = join(scratch({ 'd/a.txt': 'walrus' }), 'd')
  const node = await watch(folder)
  await node.finds('walrus', ['d/a.txt'])
  renameSync(folder, `${folder}-away`)
  await node.shows({ missing: [folder], progress: null })
  await node.stop()

  mkdirSync(folder)
  const again = await node.restart()
  await until(async () =>
    expect((await again.send('/v1/collections/hr')).json).toMatchObject({
      missing: [folder],
      progress: null,
      files: 1,
    }),
  )
  rmSync(folder, { recursive: true })
  renameSync(`${folder}-away`, folder)
  await until(async () =>
    expect((await again.send('/v1/collections/hr')).json).toMatchObject({ missing: [], progress: null, files: 1 }),
  )
  rmSync(join(folder, 'a.txt'))
  await until(async () => expect((await again.send('/v1/collections/hr')).json).toMatchObject({ files: 0 }))
})

test('index --watch follows a folder until it is stopped', async () => {
  const folder = scratch({ 'a.txt': 'walrus' })
  const { waitFor, child, ended } = startCli(['index', folder, '--watch', '--collection', 'hr'])
  await waitFor(/hr: 1 file/)
  writeFileSync(join(folder, 'b.txt'), 'otter')
  await waitFor(/hr: 2 files/)
  child.kill('SIGTERM')
  expect((await ended).code).toBe(0)
  expect((await runCli(['index', '--watch'])).stderr).toContain('Give the folders to watch')
})
